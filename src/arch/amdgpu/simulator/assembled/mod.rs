//! Decodes final assembly. A line that cannot be decoded stops only the runs that reach it.

mod alu;
mod control;
mod conversions;
mod lanes;
mod link;
mod matching;
mod memory;

use super::calls::Preserved;
use super::names::{self, RegisterMap, RegisterOrConstant};
use super::registers::RegisterField;
use super::steps::{Code, Linked, Step};
use crate::arch::amdgpu::assembly::{
    AssemblyFile, Bank, Evaluator, Line, Operand, Statement, Value, name_in_ir,
};
use crate::arch::amdgpu::launch::{PRIVATE_BASE, Reserved, SHARED_BASE, SymbolLayout};
use crate::rules::lang::Tables;
use crate::verify::execute::Stop;
use crate::verify::semantics::Semantics;

/// The hardware starts a kernel whose arguments it has preloaded this far into the code.
const PRELOADED_ENTRY: u64 = 256;

/// The function to run.
pub struct Entry<'e, 'a> {
    pub file: &'e AssemblyFile<'a>,
    pub function: usize,
    /// Whether it is called. A kernel and a shader are not.
    pub is_called: bool,
    /// For a kernel with a descriptor.
    pub reserved: Option<Reserved>,
    /// The MIR names of the registers that it returns.
    pub results: Vec<String>,
    /// Whether the function of this name has the calling convention `amdgpu_gfx`.
    pub is_graphics: &'e dyn Fn(&str) -> bool,
}

struct Decoder<'d, 'a> {
    /// Those that describe all of the hardware, and the selector's, which may have instructions from a user's files.
    tables: [&'d Tables; 2],
    semantics: &'d Semantics<'d>,
    evaluator: Evaluator<'d, 'a>,
    names: &'d mut RegisterMap,
    /// Of the line that is being decoded.
    address: u64,
    /// Between `s_set_gpr_idx_on` and `s_set_gpr_idx_off`: whether sources and results are indexed.
    indexing: Option<[bool; 2]>,
}

pub fn decode(
    entry: &Entry<'_, '_>,
    mut layout: SymbolLayout,
    tables: [&Tables; 2],
    semantics: &Semantics<'_>,
) -> Result<Code, Stop> {
    let (file, shares_registers) = (entry.file, tables[0].has_feature("gfx90a-insts"));
    let functions = link::link(file, entry.function, &mut layout)?;
    let linker = |name: &str| link::address_of(name, file, &layout);
    let mut names = RegisterMap::new(layout.clone());
    // The interpreter has garbage in these too, and it should be the same.
    for name in (0..32).flat_map(|number| [format!("$sgpr{number}"), format!("$vgpr{number}")]) {
        names.physical(&name);
    }
    let results =
        entry.results.iter().filter_map(|name| Some((name.clone(), names::word_named(name)?))).collect();
    let scratch_bytes = entry.reserved.and_then(|reserved| reserved.scratch_bytes);
    let (mut linked, mut steps) = (Linked { results, scratch_bytes, ..Linked::default() }, Vec::new());
    let evaluator = Evaluator::new(file, &linker, shares_registers);
    let mut decoder = Decoder { tables, semantics, evaluator, names: &mut names, address: 0, indexing: None };
    for (index, start) in functions {
        let function = &file.functions[index];
        if index == entry.function {
            let skips = entry.reserved.is_some_and(|reserved| reserved.preloads_arguments);
            linked.entry = start + if skips { PRELOADED_ENTRY } else { 0 };
        }
        if index != entry.function || entry.is_called {
            let convention = match file.exported.contains(function.name) {
                false => "local",
                true if (entry.is_graphics)(name_in_ir(function.name)) => "graphics",
                true => "default",
            };
            linked.preserved.insert(start, Preserved::by(convention, tables[0]));
        }
        for line in &function.lines {
            decoder.address = start + line.offset;
            linked.step_at.insert(decoder.address, steps.len());
            entry
                .reserved
                .map_or(Ok(()), |reserved| check_reserved(line, reserved))
                .map_err(|stop| stop.at_line(line.number))?;
            let unknown = || {
                vec![Step::Stop(Stop::unsupported(format!(
                    "the simulator has no meaning for `{}`",
                    line.text
                )))]
            };
            steps.extend(
                decoder.line(line.text).unwrap_or_else(unknown).into_iter().map(|step| (step, line.number)),
            );
        }
        linked.step_at.insert(start + function.end, steps.len());
        // A shader runs on into an epilogue that the driver adds.
        let last = match entry.results[..] {
            [_, ..] if !entry.is_called && index == entry.function => {
                Step::Return { words: linked.results.clone(), has_caller: false }
            }
            _ => Step::Stop(Stop::illegal("it runs off the end of its function")),
        };
        steps.push((last, function.lines.last().map_or(0, |line| line.number)));
    }
    if !linked.step_at.contains_key(&linked.entry) {
        return Err(Stop::illegal(format!(
            "it preloads arguments, and has no instruction {PRELOADED_ENTRY} bytes from its start"
        )));
    }
    Ok(Code { steps, starts: Vec::new(), names, linked: Some(linked) })
}

fn check_reserved(line: &Line<'_>, reserved: Reserved) -> Result<(), Stop> {
    for operand in line.text.split("::").flat_map(|half| Statement::parse(half).operands) {
        let (needed, count, kind) = match operand.value {
            Value::Register(register) => match register.bank {
                Bank::Scalar => (register.first + register.count, reserved.sgprs, "SGPRs"),
                Bank::Vector => (register.first + register.count, reserved.vgprs, "VGPRs"),
                Bank::Accumulator => (register.first + register.count, reserved.agprs, "AGPRs"),
                Bank::Trap => continue,
            },
            Value::Text(name) if name.starts_with("vcc") && !reserved.vcc => {
                return Err(Stop::illegal("it uses VCC, which the descriptor does not reserve"));
            }
            _ => continue,
        };
        if needed > count {
            return Err(Stop::illegal(format!(
                "it uses {}, and the descriptor reserves {count} {kind}",
                operand.text
            )));
        }
    }
    Ok(())
}

impl Decoder<'_, '_> {
    fn table(&self, key: &str) -> Option<&[String]> {
        self.tables[0].direct.list(&format!("assembly.{key}"))
    }

