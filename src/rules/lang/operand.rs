//! Where an operand can be: the `location`, `immediate` and `operand` declarations.

use serde::{Deserialize, Serialize};

use super::clauses::Clauses;
use super::form::{Form, Parsed};
use super::term::Terms;
use super::{Expr, Pattern, Tables};
use crate::machine::{Operand, OwnedOperand, TemplateLine};
use crate::rules::term::Width;

/// A location in [`Tables::locations`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LocationId(pub u8);

impl LocationId {
    /// Where a store or a branch "lives" once it has happened.
    pub const EFFECT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LocationSet(u32);

impl LocationSet {
    /// A location beyond the limit is left out; loading then fails.
    pub(super) fn insert(&mut self, location: LocationId) {
        self.0 |= 1u32.unbounded_shl(location.0.into());
    }

    #[inline]
    pub fn contains(self, location: LocationId) -> bool {
        self.0 >> location.0 & 1 != 0
    }
}

/// How much of each limited thing, such as a constant bus, is used or allowed.
pub type Resources = [u8; 4];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Location {
    pub name: String,
    /// The register class for each width that it holds.
    pub classes: Vec<(Width, String)>,
    pub encoding: Encoding,
    /// Holds one value for all lanes.
    pub uniform: bool,
    /// Does not outlive its block.
    pub local: bool,
    /// A phi may live here.
    pub phi: bool,
    /// The one physical register that this is, if it is a flag.
    pub flag: Option<String>,
    pub uses: Resources,
}

/// How the bits of a register stand for a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    /// Any bits above the value's width are unspecified.
    #[default]
    LowBits,
    ZeroExtended,
    /// The sign is copied through a word.
    SignExtended,
    /// A boolean is the top bit of a word, and the rest is unspecified.
    SignBit,
    /// Each lane has one bit of the register; those of inactive lanes are unspecified.
    LaneBit,
    /// Likewise, but those of inactive lanes are 0.
    ActiveLaneBit,
}

impl Encoding {
    pub fn is_lane_mask(self) -> bool {
        matches!(self, Self::LaneBit | Self::ActiveLaneBit)
    }
}

/// A kind of constant that an instruction encodes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Immediate {
    pub name: String,
    /// Matches the constants that fit.
    pub pattern: Pattern,
    /// Nothing is cheaper, so no other holder is tried for a constant that fits.
    pub free: bool,
    pub cost: u32,
    pub uses: Resources,
    /// The number that MIR shows, if it is not the constant itself.
    pub written: Option<Expr>,
    pub spellings: Vec<(i128, OwnedOperand)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Holder {
    Location(LocationId),
    /// An index into [`Tables::immediates`].
    Immediate(u8),
    /// An index into [`Tables::registers`].
    Register(u8),
    Symbol,
    #[default]
    Access,
}

/// One way to supply an operand: the value itself, or what it is made from, with a source modifier.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OperandForm {
    /// `None` for the value itself.
    pub pattern: Option<Pattern>,
    /// The term of the pattern that the instruction reads.
    pub inner: u8,
    /// The MIR operands that it becomes, such as `1, ?x` for a negated source. `None` if that is just `?x`.
    pub mir: Option<TemplateLine>,
    /// More operands, for an instruction that says how to read this one far from the operand itself.
    pub field: Option<TemplateLine>,
    pub holders: Vec<Holder>,
    pub cost: u32,
    /// More, if the value is tied to another place: as an earlier operand, or as a part of a wider register.
    pub move_cost: u32,
}

impl Location {
    pub(super) fn parse(name: &str, clauses: &[Form], tables: &Tables) -> Parsed<Self> {
        let clauses =
            Clauses::new(clauses, &["classes", "uniform", "local", "phi", "flag", "uses", "holds"])?;
        let class = |class: &Form| match class.list()? {
            [width, name] => Ok((width.number()?, name.atom()?.to_owned())),
            _ => Err(class.expected("`(WIDTH CLASS)`")),
        };
        let encoding = match clauses.one("holds")?.map(|holds| (holds, holds.as_atom())) {
            None | Some((_, Some("low-bits"))) => Encoding::LowBits,
            Some((_, Some("zero-extended"))) => Encoding::ZeroExtended,
            Some((_, Some("sign-extended"))) => Encoding::SignExtended,
            Some((_, Some("sign-bit"))) => Encoding::SignBit,
            Some((_, Some("lane-bit"))) => Encoding::LaneBit,
            Some((_, Some("active-lane-bit"))) => Encoding::ActiveLaneBit,
            Some((other, _)) => {
                return Err(other.expected(
                    "low-bits, zero-extended, sign-extended, sign-bit, lane-bit or active-lane-bit",
                ));
            }
        };
        let flag = clauses.text("flag")?.map(str::to_owned);
        Ok(Self {
            name: name.to_owned(),
            classes: clauses.items("classes").map(class).collect::<Parsed<_>>()?,
            encoding,
            uniform: clauses.has("uniform"),
            local: clauses.has("local") || flag.is_some(),
            phi: clauses.has("phi"),
            flag,
            uses: uses(&clauses, tables)?,
        })
    }

