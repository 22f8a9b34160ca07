//! The operators of one target, with their signatures and traits.

use rustc_hash::FxHashMap;

use super::op::BUILTIN;
use super::{Op, Width};

/// The width of an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Sort {
    Fixed(Width),
    /// Any width, the same wherever the signature repeats the letter.
    Letter(u8),
    /// As wide as the result, but no wider than [`super::MAX_AMOUNT_WIDTH`].
    Amount,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Traits(u8);

impl Traits {
    /// The first two operands may be swapped.
    pub const COMMUTATIVE: Self = Self(1);
    /// The result is never a signalling NaN.
    pub const QUIET: Self = Self(2);
    /// Every lane gets the same result.
    pub const UNIFORM: Self = Self(4);
    /// Lanes may get different results from the same operands.
    pub const DIVERGENT: Self = Self(8);
    /// The result depends on memory or on the active lanes, so it is computed in its own block only.
    pub const ANCHORED: Self = Self(16);
    /// The result belongs to the wave: lanes that leave a loop early do not keep an old copy.
    pub const WAVE: Self = Self(32);
    /// Treats each bit of its result and of its like operands the same, so narrow elements can go a word at a time.
    pub const BITWISE: Self = Self(64);

    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "commutative" => Self::COMMUTATIVE,
            "quiet" => Self::QUIET,
            "uniform" => Self::UNIFORM,
            "divergent" => Self::DIVERGENT,
            "anchored" => Self::ANCHORED,
            "wave" => Self::WAVE,
            "bitwise" => Self::BITWISE,
            _ => return None,
        })
    }

    pub fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }

    pub fn with(self, more: Self) -> Self {
        Self(self.0 | more.0)
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Operator {
    pub name: String,
    pub operands: Vec<Sort>,
    pub result: Sort,
    pub traits: Traits,
}

impl Operator {
    /// Whether every width is fixed. A vector is then one operand and is not split into elements, as in a dot
    /// product.
    pub fn takes_whole_vectors(&self) -> bool {
        self.operands.iter().chain([&self.result]).all(|sort| matches!(sort, Sort::Fixed(_)))
    }
}

/// The operators of one target.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Operators {
    list: Vec<Operator>,
    by_name: FxHashMap<String, Op>,
    by_source: FxHashMap<String, Op>,
}

impl Operators {
    pub fn builtin() -> Self {
        let sort = |letter: u8| match letter {
            b'0' | b'1' => Sort::Fixed((letter - b'0').into()),
            b'i' => Sort::Fixed(32),
            b'm' => Sort::Fixed(super::Access::WIDTH),
            b'n' => Sort::Amount,
            _ => Sort::Letter(letter),
        };
        let mut operators =
            Self { list: Vec::new(), by_name: FxHashMap::default(), by_source: FxHashMap::default() };
        for &(name, signature, traits, opcodes) in BUILTIN {
            let (operands, result) = signature.as_bytes().split_at(signature.len() - 2);
            let operator = Operator {
                name: name.to_owned(),
                operands: operands.iter().copied().map(sort).collect(),
                result: sort(result[1]),
                traits: traits.iter().copied().fold(Traits::default(), Traits::with),
            };
            operators.add(operator, opcodes);
        }
        operators
    }

    /// Declares an operator. `sources` are the generic opcodes and the intrinsics that are imported as it.
    pub fn add(&mut self, operator: Operator, sources: &[&str]) -> Op {
        let op = Op(self.list.len() as u16);
        self.by_name.insert(operator.name.clone(), op);
        self.by_source.extend(sources.iter().map(|&source| (source.to_owned(), op)));
        self.list.push(operator);
        op
    }

    pub fn named(&self, name: &str) -> Option<Op> {
        self.by_name.get(name).copied()
    }

    /// Returns the operator that a generic opcode or an intrinsic is imported as.
    pub fn importing(&self, opcode_or_intrinsic: &str) -> Option<Op> {
        self.by_source.get(opcode_or_intrinsic).copied()
    }

    /// Returns the operator for one result of an instruction. The source of the second is declared as
    /// `NAME/1`.
    pub fn importing_result(&self, opcode_or_intrinsic: &str, result: usize) -> Option<Op> {
        match result {
            0 => self.importing(opcode_or_intrinsic),
            _ => self.importing(&format!("{opcode_or_intrinsic}/{result}")),
        }
    }

    /// Returns the binary operator of a reduction: `add` for the `kind` of `G_VECREDUCE_ADD`.
    pub fn reducing(&self, kind: &str) -> Option<Op> {
        let kind = kind.trim_start_matches("SEQ_");
        self.importing(&format!("G_{kind}{}", if matches!(kind, "FMIN" | "FMAX") { "NUM" } else { "" }))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|operator| operator.name.as_str())
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn has(&self, op: Op, traits: Traits) -> bool {
        self[op].traits.has(traits)
    }
}

impl std::ops::Index<Op> for Operators {
    type Output = Operator;

    fn index(&self, op: Op) -> &Operator {
        &self.list[op.index()]
    }
}
