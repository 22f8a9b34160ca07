//! If-conversion: a short arm of a divergent branch runs in all lanes, and selects take the place of its phis.
//!
//! The wave would run such an arm anyway, and changing EXEC around it costs two instructions or more. llc has already
//! given each branch this shape:
//!
//! ```text
//! head:  if(c), or else(mask)
//! arm:   ...
//! join:  phis; end.cf(mask), or else(mask)
//! ```
//!
//! An `else` that has lost its `if` becomes an `if` of the opposite condition, so a diamond goes in two steps.

use rustc_hash::FxHashMap;

use super::speculation::{SpeculationCosts, words};
use super::{ELSE, END, Edges, IF, jump, literal, phi_input};
use crate::machine::{Body, Instr, Operand, Type};
use crate::select::ssa::BlockId;

/// A longer arm keeps its branch, which skips it when no lane takes it. In instructions.
const MAX_ARM_COST: u32 = 10;
/// As many as the instructions that a conversion saves.
const MAX_SELECTS: u32 = 2;
/// Each sweep takes one more level of nested branches.
const MAX_SWEEPS: usize = 8;

/// What is known of a virtual register.
#[derive(Clone, Copy, Default)]
struct Register<'a> {
    opcode: &'a str,
    uses: u32,
    /// For the mask of an `if`: its condition.
    condition: Option<Operand<'a>>,
}

/// A branch that is worth converting.
struct Branch<'a> {
    head: BlockId,
    arm: Vec<BlockId>,
    join: BlockId,
    /// The position of the `if` or the `else` in `head`, and of what reads its mask in `join`.
    opening: usize,
    closing: usize,
    /// That of the `if`, which an `else` shares.
    condition: Operand<'a>,
}

struct Converter<'c, 'a> {
    body: &'c mut Body<'a>,
    costs: &'c SpeculationCosts<'c>,
    successors: Vec<Vec<BlockId>>,
    predecessor_counts: Vec<u32>,
    registers: Vec<Register<'a>>,
    is_merged: Vec<bool>,
}

pub fn convert_short_arms(body: &mut Body<'_>, costs: &SpeculationCosts<'_>) {
    if !body.instrs().any(|instr| instr.name() == IF) {
        return;
    }
    let Some(Edges { successors, predecessors }) = Edges::of(body) else { return };
    let mut predecessor_counts = Vec::from_iter(predecessors.iter().map(|sources| sources.len() as u32));
    // The function's caller is one more.
    predecessor_counts[0] += 1;
    let (registers, is_merged) = (survey(body), vec![false; successors.len()]);
    let mut converter = Converter { body, costs, successors, predecessor_counts, registers, is_merged };
    for _ in 0..MAX_SWEEPS {
        let mut has_changed = false;
        for head in (0..converter.successors.len()).map(BlockId::new) {
            while let Some(branch) = converter.branch_at(head) {
                converter.convert(&branch);
                has_changed = true;
            }
        }
        if !has_changed {
            break;
        }
    }
    let mut is_merged = converter.is_merged.into_iter();
    body.blocks.retain(|_| is_merged.next() == Some(false));
}

fn survey<'a>(body: &Body<'a>) -> Vec<Register<'a>> {
    let mut registers = vec![Register::default(); body.register_names.len()];
    for instr in body.instrs().filter(|instr| !instr.is_debug()) {
        instr
            .defs()
            .iter()
            .filter_map(Operand::register)
            .for_each(|def| registers[def as usize].opcode = instr.opcode);
        instr.uses().iter().filter_map(Operand::register).for_each(|used| registers[used as usize].uses += 1);
        if let (IF, [_, mask], [condition]) = (instr.name(), instr.defs(), instr.arguments())
            && let Some(mask) = mask.register()
        {
            registers[mask as usize].condition = Some(*condition);
        }
    }
    registers
}

