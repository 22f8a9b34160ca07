//! Values as people write them: `0x3f800000`, `-1`, `1.5`, `(1,2)` for fields, `[1,_,3]` for lanes.

use super::Argument;
use crate::error::{Error, Result};
use crate::llvm::mir::Leaf;
use crate::machine::text::split_outside;
use crate::rules::term::{Width, mask, sign_extend};
use crate::verify::semantics::Format;

#[derive(Debug)]
pub enum Literal {
    /// One value for each leaf, the same in every lane.
    Uniform(Vec<u128>),
    /// From lane 0 on; `None` for an inactive lane.
    Lanes(Vec<Option<Vec<u128>>>),
}

impl Literal {
    pub fn parse(text: &str, argument: &Argument) -> Result<Self> {
        let Some(list) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
            return leaves(text, argument).map(Self::Uniform);
        };
        if argument.is_uniform {
            return Err(Error::invalid(format!(
                "`{}` is the same in all lanes, and cannot take a list",
                argument.name
            ))
            .help("give one value; the elements of a vector go in parentheses"));
        }
        let lane = |text: &str| (text != "_").then(|| leaves(text, argument)).transpose();
        split_outside(list, b',').map(lane).collect::<Result<_>>().map(Self::Lanes)
    }

    pub fn lane(&self, lane: usize) -> Option<&Vec<u128>> {
        match self {
            Self::Uniform(values) => Some(values),
            Self::Lanes(lanes) => lanes.get(lane)?.as_ref(),
        }
    }

    /// The lanes that have a value.
    pub fn exec(&self) -> u64 {
        (0..64).filter(|&lane| self.lane(lane).is_some()).fold(0, |exec, lane| exec | 1 << lane)
    }

    /// What [`Argument::pass`] takes. Inactive lanes get garbage.
    pub fn for_lanes(&self, argument: &Argument, lanes: usize) -> Vec<Vec<u128>> {
        let garbage =
            |lane: usize| vec![crate::verify::execute::noise(0, lane as u64).into(); argument.leaves.len()];
        (0..lanes).map(|lane| self.lane(lane).cloned().unwrap_or_else(|| garbage(lane))).collect()
    }
}

fn leaves(text: &str, argument: &Argument) -> Result<Vec<u128>> {
    let kinds: Vec<Leaf> = argument.leaves.iter().map(|leaf| leaf.0).collect();
    let fields = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let fields: Vec<&str> = fields.map_or(vec![text], |list| list.split(',').map(str::trim).collect());
    let total: u32 = kinds.iter().map(|leaf| leaf.bits()).sum();
    let values = if fields.len() == kinds.len() {
        fields.iter().zip(&kinds).map(|(field, &leaf)| number(field, leaf)).collect()
    } else if text.starts_with("0x") && (1..=128).contains(&total) {
        // The bits of a whole vector, element 0 lowest.
        number(text, Leaf::Integer(total)).map(|mut rest| {
            let cut = |leaf: &Leaf| {
                let low = rest & mask(leaf.bits() as Width);
                rest = rest.unbounded_shr(leaf.bits());
                low
            };
            kinds.iter().map(cut).collect()
        })
    } else {
        None
    };
    values.ok_or_else(|| {
        let help = match kinds[..] {
            [leaf] if leaf.is_float() => {
                format!("give a number such as 1.5, or {} bits in hexadecimal after 0x", leaf.bits())
            }
            [leaf] => format!("give an integer of {} bits, in decimal or after 0x", leaf.bits()),
            _ => format!("give {} numbers in parentheses, with commas between them", kinds.len()),
        };
        Error::invalid(format!("`{text}` is not a value for `{}`", argument.name)).help(help)
    })
}

/// The format of `leaf`, or of a float that is as wide.
pub fn format_of(leaf: Leaf) -> Option<Format> {
    if leaf == Leaf::Bfloat { Some(Format::BFLOAT) } else { Format::of(leaf.bits() as Width) }
}

fn number(text: &str, leaf: Leaf) -> Option<u128> {
    let width = leaf.bits() as Width;
    let fits = |bits: &u128| *bits <= mask(width);
    match (text.strip_prefix("0x"), leaf) {
        (Some(hex), _) => u128::from_str_radix(hex, 16).ok().filter(fits),
        (None, Leaf::Float(32)) => Some(text.parse::<f32>().ok()?.to_bits().into()),
        (None, Leaf::Float(_) | Leaf::Bfloat) => Some(format_of(leaf)?.round(text.parse().ok()?)),
        (None, _) => text.parse().ok().filter(fits).or_else(|| {
            let negative =
                text.parse::<i128>().ok().filter(|&value| sign_extend(value as u128, width) == value)?;
            Some(negative as u128 & mask(width))
        }),
    }
}
