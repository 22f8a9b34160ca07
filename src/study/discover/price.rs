//! Asks the selector what a window costs by itself, with the rules that it has.

use super::term::Term;
use super::windows::Window;
use crate::machine::OwnedInstr;
use crate::rules::lang::{Modes, Tables};
use crate::rules::rewrite::Builder;
use crate::rules::term::Op;
use crate::select::egraph::BlockGraph;
use crate::select::extract::{SearchDepth, Solver};
use crate::select::ssa::{Behaviour, Block, BlockId, Cfg, Function, FunctionBuilder, ValueId, held_in};
use crate::select::tile::{LinkedProblem, tile_block};

/// The price of a window that nothing covers.
pub const UNSELECTABLE: u32 = 10_000;

impl Window {
    pub fn price(&self, tables: &Tables) -> u32 {
        let (mut builder, _, result) = self.import(tables);
        builder.push_effect([OwnedInstr::copy_of(held_in(result, self.location))]);
        let (function, block) = (builder.function, BlockId(0));
        let cost = || {
            let cfg = Cfg::new(vec![Vec::new()]).ok()?;
            let mut graph = BlockGraph::new(&function, &cfg, block, tables).ok()?;
            graph.saturate().ok()?;
            let tilings = [tile_block(graph.snapshot(), &function, block, &[], tables)];
            let linked = LinkedProblem::new(&tilings, &function, &cfg, tables);
            Solver::new(&linked.problem).search(SearchDepth::GroupMoves)?.cost.try_into().ok()
        };
        cost().unwrap_or(UNSELECTABLE)
    }

    /// Its term as the rules of import leave it.
    pub fn simplified(&self, tables: &Tables) -> Option<Term> {
        let (builder, inputs, result) = self.import(tables);
        read_back(&builder.function, &inputs, result)
    }

    fn import<'t>(&self, tables: &'t Tables) -> (FunctionBuilder<'static, 't>, Vec<ValueId>, ValueId) {
        let function = Function {
            blocks: vec![Block::default()],
            modes: Modes::known(self.modes),
            ..Function::default()
        };
        let (mut builder, mut inputs) = (FunctionBuilder::new(function, tables), Vec::new());
        for input in &self.inputs {
            let value = builder.define_fixed([], input.width, input.location, Behaviour::EFFECT);
            builder.function[value].facts.learn(&input.facts());
            inputs.push(value);
        }
        let result = build(&mut builder, &inputs, &self.term);
        (builder, inputs, result)
    }
}

fn build(builder: &mut FunctionBuilder<'_, '_>, inputs: &[ValueId], term: &Term) -> ValueId {
    match term {
        Term::Input(index, _) => inputs[*index],
        Term::Constant(bits, width) => builder.constant(*width, (*bits).into()),
        Term::Apply(op, width, operands) => {
            let operands: Vec<ValueId> =
                operands.iter().map(|operand| build(builder, inputs, operand)).collect();
            builder.apply(*op, *width, &operands)
        }
    }
}

fn read_back(function: &Function<'_>, inputs: &[ValueId], value: ValueId) -> Option<Term> {
    let node = &function[value].node;
    match node.op {
        Op::INPUT => Some(Term::Input(inputs.iter().position(|&input| input == value)?, node.width)),
        Op::CONST => Term::constant(node.payload() as i128, node.width),
        op => {
            let operands = node.args().iter().map(|&arg| read_back(function, inputs, arg));
            Some(Term::Apply(op, node.width, operands.collect::<Option<_>>()?))
        }
    }
}