impl<'a> Converter<'_, 'a> {
    fn register(&self, operand: &Operand<'_>) -> Option<&Register<'a>> {
        self.registers.get(operand.register()? as usize)
    }

    fn branch_at(&self, head: BlockId) -> Option<Branch<'a>> {
        let &[first, join] = &self.successors[head][..] else { return None };
        let instrs = &self.body.blocks[head].instrs;
        let opening = instrs
            .iter()
            .rposition(|instr| !matches!(instr.opcode, "G_BR" | "G_BRCOND") && !instr.is_debug())?;
        let ([tested, mask], [operand]) = (instrs[opening].defs(), instrs[opening].arguments()) else {
            return None;
        };
        let condition = match instrs[opening].name() {
            IF => *operand,
            ELSE => self.register(operand)?.condition?,
            _ => return None,
        };
        let reads = |instr: &Instr<'_>, def: &Operand<'_>| {
            instr.arguments().first().and_then(Operand::register) == def.register()
        };
        let is_private = |def| self.register(def).is_some_and(|register| register.uses == 1);
        let is_tested =
            instrs[opening..].iter().any(|instr| instr.opcode == "G_BRCOND" && reads(instr, tested));
        if !is_tested || !is_private(tested) || !is_private(mask) || self.predecessor_counts[join] != 2 {
            return None;
        }

        let (mut arm, mut next, mut cost) = (Vec::new(), first, 0);
        while next != join {
            let (&[after], 1) = (&self.successors[next][..], self.predecessor_counts[next]) else {
                return None;
            };
            for instr in self.body.blocks[next]
                .instrs
                .iter()
                .filter(|instr| instr.opcode != "G_BR" && !instr.is_debug())
            {
                cost = Some(cost + self.cost(instr)?).filter(|&cost| cost <= MAX_ARM_COST)?;
            }
            arm.push(std::mem::replace(&mut next, after));
        }

        let joined = &self.body.blocks[join].instrs;
        let mut closings = joined.iter().enumerate().filter(|(_, instr)| matches!(instr.name(), ELSE | END));
        let (Some((closing, closer)), None) = (closings.next(), closings.next()) else { return None };
        let is_well_formed = closer.name() == END || closer.defs().len() == 2 && instrs[opening].name() == IF;
        let is_named = |&block: &BlockId| {
            self.body.blocks[block].label.attributes.is_some_and(|text| text.contains("taken"))
        };
        let branch = Branch { head, arm, join, opening, closing, condition };
        let selects = joined.iter().filter(|instr| instr.is_phi()).map(|phi| self.selects(&branch, phi));
        let is_cheap = selects.sum::<Option<u32>>()? <= MAX_SELECTS;
        (is_cheap && is_well_formed && reads(closer, mask) && !branch.arm.iter().chain([&join]).any(is_named))
            .then_some(branch)
    }

    fn cost(&self, instr: &Instr<'_>) -> Option<u32> {
        let has_variable_index = instr.opcode.ends_with("_VECTOR_ELT")
            && self.register(instr.uses().last()?)?.opcode != "G_CONSTANT";
        self.costs.of(instr, self.body).filter(|_| !has_variable_index)
    }

    /// What `phi` takes from the arm, and from the head.
    fn inputs(&self, branch: &Branch<'_>, phi: &Instr<'a>) -> Option<[Operand<'a>; 2]> {
        let from = |block: BlockId| phi_input(phi, self.body.blocks[block].number());
        (phi.defs().len() == 1).then_some([from(*branch.arm.last()?)?, from(branch.head)?])
    }

    /// How many more instructions `phi` takes as a select. A constant needs a move in any case, and a boolean a merge.
    fn selects(&self, branch: &Branch<'_>, phi: &Instr<'a>) -> Option<u32> {
        let is_leaf = |input: &Operand<'_>| {
            self.register(input)
                .is_some_and(|own| matches!(own.opcode, "G_IMPLICIT_DEF" | "G_CONSTANT" | "G_FCONSTANT"))
        };
        let is_free = self.inputs(branch, phi)?.iter().any(is_leaf)
            || self.body.type_of(&phi.defs()[0])? == Type::BOOLEAN;
        if is_free { Some(0) } else { words(&phi.defs()[0], self.body) }
    }

    fn convert(&mut self, branch: &Branch<'a>) {
        let &Branch { head, join, opening, closing, condition, .. } = branch;
        let mut code = std::mem::take(&mut self.body.blocks[head].instrs);
        let opener = code.drain(opening..).next().expect("the branch was found there");
        let is_else = opener.name() == ELSE;
        if is_else {
            let end = Instr::of(
                opener.opcode,
                [],
                [literal("intrinsic(@llvm.amdgcn.end.cf)"), opener.arguments()[0]],
            );
            code.insert(code.iter().take_while(|instr| instr.is_phi()).count(), end.in_place_of(&opener));
        }
        for &block in &branch.arm {
            // A debug note would now hold for lanes that never took the arm.
            let instrs = std::mem::take(&mut self.body.blocks[block].instrs);
            code.extend(instrs.into_iter().filter(|instr| instr.opcode != "G_BR" && !instr.is_debug()));
        }
        for (position, instr) in std::mem::take(&mut self.body.blocks[join].instrs).into_iter().enumerate() {
            if let Some(inputs) = instr.is_phi().then(|| self.inputs(branch, &instr)).flatten() {
                let [taken, not_taken] = if is_else { [inputs[1], inputs[0]] } else { inputs };
                code.push(
                    Instr::of("G_SELECT", [instr.defs()[0]], [condition, taken, not_taken])
                        .in_place_of(&instr),
                );
            } else if position != closing {
                code.push(instr);
            } else if instr.name() == ELSE {
                code.extend(self.opposite_if(&instr, condition));
            }
        }
        self.absorb(branch, code);
    }

    /// The `if` that takes the place of the `else` in `instr`.
    fn opposite_if(&mut self, instr: &Instr<'a>, condition: Operand<'a>) -> [Instr<'a>; 3] {
        let [yes, opposite] = [(); 2].map(|()| self.body.new_register(Type::BOOLEAN));
        self.registers.resize(self.body.register_names.len(), Register::default());
        let defs = [instr.defs()[0], instr.defs()[1]];
        [
            Instr::of("G_CONSTANT", [yes], [literal("i1 true")]),
            Instr::of("G_XOR", [opposite], [condition, yes]),
            Instr::of(instr.opcode, defs, [literal("intrinsic(@llvm.amdgcn.if)"), opposite]),
        ]
        .map(|own| own.in_place_of(instr))
    }

    /// Gives the head this `code`, and the join's place in the control-flow graph.
    fn absorb(&mut self, &Branch { head, ref arm, join, .. }: &Branch<'a>, mut code: Vec<Instr<'a>>) {
        let (blocks, successors) = (&mut self.body.blocks, std::mem::take(&mut self.successors[join]));
        let mut listed = blocks[join].successors.take();
        // The head lies elsewhere, and must not fall through.
        match (successors.last(), code.last()) {
            (_, Some(last)) if last.opcode == "G_BR" || last.leaves_function() => {}
            (Some(&next), _) => code.push(jump(blocks[next].number(), blocks[join].line)),
            (None, _) => listed = Some(Vec::new()),
        }
        (blocks[head].instrs, blocks[head].successors) = (code, listed);
        let renamed = FxHashMap::from_iter([(blocks[join].number(), blocks[head].number())]);
        successors.iter().for_each(|&next| blocks[next].rename_predecessors(&renamed));
        self.successors[head] = successors;
        for &block in arm.iter().chain([&join]) {
            self.is_merged[block] = true;
            self.successors[block].clear();
        }
    }
}
