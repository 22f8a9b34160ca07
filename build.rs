//! Reads the built-in rule and target files for each set of features, so that a run need only decode the tables.
//!
//! It does so with the library's own reader, which is therefore compiled twice. `src/rules/lang/stored.rs` has
//! the other end.
#![allow(dead_code, unused_imports, reason = "this uses only the reader, of the modules that it shares")]

#[path = "src/error.rs"]
mod error;
#[path = "src/index.rs"]
mod index;
#[path = "src/machine/mod.rs"]
mod machine;
#[path = "src/rules"]
mod rules {
    pub mod lang;
    pub mod term;
}

use std::path::Path;
use std::{env, fs};

use error::Error;
use rules::lang;

/// The sets that everyday input turns on. The files are read at run time for any other.
const COMMON_VARIANTS: [&[&str]; 7] = [
    &[],
    &["direct"],
    &["loops"],
    &["wants-wave64"],
    &["wants-wave64", "direct"],
    &["wants-fake16"],
    &["wants-fake16", "direct"],
];

fn main() {
    if let Err(error) = store_tables() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn packed(tables: &lang::Tables) -> postcard::Result<Vec<u8>> {
    Ok(lz4_flex::compress_prepend_size(&postcard::to_allocvec(tables)?))
}

fn store_tables() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(feature = "live-rules") {
        return Ok(());
    }
    println!("cargo::rerun-if-changed=rewrites");
    println!("cargo::rerun-if-changed=targets");
    println!("cargo::rustc-cfg=embedded");

    let mut targets = Vec::new();
    for entry in fs::read_dir("targets")? {
        targets.push(entry?.file_name().to_string_lossy().into_owned());
    }
    targets.sort();
    // A debug build would rather be over soon.
    let wanted = if env::var("PROFILE")? == "release" { &COMMON_VARIANTS[..] } else { &COMMON_VARIANTS[..1] };
    let mut entries = Vec::new();
    for target in &targets {
        for processor in lang::distinct_processors(target) {
            let (first, mut declared) = (entries.len(), Vec::<String>::new());
            for &variants in wanted {
                if !variants.iter().all(|name| declared.iter().any(|own| own == name)) {
                    continue;
                }
                let mut tables = lang::load(target, &processor, variants, &[])?;
                tables.features.drain(..variants.len());
                let bytes = packed(&tables)?;
                declared = tables.variants;
                // A variant may ask for what the processor does anyway.
                match entries[first..].iter_mut().find(|entry: &&mut (_, _, Vec<_>, _)| entry.3 == bytes) {
                    Some((_, _, sets, _)) => sets.push(variants),
                    None => entries.push((target, processor.clone(), vec![variants], bytes)),
                }
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("tables.bin"), postcard::to_allocvec(&entries)?)?)
}
