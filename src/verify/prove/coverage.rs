//! Which sizes a verdict is about.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::sizes::AxisKind;

/// Longer lists end in "and N more".
const MAX_RANGES: usize = 20;

/// The value of each open size in one case.
pub type Point = Vec<(AxisKind, i128)>;

#[derive(Debug, Default)]
pub struct Coverage {
    /// The sizes for which the verdict holds.
    pub(super) judged: BTreeSet<Point>,
    /// The sizes at which edge and random values found no fault. They include the judged ones.
    pub(super) tested: BTreeSet<Point>,
}

/// What follows the word of a verdict, such as ` at widths 1-8, 16; tested at widths 1-256`.
/// Nothing if no size is open.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.judged.iter().any(|point| !point.is_empty()) {
            write!(f, " at {}", describe(&self.judged))?;
        }
        if self.tested.len() > self.judged.len() {
            write!(f, "; tested at {}", describe(&self.tested))?;
        }
        Ok(())
    }
}

fn describe(points: &BTreeSet<Point>) -> String {
    let mut values = BTreeMap::<_, BTreeSet<_>>::new();
    points.iter().flatten().for_each(|&(kind, value)| _ = values.entry(kind).or_default().insert(value));
    let lists = values.iter().map(|(kind, values)| {
        let (noun, step) = match kind {
            AxisKind::Width => ("width", 1),
            AxisKind::Offset => ("offset", 1),
            AxisKind::Access => ("access size", 8),
        };
        format!("{noun}{} {}", if values.len() > 1 { "s" } else { "" }, ranges(values, step))
    });
    let lists = lists.collect::<Vec<_>>().join(" and ");
    match points.len() > 1 && points.iter().any(|point| point.len() > 1) {
        true => format!("{} combinations of {lists}", points.len()),
        false => lists,
    }
}

/// Writes `values` with runs abbreviated, as in `1-8, 16`.
fn ranges(values: &BTreeSet<i128>, step: i128) -> String {
    let values = Vec::from_iter(values.iter().copied());
    let runs: Vec<_> = values.chunk_by(|value, next| next - value == step).collect();
    let (shown, hidden) = runs.split_at(runs.len().min(MAX_RANGES));
    let spelt = shown.iter().map(|run| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(i128::to_string).collect::<Vec<_>>().join(", "),
    });
    let spelt = spelt.collect::<Vec<_>>().join(", ");
    if hidden.is_empty() { spelt } else { format!("{spelt} and {} more", hidden.concat().len()) }
}
