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

/// Those that everyday input turns on. The files are read at run time for any other.
const COMMON_VARIANTS: [&str; 3] = ["direct", "loops", "wants-wave64"];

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
    let wanted = if env::var("PROFILE")? == "release" { &COMMON_VARIANTS[..] } else { &[] };
    let mut entries = Vec::new();
    for target in &targets {
        for processor in lang::distinct_processors(target) {
            let plain = lang::load(target, &processor, &[], &[])?;
            entries.push((target, processor.clone(), vec![], packed(&plain)?));
            for &variant in wanted.iter().filter(|&wanted| plain.variants.iter().any(|own| own == wanted)) {
                let tables = lang::load(target, &processor, &[variant], &[])?;
                entries.push((target, processor.clone(), vec![variant], packed(&tables)?));
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("tables.bin"), postcard::to_allocvec(&entries)?)?)
}