    fn has_feature(&self, feature: &str) -> bool {
        self.tables[0].has_feature(feature)
    }

    /// `None` if the simulator does not know the instruction, or one of its modifiers.
    fn line(&mut self, text: &str) -> Option<Vec<Step>> {
        let written: Vec<Statement<'_>> = text.split("::").map(Statement::parse).collect();
        let mut touched: Vec<_> = written
            .iter()
            .flat_map(|half| &half.operands)
            .filter_map(|operand| self.register(operand))
            .collect();
        let expanded = written.first().filter(|_| written.len() == 1).and_then(|only| self.expansion(only));
        let mut statements = expanded
            .as_ref()
            .map_or(written, |lines| lines.iter().map(|line| Statement::parse(line)).collect());
        statements.iter_mut().for_each(|statement| self.rename(statement));
        let mut steps = match &mut statements[..] {
            [only] if memory::is_access(&only.mnemonic) && !self.is_ignored(only) => {
                self.access(only, &mut touched)?
            }
            [only] => self
                .control(only)
                .or_else(|| self.across_lanes(only))
                .or_else(|| self.conversion(only))
                .or_else(|| self.alu(only))?,
            several => {
                let formulas = several.iter_mut().map(|statement| self.formula(statement, None));
                vec![Step::Together(formulas.collect::<Option<_>>()?)]
            }
        };
        if !touched.is_empty() {
            steps.insert(0, Step::Touch(touched));
        }
        statements
            .iter()
            .all(|statement| statement.modifier_left().is_none() || self.is_ignored(statement))
            .then_some(steps)
    }

    /// The lines that together do what `statement` does, if the target's files describe it so.
    fn expansion(&self, statement: &Statement<'_>) -> Option<Vec<String>> {
        let name = self.current_name(&statement.mnemonic);
        let filled = |line: &String| {
            let operands = statement.operands.iter().enumerate();
            operands
                .fold(line.clone(), |line, (index, operand)| line.replace(&format!("${index}"), operand.text))
        };
        Some(
            self.table(&format!("lines.{name}"))
                .filter(|_| statement.modifier_left().is_none())?
                .iter()
                .map(filled)
                .collect(),
        )
    }

    fn rename(&self, statement: &mut Statement<'_>) {
        statement.mnemonic = self.current_name(&statement.mnemonic);
    }

    /// `mnemonic` without its encoding, and spelt as LLVM's opcode is. An encoding shows in the modifiers too.
    fn current_name(&self, mnemonic: &str) -> String {
        let encodings = ["_dpp", "_sdwa", "_e64", "_e32"];
        let name = encodings
            .into_iter()
            .fold(mnemonic, |name, suffix| name.trim_end_matches(suffix))
            .replace("v_dual_", "v_");
        self.table(&format!("renamed.{name}")).map_or(name, |renamed| renamed[0].to_ascii_lowercase())
    }

    /// The register that `operand` names, if it names one.
    fn register(&self, operand: &Operand<'_>) -> Option<RegisterField> {
        match operand.value {
            Value::Register(register) => {
                let whole = names::register_file(register.bank, register.first, register.count)?;
                Some(register.half.map_or(whole, |skipped| whole.part(skipped, 16)))
            }
            Value::Text("null") => Some(names::DISCARDED),
            Value::Text(name) => names::special(name),
            Value::Float(_) => None,
        }
    }

    /// A register or an integer.
    fn input(&self, operand: &Operand<'_>) -> Option<RegisterOrConstant> {
        let number = match operand.value {
            Value::Text("null" | "off") => 0,
            Value::Text("src_shared_base" | "shared_base") => SHARED_BASE.into(),
            Value::Text("src_private_base" | "private_base") => PRIVATE_BASE.into(),
            Value::Text("src_scc" | "scc") => return Some(RegisterOrConstant::Register(names::SCC)),
            // A literal follows the first word of its instruction.
            Value::Text(text) if names::special(text).is_none() => {
                self.evaluator.literal(text, self.address + 4)?.into()
            }
            _ => return self.register(operand).map(RegisterOrConstant::Register),
        };
        Some(RegisterOrConstant::Constant(number))
    }

    /// Takes the modifier `name`, which is 0 if it is not there.
    fn number(&self, statement: &mut Statement<'_>, name: &str) -> Option<i64> {
        statement.take(name).map_or(Some(0), |value| self.evaluator.value(value))
    }
}
