//! Translates one function: receives its arguments, returns its result, and writes its MIR document.

use rustc_hash::FxHashMap;

use super::control::PendingPhi;
use super::cursor::Cursor;
use super::definitions::Definition;
use super::inlining::{InlinedCall, InlinedFunctions};
use super::locals::Locals;
use super::values::{Register, TypedRegister};
use super::{Abi, ArgumentLocation, Header, Parameter, Statement, Translation};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrModule, IrType, Leaf};

/// A block of the output, as lines of MIR.
#[derive(Default)]
pub struct MirBlock {
    pub phis: Vec<Statement>,
    pub lines: Vec<Statement>,
    pub successors: Vec<usize>,
    /// The first MIR block of the IR block that this belongs to. A `switch` or a `memcpy` makes several of
    /// one.
    pub label: usize,
}

/// The names of one function of the IR: the one that is being translated, or one that is being inlined into it.
pub struct Scope<'f> {
    pub header: Header<'f>,
    /// The MIR block of its first block.
    pub entry: usize,
    pub labels: FxHashMap<String, usize>,
    /// By the name of a value: the text after its `=`.
    pub definitions: FxHashMap<&'f str, &'f str>,
    /// By the name of a value: its register, from its definition or from a use before that.
    pub registers: FxHashMap<String, Register>,
    /// By the name of an `alloca`: its stack object, or else its place among the [`Locals`].
    pub objects: FxHashMap<&'f str, usize>,
    pub locals: FxHashMap<&'f str, usize>,
    pub call: Option<InlinedCall>,
    /// By the name of an inlined parameter: the underlying object of its argument.
    pub origins: FxHashMap<String, String>,
}

/// The MIR of one function so far.
pub struct FunctionTranslator<'f> {
    pub module: &'f IrModule<'f>,
    pub abi: &'f dyn Abi,
    pub inlined: &'f InlinedFunctions<'f>,
    pub scope: Scope<'f>,
    /// Block 0 holds the arguments and the constants. The IR's blocks follow, and then any that are added.
    pub blocks: Vec<MirBlock>,
    /// The block that is being written.
    pub block: usize,
    /// The line of the IR that is being translated.
    pub line: u32,
    pub register_count: u32,
    /// By type and instruction: the register of each constant in block 0.
    pub constants: FxHashMap<String, Register>,
    pub phis: Vec<PendingPhi>,
    pub locals: Locals,
    /// The alignments that the current block of the IR has assumed of pointers.
    pub assumed: FxHashMap<Register, u64>,
    /// The fields of each stack object.
    pub stack: Vec<String>,
    fixed_stack: Vec<String>,
    live_ins: Vec<String>,
}

impl<'f> Scope<'f> {
    pub fn new(header: Header<'f>) -> Self {
        let (labels, definitions, registers, objects, locals, origins) = Default::default();
        Self { header, entry: 0, labels, definitions, registers, objects, locals, call: None, origins }
    }
}

pub fn translate<'f>(
    definition: &'f Definition,
    inlined: &'f InlinedFunctions<'f>,
    module: &'f IrModule<'f>,
    abi: &'f dyn Abi,
    out: &mut Translation,
) -> Result<()> {
    let mut function = FunctionTranslator {
        module,
        abi,
        inlined,
        scope: Scope::new(Header::parse(&definition.header, module)?),
        blocks: vec![MirBlock::default()],
        block: 0,
        line: definition.line,
        register_count: 0,
        constants: FxHashMap::default(),
        phis: Vec::new(),
        locals: Locals::default(),
        assumed: FxHashMap::default(),
        stack: Vec::new(),
        fixed_stack: Vec::new(),
        live_ins: Vec::new(),
    };
    function.arguments(&Header::parse(&definition.header, module)?.parameters)?;
    function.blocks(&definition.body)?;
    function.block = 0;
    function.jump(1);
    function.write_phis()?;
    function.join_blocks();
    function.write(definition.line, out);
    Ok(())
}

