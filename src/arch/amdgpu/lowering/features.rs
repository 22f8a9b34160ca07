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
