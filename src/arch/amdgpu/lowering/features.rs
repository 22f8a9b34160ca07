//! A function's `target-features`. Each is honoured, is known not to matter, or is refused.

use super::direct::built_in;
use crate::error::{Error, Result};
use crate::rules::lang::Tables;
use crate::select::target::Source;

/// A setting of one of LLVM's features, and the variant of the target's files that honours it.
const VARIANTS: [(&str, bool, &str); 4] = [
    ("wavefrontsize64", true, "wants-wave64"),
    ("enable-flat-scratch", true, "wants-flat-scratch"),
    ("packed-fp32-ops", false, "wants-no-packed-f32"),
    ("real-true16", false, "wants-fake16"),
];

/// Each feature that the function mentions, and whether it turns that on. The last mention counts.
fn settings<'a>(source: Source<'_, 'a>) -> impl DoubleEndedIterator<Item = (&'a str, bool)> + use<'a> {
    let list = source.attribute("target-features").unwrap_or("").split(',');
    list.filter_map(|setting| Some((setting.get(1..)?, setting.starts_with('+'))))
}

/// Whether the function turns `name` on or off, if it mentions it.
pub fn feature(source: Source<'_, '_>, name: &str) -> Option<bool> {
    settings(source).rfind(|&(own, _)| own == name).map(|(_, is_on)| is_on)
}

pub fn variants(source: Source<'_, '_>) -> Vec<&'static str> {
    let wanted = VARIANTS.into_iter().filter(|&(name, is_on, _)| feature(source, name) == Some(is_on));
    wanted.map(|(.., variant)| variant).collect()
}

/// Only version 6 of the code object format can name a generic processor.
pub fn check_code_object_version(source: Source<'_, '_>, tables: &Tables) -> Result<()> {
    match source.module.flag("amdhsa_code_object_version") {
        Some(version @ ..600) if tables.processor.ends_with("-generic") => Err(Error::unsupported(format!(
            "the input asks for version {} of the code object, which has no {}",
            version / 100,
            tables.processor
        ))
        .help(
            "compile the source again with `-mcode-object-version=6`, or choose one processor of the family",
        )),
        _ => Ok(()),
    }
}

/// `direct/features.lisp` has the lists.
pub fn refuse_unmodelled(source: Source<'_, '_>, tables: &Tables) -> Result<()> {
    if settings(source).next().is_none() {
        return Ok(());
    }
    let direct = built_in(tables)?;
    let is_listed = |key: &str, name: &str| {
        direct.direct.list(key).is_some_and(|list| list.iter().any(|own| own == name))
    };
    let is_unmodelled = |&(name, is_on): &(&str, bool)| {
        let is_assumed = is_listed("features.assumed", name);
        let matters = if is_on { !is_assumed && is_listed("features.changing", name) } else { is_assumed };
        matters && feature(source, name) == Some(is_on)
    };
    let Some((name, is_on)) = settings(source).find(is_unmodelled) else { return Ok(()) };
    let sign = if is_on { '+' } else { '-' };
    Err(Error::unsupported(format!("cannot select for {} with `{sign}{name}`", tables.processor))
        .help("it changes which code is right; remove it from the function's `target-features`"))
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};
    use std::process::Command;

    use crate::rules::lang::processor_lines;

    /// Clang lists the features that its builtins need.
    #[test]
    #[ignore = "needs clang-22"]
    fn each_processor_has_the_features_that_clang_gives_it() {
        let source = tempfile::Builder::new().suffix(".cl").tempfile().unwrap();
        std::fs::write(&source, "void f() {}").unwrap();
        let of_clang = |name: &str| {
            let options = ["-target", "amdgcn-amd-amdhsa", "-nogpulib", "-emit-llvm", "-S", "-o", "-"];
            let ir = Command::new("clang-22")
                .args(options)
                .arg(format!("-mcpu={name}"))
                .arg(source.path())
                .output();
            let ir = String::from_utf8(ir.unwrap().stdout).unwrap();
            let list = ir.split_once("\"target-features\"=\"+").unwrap().1.split('"').next().unwrap();
            list.split(",+").map(str::to_owned).collect::<BTreeSet<_>>()
        };
        let lines = processor_lines("amdgpu");
        let theirs: BTreeMap<_, _> = lines.iter().map(|line| (&line.name, of_clang(&line.name))).collect();
        let ours: BTreeSet<_> = lines.iter().flat_map(|line| &line.features).collect();
        let shared: BTreeSet<_> = theirs.values().flatten().filter(|name| ours.contains(name)).collect();
        assert!(shared.len() >= 20, "{shared:?}");
        let differing = lines.iter().flat_map(|line| {
            let differs =
                |name: &&&String| line.features.contains(name) != theirs[&line.name].contains(**name);
            shared.iter().filter(differs).map(|name| format!("{} {name}", line.name)).collect::<Vec<_>>()
        });
        assert_eq!(differing.collect::<Vec<_>>(), [""; 0]);
    }
}
