//! Turns the meanings of an instruction, and the operands of one line, into straight-line code for a lane.

mod operands;

use std::ops::Range;

use smallvec::SmallVec;

use super::encodings::{MatchedInstr, SourceOperand};
use super::names::{RegisterOrConstant, SCC, VCC};
use crate::arch::amdgpu::simulator::registers::{CHUNK, RegisterField};
use crate::rules::lang::{
    Encoding, Expr, Fact, Function, Holder, LocationId, Meaning, Pattern, Shape, Tables, WidthTest,
};
use crate::rules::term::{self, MAX_ARITY, Op, Sort, Traits, Width, mask, sign_extend};
use crate::verify::semantics::Semantics;

/// The position of a node in its formula.
pub type NodeId = usize;
type Arguments = SmallVec<[u8; MAX_ARITY]>;

#[derive(Debug, Default)]
pub struct Formula {
    /// In topological order.
    pub nodes: Vec<(Node, Width)>,
    pub outputs: Vec<(RegisterField, NodeId, Encoding)>,
    pub lanes: Lanes,
    /// An inactive lane is written only if this node is true in it, as for `V_WRITELANE_B32`.
    pub only_where: Option<NodeId>,
    pub clobbers_scc: bool,
}

/// The lanes in which a formula runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lanes {
    /// Once, even if no lane is active.
    #[default]
    First,
    Active,
    All,
}

#[derive(Debug)]
pub enum Node {
    Constant(u128),
    Garbage,
    Read(RegisterField),
    /// This lane's bit of a mask.
    LaneBit(RegisterField),
    LaneNumber,
    /// A register in the lane that a node names.
    ReadLane(RegisterField, NodeId),
    Apply(Op, Arguments),
    /// A load, a store or an atomic. The arguments are the data to store.
    Memory(Op, Arguments, FormulaAccess),
}

#[derive(Clone, Copy, Debug)]
pub struct FormulaAccess {
    pub space: u8,
    pub bytes: u32,
    pub address: NodeId,
    /// The address without the instruction's immediate offset.
    pub base: NodeId,
    /// Bytes from the address to this part of a wide load.
    pub skipped: u64,
    /// With this, `address` is the offset into a buffer.
    pub buffer: Option<BufferNodes>,
    /// The operator that an atomic applies to the old value and its data.
    pub update: Option<Op>,
}

#[derive(Clone, Copy, Debug)]
pub struct BufferNodes {
    pub resource: NodeId,
    pub index: Option<NodeId>,
    pub scalar_offset: NodeId,
}

/// `None` if the line does not fit the instruction after all.
pub fn build(
    tables: &Tables,
    semantics: &Semantics<'_>,
    line: &MatchedInstr<'_>,
    defs: &[RegisterField],
) -> Option<Formula> {
    let operands = vec![None; line.sources.len()];
    let mut builder = FormulaBuilder { tables, line, operands, formula: Formula::default(), buffer: None };
    let mut defs = defs.iter().copied();
    for (index, result) in line.instruction.results.iter().enumerate() {
        let location = &tables[result.location];
        if !location.uniform && builder.formula.lanes == Lanes::First {
            builder.formula.lanes = Lanes::Active;
        }
        let Meaning { pattern, operand_terms } = result.meaning.as_ref()?;
        let meaning = Term { pattern, leaves: Leaves::Operands(operand_terms) };
        let mut value = builder.term(meaning, 0, result.width.unwrap_or(0))?;
        if index == 0 && line.clamps {
            value = builder.clamp(value, semantics)?;
        }
        let field = match location.flag {
            _ if result.location == LocationId::EFFECT => continue,
            Some(_) => SCC,
            None => defs.next().or((line.implies_vcc && location.encoding.is_lane_mask()).then_some(VCC))?,
        };
        if let Some((selection, unused)) = line.placement.filter(|_| index == 0) {
            value = builder.place(value, selection, unused);
        }
        builder.output(field, value, location.encoding, location.uniform)?;
    }
    builder.formula.clobbers_scc = line.instruction.clobbers.is_some();
    (defs.next().is_none() && builder.formula.nodes.len() <= usize::from(u8::MAX)).then_some(builder.formula)
}

