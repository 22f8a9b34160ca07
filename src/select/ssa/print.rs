//! Prints a function, for `--print-after import`.

use super::ValueId;
use std::fmt::Write;

use super::{Function, Step};
use crate::machine::OperandKind;
use crate::rules::lang::Tables;
use crate::rules::term::{Access, Op, sign_extend};

impl Function<'_> {
    /// One line for each phi and each step. A value is `vN`, and a leaf is written where it is used.
    pub fn print(&self, tables: &Tables) -> String {
        let mut out = String::new();
        for (id, block) in self.blocks.iter().enumerate() {
            _ = writeln!(out, "block{id}:");
            for phi in &block.phis {
                let input = |&(from, input): &(super::BlockId, ValueId)| {
                    format!("[{}, block{}]", self.use_of(input), from.0)
                };
                let inputs = Vec::from_iter(phi.inputs.iter().map(input)).join(" ");
                _ = writeln!(out, "  {} = phi {inputs}", self.definition_of(phi.value));
            }
            block.all_steps().for_each(|step| self.print_step(step, tables, &mut out));
        }
        out
    }

    fn print_step(&self, step: &Step, tables: &Tables, out: &mut String) {
        match *step {
            Step::Compute(value) => {
                let node = self[value].node;
                let operands: String =
                    node.args().iter().map(|&arg| format!(" {}", self.use_of(arg))).collect();
                _ = writeln!(
                    out,
                    "  {} = {}{operands}",
                    self.definition_of(value),
                    tables.operators[node.op].name
                );
            }
            Step::Access(time) => _ = writeln!(out, "  access at {time}"),
            Step::Effect(value) => _ = writeln!(out, "  effect {}", self.use_of(value)),
            Step::Fixed(ref fixed) => {
                for (position, instr) in fixed.instrs.iter().enumerate() {
                    let mut instr = instr.clone();
                    for operand in instr.operands_mut() {
                        if let Some(placeholder) = operand.placeholder() {
                            let (value, location) = fixed.uses[placeholder.index as usize];
                            operand.kind = OperandKind::Literal(
                                format!("{} in {}", self.use_of(value), tables[location].name).into(),
                            );
                        }
                    }
                    let defs = fixed.defs.iter().filter(|_| position + 1 == fixed.instrs.len());
                    let defs: String =
                        defs.map(|&(value, _)| format!("{} = ", self.definition_of(value))).collect();
                    _ = writeln!(out, "  {defs}fixed {instr}");
                }
            }
        }
    }

    fn definition_of(&self, value: ValueId) -> String {
        let facts = &self[value].facts;
        format!("v{}:{}{}", value.index(), facts.width, if facts.uniform { " uniform" } else { "" })
    }

    fn use_of(&self, value: ValueId) -> String {
        let node = self[value].node;
        match node.op {
            Op::CONST => sign_extend(node.payload(), node.width).to_string(),
            Op::UNDEF => "undef".to_owned(),
            Op::SYMBOL => self.symbols[node.payload() as usize].to_string(),
            Op::ACCESS => format!("(access at {})", Access::from_payload(node.payload()).time),
            _ => format!("v{}", value.index()),
        }
    }
}
