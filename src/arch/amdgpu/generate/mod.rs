//! Random generic MIR for AMDGPU, with uniform and divergent control flow.
//!
//! Programs have no undefined behaviour and little poison, so they can be compared.

mod computations;
mod control;
mod memory;
mod shrink;
mod values;

use crate::verify::generate::Choices;

pub use shrink::shrink;

/// Statements in the outermost block, at most.
const MAX_STATEMENTS: usize = 24;
const MAX_NESTING: u32 = 3;
const RESULTS: usize = 4;

/// A register that the current block may read.
#[derive(Clone, Copy, Debug)]
struct VirtualRegister {
    register: u32,
    ty: Type,
    /// Known to be uniform, so that a plain branch may test it.
    uniform: bool,
    /// May be a NaN whose bits LLVM leaves open.
    is_float: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Type {
    elements: u16,
    bits: u16,
}

const BOOL: Type = Type::scalar(1);
const WORD: Type = Type::scalar(32);
const DOUBLE_WORD: Type = Type::scalar(64);

struct Generator<'b> {
    bytes: &'b [u8],
    lanes: u16,
    lines: Vec<String>,
    scope: Vec<VirtualRegister>,
    registers: u32,
    blocks: u32,
    block: u32,
    nesting: u32,
    buffer: Option<memory::Buffer>,
}

impl<'b> Choices<'b> for Generator<'b> {
    fn bytes(&mut self) -> &mut &'b [u8] {
        &mut self.bytes
    }
}

/// A MIR file of one function, for waves of `lanes` lanes.
pub fn program(bytes: &[u8], lanes: u16) -> String {
    let lines = vec!["  bb.0:".to_owned()];
    let mut generator = Generator {
        bytes,
        lanes,
        lines,
        scope: Vec::new(),
        registers: 0,
        blocks: 1,
        block: 0,
        nesting: 0,
        buffer: None,
    };
    generator.arguments();
    generator.statements(MAX_STATEMENTS);
    generator.results();
    format!("---\nname: generated\ntracksRegLiveness: true\nbody: |\n{}\n...\n", generator.lines.join("\n"))
}

impl Type {
    const fn scalar(bits: u16) -> Self {
        Self { elements: 1, bits }
    }

    fn width(self) -> u16 {
        self.elements * self.bits
    }

    fn with_bits(self, bits: u16) -> Self {
        Self { bits, ..self }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.elements {
            1 => write!(f, "s{}", self.bits),
            elements => write!(f, "<{elements} x s{}>", self.bits),
        }
    }
}

impl std::fmt::Display for VirtualRegister {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "%{}", self.register)
    }
}

impl Generator<'_> {
    fn line(&mut self, text: impl std::fmt::Display) {
        self.lines.push(format!("    {text}"));
    }

    fn fresh(&mut self, ty: Type, uniform: bool) -> VirtualRegister {
        self.registers += 1;
        VirtualRegister { register: self.registers - 1, ty, uniform, is_float: false }
    }

    /// Writes `opcode` on `operands`. The result is not yet in scope.
    fn define(&mut self, ty: Type, opcode: &str, operands: &[VirtualRegister]) -> VirtualRegister {
        let value = self.fresh(ty, operands.iter().all(|operand| operand.uniform));
        let list: Vec<_> = operands.iter().map(VirtualRegister::to_string).collect();
        self.line(format!("{value}:_({ty}) = {opcode} {}", list.join(", ")).trim_end());
        value
    }

    fn arguments(&mut self) {
        self.line("liveins: $vgpr0, $vgpr1, $vgpr2, $sgpr16, $sgpr17, $sgpr18_sgpr19");
        for register in ["$vgpr0", "$vgpr1", "$vgpr2", "$sgpr16", "$sgpr17"] {
            let argument = self.define(WORD, &format!("COPY {register}"), &[]);
            self.scope.push(VirtualRegister { uniform: register.starts_with("$s"), ..argument });
        }
        if self.one_in(3) {
            self.buffer = Some(self.open_buffer("$sgpr18_sgpr19"));
        }
    }

    fn statements(&mut self, most: usize) {
        for _ in 0..self.below(most + 1) {
            match self.below(16) {
                12 | 13 if self.nesting < MAX_NESTING => self.conditional(),
                14 if self.nesting < MAX_NESTING => self.repetition(),
                11 | 15 if self.buffer.is_some() => self.access(),
                _ => {
                    let value = self.computation();
                    self.scope.push(value);
                }
            }
        }
    }

    /// Returns the newest values, since they depend on most of the others.
    fn results(&mut self) {
        let mut words = Vec::new();
        for value in self.scope.clone().into_iter().rev() {
            if words.len() < RESULTS {
                let value = self.settled(value);
                let whole = self.convert(value, Type::scalar(value.ty.width().next_multiple_of(32)));
                words.extend(self.unmerge(whole, WORD));
            }
        }
        for (index, word) in words.iter().enumerate() {
            self.line(format!("$vgpr{index} = COPY {word}"));
        }
        let returned: Vec<_> = (0..words.len()).map(|index| format!("implicit $vgpr{index}")).collect();
        self.line(format!("SI_RETURN {}", returned.join(", ")));
    }
}