struct FormulaBuilder<'b, 't> {
    tables: &'t Tables,
    line: &'b MatchedInstr<'b>,
    /// The node of each operand that was read.
    operands: Vec<Option<NodeId>>,
    formula: Formula,
    /// What the address of the next access is relative to.
    buffer: Option<BufferNodes>,
}

#[derive(Clone, Copy)]
struct Term<'p> {
    pattern: &'p Pattern,
    leaves: Leaves<'p>,
}

#[derive(Clone, Copy)]
enum Leaves<'p> {
    /// The pattern is a meaning. This gives the term that each operand stands for.
    Operands(&'p [Option<u8>]),
    /// The pattern is the form in which this operand is supplied, such as `(fneg ?x)`.
    Source(usize, &'p SourceOperand<'p>),
}

impl FormulaBuilder<'_, '_> {
    fn push(&mut self, node: Node, width: Width) -> NodeId {
        self.formula.nodes.push((node, width));
        self.formula.nodes.len() - 1
    }

    fn width(&self, node: NodeId) -> Width {
        self.formula.nodes[node].1
    }

    fn constant(&mut self, value: i128, width: Width) -> NodeId {
        self.push(Node::Constant(value as u128 & mask(width)), width)
    }

    fn apply(&mut self, op: Op, width: Width, arguments: &[NodeId]) -> NodeId {
        self.push(Node::Apply(op, arguments.iter().map(|&node| node as u8).collect()), width)
    }

    fn with_constant(&mut self, op: Op, width: Width, value: NodeId, constant: i128) -> NodeId {
        let constant = self.constant(constant, 32);
        self.apply(op, width, &[value, constant])
    }

    /// `expected` is the term's width if the pattern leaves that open.
    fn term(&mut self, term: Term<'_>, index: u8, expected: Width) -> Option<NodeId> {
        let own = *term.pattern.terms.get(usize::from(index))?;
        let width = if let WidthTest::Is(width) = own.width { width } else { expected };
        match (term.leaves, own.shape) {
            (_, Shape::Same(earlier)) => self.term(term, earlier, width),
            (_, Shape::Literal(number)) => Some(self.constant(number, width)),
            (Leaves::Operands(terms), Shape::Any | Shape::AnyConstant) => {
                self.operand(terms.iter().position(|&at| at == Some(index))?, width)
            }
            (Leaves::Source(operand, source), Shape::Any) => self.read(operand, source, width),
            // The only other constant in a form is where `hi` starts.
            (Leaves::Source(..), Shape::AnyConstant) => Some(self.constant(expected.into(), 32)),
            (_, Shape::Apply { op, first, arity, .. }) => {
                self.application(term, op, first..first + arity, width)
            }
        }
    }