impl FunctionTranslator<'_> {
    /// Appends a line of MIR to the current block.
    pub fn emit(&mut self, text: String) {
        self.blocks[self.block].lines.push((self.line, text));
    }

    /// Returns the type in which a value of type `ty` is passed: an integer is widened to whole words.
    pub fn passed_type(&self, ty: &IrType) -> IrType {
        match *ty {
            IrType::Leaf(Leaf::Integer(bits)) => {
                IrType::Leaf(Leaf::Integer(bits.next_multiple_of(self.abi.word())))
            }
            _ => ty.clone(),
        }
    }

    /// Returns `value` in the type in which it is passed. With no `extension` the new bits are unspecified.
    pub fn widened(&mut self, value: &TypedRegister, extension: Option<&str>) -> Result<TypedRegister> {
        match self.passed_type(&value.ty) {
            same if same == value.ty => Ok(value.clone()),
            passed => self.compute(&passed, format!("G_{} {value}", extension.unwrap_or("ANYEXT"))),
        }
    }

    /// Copies or loads each argument from where the caller put it.
    fn arguments(&mut self, parameters: &[Parameter<'_>]) -> Result<()> {
        for (parameter, home) in parameters.iter().zip(self.abi.arguments(parameters)?) {
            let passed = self.passed_type(&parameter.ty);
            let mut value = match home {
                ArgumentLocation::Register(register) => {
                    let value = self.compute(&passed, format!("COPY {register}"))?;
                    self.live_ins.push(register);
                    value
                }
                ArgumentLocation::Stack { offset, align } => {
                    let (id, size) = (
                        self.fixed_stack.len(),
                        self.size_of(parameter.by_value.as_ref().unwrap_or(&passed)),
                    );
                    self.fixed_stack
                        .push(format!("id: {id}, offset: {offset}, size: {size}, alignment: {align}"));
                    let address = self.compute(
                        &IrType::Leaf(Leaf::Pointer(0)),
                        format!("G_FRAME_INDEX %fixed-stack.{id}"),
                    )?;
                    let operand =
                        format!("(load ({}) from %fixed-stack.{id}, align {align})", self.mir_type(&passed)?);
                    match parameter.by_value {
                        Some(_) => address,
                        None => self.compute(&passed, format!("G_LOAD {address} :: {operand}"))?,
                    }
                }
            };
            if let (IrType::Leaf(Leaf::Integer(bits)), true) = (&parameter.ty, passed != parameter.ty) {
                if let Some(kind) = extension(&parameter.attributes) {
                    value = self.compute(&passed, format!("G_ASSERT_{kind} {value}, {bits}"))?;
                }
                value = self.compute(&parameter.ty, format!("G_TRUNC {value}"))?;
            }
            self.scope.registers.insert(parameter.name.clone(), value.register);
        }
        Ok(())
    }

    pub fn ret(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let value = if cursor.eat("void") { None } else { Some(self.typed_value(cursor)?) };
        if value.as_ref().map(|value| &value.ty) != self.scope.header.result.as_ref() {
            return Err(Error::invalid("this returns another type than the function declares"));
        }
        if let Some(InlinedCall { continuation, result, .. }) = self.scope.call {
            result.zip(value).into_iter().for_each(|(local, value)| self.write_local(local, value));
            self.jump(continuation);
            return Ok(());
        }
        let mut text = self.abi.return_instruction().to_owned();
        if let Some(value) = value {
            let register = self.abi.result(&value.ty)?;
            let value = self.widened(&value, extension(&self.scope.header.keywords))?;
            self.emit(format!("{register} = COPY {value}"));
            text += &format!(", implicit {register}");
        }
        self.emit(text);
        Ok(())
    }

    /// Binds `name` to `value`. If an earlier use has already given the name a register, copies the value
    /// there.
    pub fn name(&mut self, name: &str, value: &TypedRegister) -> Result<()> {
        if let Some(&earlier) = self.scope.registers.get(name) {
            self.emit(format!("{earlier}:_({}) = COPY {value}", self.mir_type(&value.ty)?));
        } else {
            self.scope.registers.insert(name.to_owned(), value.register);
        }
        Ok(())
    }

    fn write(&self, line: u32, out: &mut Translation) {
        let name = serde_json::Value::from(self.scope.header.name.as_str());
        ["---", &format!("name: {name}"), "tracksRegLiveness: true"]
            .iter()
            .for_each(|text| out.push(line, text));
        for (key, objects) in [("fixedStack:", &self.fixed_stack), ("stack:", &self.stack)] {
            if !objects.is_empty() {
                out.push(line, key);
                objects.iter().for_each(|object| out.push(line, &format!("  - {{ {object} }}")));
            }
        }
        out.push(line, "body: |");
        for number in self.reachable_blocks() {
            let block = &self.blocks[number];
            let origin = block.lines.first().map_or(line, |first| first.0);
            let successors: Vec<String> =
                block.successors.iter().map(|next| format!(" %bb.{next}")).collect();
            out.push(origin, &format!("  bb.{number}:"));
            out.push(origin, &format!("    successors:{}", successors.join(",")));
            if number == 0 && !self.live_ins.is_empty() {
                out.push(origin, &format!("    liveins: {}", self.live_ins.join(", ")));
            }
            block
                .phis
                .iter()
                .chain(&block.lines)
                .for_each(|(origin, text)| out.push(*origin, &format!("    {text}")));
        }
        out.push(line, "...");
    }
}

/// Returns the extension that `signext` or `zeroext` among `attributes` asks for.
pub fn extension(attributes: &[&str]) -> Option<&'static str> {
    attributes.iter().find_map(|&attribute| match attribute {
        "signext" => Some("SEXT"),
        "zeroext" => Some("ZEXT"),
        _ => None,
    })
}