    pub fn class(&self, width: Width) -> Option<&str> {
        self.classes.iter().find(|(held, _)| *held == width).map(|(_, class)| class.as_str())
    }

    /// Whether a debugger can read a value from the low bits of a register here.
    pub fn shows_value(&self) -> bool {
        self.flag.is_none() && matches!(self.encoding, Encoding::LowBits | Encoding::ZeroExtended)
    }

    pub fn can_hold(&self, width: Width, uniform: bool) -> bool {
        (uniform || !self.uniform) && self.classes.iter().any(|(held, _)| *held == width)
    }
}

impl Immediate {
    pub(super) fn parse(name: &str, constant: &Form, clauses: &[Form], tables: &Tables) -> Parsed<Self> {
        let clauses = Clauses::new(clauses, &["if", "where", "free", "cost", "uses", "written", "spelt"])?;
        if !constant.atom()?.starts_with('#') {
            return Err(constant.expected("a constant, such as `#c:w`"));
        }
        let mut terms = Terms::new(tables);
        let root = terms.read_pattern(constant)?;
        let pattern = terms.pattern(root, &clauses)?;
        let spelling = |spelling: &Form| match spelling.list()? {
            [value, text] => Ok((value.number()?, machine_operand(text)?)),
            _ => Err(spelling.expected("`(VALUE TEXT)`")),
        };
        Ok(Self {
            name: name.to_owned(),
            pattern,
            free: clauses.has("free"),
            cost: clauses.number::<u16>("cost")?.unwrap_or(0).into(),
            uses: uses(&clauses, tables)?,
            written: clauses.one("written")?.map(|written| terms.expr(written)).transpose()?,
            spellings: clauses.items("spelt").map(spelling).collect::<Parsed<_>>()?,
        })
    }
}

impl OperandForm {
    pub(super) fn plain(holders: Vec<Holder>) -> Self {
        Self { pattern: None, inner: 0, mir: None, field: None, holders, cost: 0, move_cost: 0 }
    }

    /// Reads `(PATTERN "TEXT" HOLDER...)`, where both the pattern and the text mention `?x`.
    pub(super) fn parse(form: &Form, tables: &Tables) -> Parsed<Self> {
        let [term, text, holders @ ..] = form.list()? else {
            return Err(form.expected("`(PATTERN \"TEXT\" HOLDER...)`"));
        };
        let (holders, clauses) =
            holders.split_at(holders.partition_point(|holder| holder.as_atom().is_some()));
        if !text.atom()?.contains("?x") {
            return Err(text.expected("text that mentions `?x`"));
        }
        let operands = |text: &Form| {
            let mut names = vec!["?x".to_owned()];
            let operands = TemplateLine::read_operands(text.atom()?, &mut names);
            names.get(1).map_or(Ok(operands), |unknown| Err(text.unknown("operand", unknown, ["?x"])))
        };
        let mut terms = Terms::new(tables);
        let root = terms.read_pattern(term)?;
        let pattern = terms.pattern(root, &Clauses::new(&[], &[])?)?;
        let clauses = Clauses::new(clauses, &["cost", "move-cost", "field"])?;
        Ok(Self {
            inner: terms.position_of("?x").ok_or_else(|| term.expected("a pattern that mentions `?x`"))?,
            pattern: (pattern.terms.len() > 1).then_some(pattern),
            field: clauses.one("field")?.map(operands).transpose()?,
            cost: clauses.number::<u16>("cost")?.unwrap_or(0).into(),
            move_cost: clauses.number::<u16>("move-cost")?.unwrap_or(0).into(),
            mir: (text.atom()? != "?x").then(|| operands(text)).transpose()?,
            holders: holders.iter().map(|holder| tables.holder(holder)).collect::<Parsed<_>>()?,
        })
    }
}

/// One operand of MIR. What the reader does not know is printed as it stands.
pub(super) fn machine_operand(form: &Form) -> Parsed<OwnedOperand> {
    let text = form.atom()?;
    Ok(Operand::read(text).map_or_else(|_| OwnedOperand::text(text.to_owned()), |operand| operand.owned()))
}

fn uses(clauses: &Clauses<'_>, tables: &Tables) -> Parsed<Resources> {
    let mut used = Resources::default();
    for resource in clauses.items("uses") {
        used[tables.resource(resource)?] = 1;
    }
    Ok(used)
}