    fn application(&mut self, term: Term<'_>, op: Op, terms: Range<u8>, width: Width) -> Option<NodeId> {
        let operator = &self.tables.operators[op];
        if operator.operands.last() == Some(&Sort::Fixed(term::Access::WIDTH)) {
            return self.access(term, op, terms.start..terms.end - 1, width);
        }
        let first = terms.start;
        if matches!(op, Op::ADDRESS | Op::FRAME) {
            return self.symbol(width);
        }
        let expected = |index: u8| match op {
            Op::CONCAT => width / 2,
            Op::EXTRACT if index == first => 2 * width,
            _ => width,
        };
        let arguments: SmallVec<[NodeId; MAX_ARITY]> =
            terms.map(|index| self.term(term, index, expected(index))).collect::<Option<_>>()?;
        match (op, operator.name.as_str(), &arguments[..]) {
            (Op::UNDEF, ..) => Some(self.push(Node::Garbage, width)),
            (Op::SEQ | Op::DISCARD, _, &[.., last]) | (_, "amdgcn.readfirstlane", &[last]) => Some(last),
            (_, "amdgcn.raw-buffer", &[resource, offset, scalar_offset]) => {
                self.buffer = Some(BufferNodes { resource, index: None, scalar_offset });
                Some(offset)
            }
            (_, "amdgcn.indexed-buffer", &[resource, index, offset, scalar_offset]) => {
                self.buffer = Some(BufferNodes { resource, index: Some(index), scalar_offset });
                Some(offset)
            }
            (_, "amdgcn.readlane", &[value, lane]) => match self.formula.nodes[value].0 {
                Node::Read(field) => Some(self.push(Node::ReadLane(field, lane), width)),
                _ => None,
            },
            (_, "amdgcn.writelane", &[value, lane, old]) => {
                self.formula.lanes = Lanes::All;
                let lane = self.with_constant(Op::AND, 32, lane, (self.tables.layout.lanes - 1).into());
                let own = self.push(Node::LaneNumber, 32);
                let is_own = self.apply(Op::EQ, 1, &[lane, own]);
                self.formula.only_where = Some(is_own);
                Some(self.apply(Op::SELECT, width, &[is_own, value, old]))
            }
            (_, name @ ("amdgcn.mbcnt.lo" | "amdgcn.mbcnt.hi"), &[bits, addend]) => {
                let (ones, own) = (self.constant(-1, 64), self.push(Node::LaneNumber, 32));
                let from_own = self.apply(Op::SHL, 64, &[ones, own]);
                let below = self.apply(Op::XOR, 64, &[from_own, ones]);
                let half =
                    self.with_constant(Op::EXTRACT, 32, below, if name.ends_with("hi") { 32 } else { 0 });
                let counted = self.apply(Op::AND, 32, &[bits, half]);
                let count = self.apply(Op::CTPOP, 32, &[counted]);
                Some(self.apply(Op::ADD, 32, &[count, addend]))
            }
            _ if operator.traits.has(Traits::ANCHORED) || width > CHUNK => None,
            _ => Some(self.apply(op, width, &arguments)),
        }
    }

    /// The address of the line's symbol.
    fn symbol(&mut self, width: Width) -> Option<NodeId> {
        let source =
            self.line.sources.iter().flatten().find(|source| source.form.holders == [Holder::Symbol])?;
        let RegisterOrConstant::Constant(address) = source.input else { return None };
        Some(self.constant(address, width))
    }

    /// `terms` are the data and then the address. The instruction's guard gives the size and the space.
    fn access(&mut self, term: Term<'_>, op: Op, terms: Range<u8>, width: Width) -> Option<NodeId> {
        let required = |fact| term.pattern.guards.iter().find_map(|guard| required(guard, fact));
        let bytes = required(Fact::Size).unwrap_or(width.into()) as u32 / 8;
        let space = required(Fact::Space)? as u8;
        let mut nodes: Arguments =
            terms.map(|index| self.term(term, index, 0).map(|node| node as u8)).collect::<Option<_>>()?;
        let address = NodeId::from(nodes.pop()?);
        let mut base = address;
        if let Node::Apply(Op::ADD, parts) = &self.formula.nodes[address].0
            && let [first, second] = parts[..]
            && let (Node::Constant(offset), width) = &mut self.formula.nodes[usize::from(second)]
        {
            // No offset has more than 24 bits. When llc merges accesses, it prints -16 as 4294967280.
            *offset = sign_extend(*offset & mask(32), 32) as u128 & mask(*width);
            base = first.into();
        }
        // An atomic is named after its arithmetic, as `atomic.add` and `atomic.packed.fadd` are.
        let operators = &self.tables.operators;
        let update = operators[op].name.strip_prefix("atomic.").and_then(|name| operators.named(name));
        let access =
            FormulaAccess { space, bytes, address, base, skipped: 0, buffer: self.buffer.take(), update };
        Some(self.push(Node::Memory(op, nodes, access), width))
    }
}

/// The first number that `guard` allows this fact of the access to be.
fn required(guard: &Expr, fact: Fact) -> Option<i128> {
    match guard {
        Expr::Apply(Function::And, parts) => parts.iter().find_map(|part| required(part, fact)),
        Expr::Apply(Function::Equal, sides) if matches!(sides[0], Expr::Fact(own, _) if own == fact) => {
            sides[1].number()
        }
        _ => None,
    }
}
