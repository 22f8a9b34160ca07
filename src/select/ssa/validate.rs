//! The invariants that hold of a function after import.

use super::{BlockId, Cfg, Dominators, Function, Step, ValueId};
use crate::rules::lang::Tables;

impl Function<'_> {
    /// Checks that each operation is well typed, that each definition dominates its uses, and that each phi has an
    /// input of its own width from every predecessor. Returns the first fault.
    pub fn validate(&self, cfg: &Cfg, tables: &Tables) -> Result<(), String> {
        let dominators = Dominators::new(cfg);
        let check_use = |value: ValueId, user: BlockId| match self[value].block {
            Some(home) if !dominators.dominates(home, user) => Err(format!(
                "block{} reads v{}, whose block{} does not dominate it",
                user.0,
                value.index(),
                home.0
            )),
            _ => Ok(()),
        };
        for id in self.block_ids() {
            for phi in &self.blocks[id].phis {
                let mut sources: Vec<BlockId> = phi.inputs.iter().map(|input| input.0).collect();
                sources.sort_unstable();
                let is_as_wide =
                    |input: &(BlockId, ValueId)| self[input.1].facts.width == self[phi.value].facts.width;
                if sources != cfg.predecessors[id] || !phi.inputs.iter().all(is_as_wide) {
                    return Err(format!("the inputs of the phi v{} do not fit", phi.value.index()));
                }
                phi.inputs.iter().try_for_each(|&(from, input)| check_use(input, from))?;
            }
            for step in self.blocks[id].all_steps() {
                step.demands().try_for_each(|(value, _)| check_use(value, id))?;
                let Step::Compute(value) = *step else { continue };
                let node = self[value].node;
                if self[value].block != Some(id) || !node.is_well_typed(self, &tables.operators) {
                    return Err(format!("v{} is ill typed, or in the wrong block", value.index()));
                }
                node.args().iter().try_for_each(|&arg| check_use(arg, id))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Block, FunctionBuilder, Phi};
    use super::*;
    use crate::rules::term::{Node, Op};

    #[test]
    fn each_broken_invariant_is_found() {
        let tables = crate::testing::tables();
        let cfg = Cfg::new(vec![vec![BlockId(1)], vec![]]).unwrap();
        let verdict = |damage: &dyn Fn(&mut Function<'_>, [ValueId; 3])| {
            let blocks = vec![Block::default(), Block::default()];
            let mut builder = FunctionBuilder::new(Function { blocks, ..Function::default() }, tables);
            let (early, late) = (builder.opaque(32, BlockId(0), 0), builder.opaque(32, BlockId(1), 0));
            let count = builder.apply(Op::CTPOP, 32, &[early]);
            let mut function = builder.function;
            let inputs = vec![(BlockId(0), count)];
            function.blocks[1].phis.push(Phi { value: late, inputs, needs_uniform_location: false });
            damage(&mut function, [early, late, count]);
            function.validate(&cfg, tables)
        };
        assert_eq!(verdict(&|_, _| {}), Ok(()));
        let reads_late =
            verdict(&|function, [_, late, count]| function[count].node = Node::new(Op::CTPOP, 32, &[late]));
        assert!(reads_late.unwrap_err().contains("dominate"));
        assert!(
            verdict(&|function, [.., count]| function[count].node.width = 16)
                .unwrap_err()
                .contains("ill typed")
        );
        assert!(
            verdict(&|function, _| function.blocks[1].phis[0].inputs.clear()).unwrap_err().contains("phi")
        );
    }
}
