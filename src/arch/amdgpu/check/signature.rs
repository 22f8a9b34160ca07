//! A function's arguments and result as its IR declares them, and where each number in them is passed.

use super::Launcher;
use crate::arch::amdgpu::assembly::KernelArgument;
use crate::arch::amdgpu::launch::{ArgumentHome, Assigner, GLOBAL, KERNARG_SEGMENT, LOCAL, Launch};
use crate::llvm::mir::{IrType, Leaf};
use crate::machine::text::{find_outside, split_outside, unquote_name};
use crate::machine::{Body, Instr, integer_bits};
use crate::rules::term::{Width, mask, sign_extend};
use crate::verify::execute::{Memory, Place, Region, RegisterWord, Registers};

/// The work items that get arguments on their stacks: a whole wave. Any others find noise there.
const STACKS: u32 = 64;

#[derive(Debug, Default)]
pub struct Signature {
    pub arguments: Vec<Argument>,
    pub result: Option<Argument>,
}

#[derive(Debug)]
pub struct Argument {
    pub name: String,
    /// Each number or pointer in it, and where its words are, lowest first.
    pub leaves: Vec<(Leaf, Vec<ArgumentHome>)>,
    /// All lanes get one value.
    pub is_uniform: bool,
    /// Whether a kernel compares it with `null`.
    pub is_optional: bool,
    attributes: String,
}

impl Signature {
    /// Without IR that can be read, each register that the function reads is an argument.
    pub fn of(launcher: &Launcher<'_>) -> Self {
        Self::declared(launcher).unwrap_or_else(|| Self::of_registers(launcher))
    }

    fn declared(launcher: &Launcher<'_>) -> Option<Self> {
        let source = launcher.source();
        let header = &without_quads(source.ir?.header);
        let (front, back) = header.split_at(find_outside(header, |_, byte| byte == b'@')?);
        let list = &back[find_outside(back, |_, byte| byte == b'(')? + 1..];
        let list = &list[..find_outside(list, |_, byte| byte == b')')?];
        let starts = front.match_indices(' ').map(|(at, _)| &front[at..]);
        let result = starts
            .filter_map(|mut rest| IrType::parse(&mut rest, source.module).filter(|_| rest.trim().is_empty()))
            .next();

        let mut assigner = Assigner::new(source, &launcher.convention);
        let result = result.and_then(|ty| assigner.result(&ty));
        let compared = compared_with_null(source.body);
        let mut arguments: Vec<_> = Vec::new();
        if assigner.returns_through_pointer {
            let leaves =
                assigner.argument(&IrType::Leaf(Leaf::Pointer(crate::arch::amdgpu::launch::PRIVATE)), false);
            arguments.push(Argument::new("return", leaves, false, ""));
        }
        for (position, mut text) in split_outside(list, b',').enumerate() {
            let ty = IrType::parse(&mut text, source.module)?;
            let name = split_outside(text, b' ').last().and_then(|word| word.strip_prefix('%'));
            let is_kernel = launcher.convention.is_kernel;
            let is_uniform = is_kernel || split_outside(text, b' ').any(|word| word == "inreg");
            // The value of a `byref` or `byval` argument is the memory that it points to.
            let leaves =
                if let Some((_, mut inside)) = text.split_once(if is_kernel { "byref(" } else { "byval(" }) {
                    let align = split_outside(text, b' ').skip_while(|&word| word != "align").nth(1);
                    let align = align.and_then(|bytes| bytes.parse().ok());
                    assigner.in_memory(&IrType::parse(&mut inside, source.module)?, align)
                } else {
                    assigner.argument(&ty, is_uniform)
                };
            let argument =
                Argument::new(&name.map_or(position.to_string(), unquote_name), leaves, is_uniform, text);
            let is_compared = |home: &ArgumentHome| matches!(home, ArgumentHome::Kernarg(address, _) if compared.contains(address));
            let is_optional = argument.leaves.iter().flat_map(|leaf| &leaf.1).any(is_compared);
            arguments.push(Argument { is_optional, ..argument });
        }
        Some(Self { arguments, result: result.map(|leaves| Argument::new("result", leaves, false, "")) })
    }

    /// From a kernel's metadata, with the bytes that its explicit arguments take. The metadata has no types, so an
    /// argument is a float, or a vector, if the user's value for it is written as one.
    pub fn of_kernel(arguments: &[KernelArgument<'_>], given: &[(String, String)]) -> (Self, u64) {
        let explicit = arguments.iter().filter(|argument| !argument.kind.starts_with("hidden_"));
        let declare = |(position, argument): (usize, &KernelArgument<'_>)| {
            let name = argument.name.map_or(position.to_string(), str::to_owned);
            let text = given.iter().rfind(|given| given.0 == name).map_or("", |given| &given.1);
            let fields: Vec<&str> = text.trim_matches(['(', ')']).split(',').collect();
            let bytes = (argument.size / fields.len() as u64).clamp(1, 16);
            let leaf = |(field, index): (&str, u64)| {
                let leaf = match argument.kind {
                    "global_buffer" => Leaf::Pointer(GLOBAL),
                    "dynamic_shared_pointer" => Leaf::Pointer(LOCAL),
                    _ => leaf_like(field, 8 * bytes as u32),
                };
                (
                    leaf,
                    vec![ArgumentHome::Kernarg(
                        KERNARG_SEGMENT + argument.offset % (1 << 32) + index * bytes,
                        0,
                    )],
                )
            };
            Argument::new(&name, fields.into_iter().zip(0..).map(leaf).collect(), true, "")
        };
        let end =
            explicit.clone().map(|argument| argument.offset.saturating_add(argument.size) % (1 << 32)).max();
        (Self { arguments: explicit.enumerate().map(declare).collect(), result: None }, end.unwrap_or(0))
    }

    /// The arguments are the registers that the user gives values for, such as `vgpr0_vgpr1`. The result is in `vgpr0`.
    pub fn of_given(given: &[(String, String)]) -> Self {
        let in_registers = |name: &str, text: &str| {
            let homes: Vec<_> = Registers::parts(name)
                .take(4)
                .map(|part| ArgumentHome::Register(part.to_owned(), 0))
                .collect();
            Argument::new(
                name,
                vec![(leaf_like(text, 32 * homes.len() as u32), homes)],
                name.starts_with('s'),
                "",
            )
        };
        let is_register = |name: &str| Registers::parts(name).all(|part| part.get(1..4) == Some("gpr"));
        let arguments =
            given.iter().filter(|given| is_register(&given.0)).map(|(name, text)| in_registers(name, text));
        Self { arguments: arguments.collect(), result: Some(in_registers("vgpr0", "")) }
    }

    fn of_registers(launcher: &Launcher<'_>) -> Self {
        let body = launcher.source().body;
        let copies = body.instrs().filter(|instr| instr.opcode == "COPY");
        let mut arguments: Vec<Argument> = Vec::new();
        for copy in copies {
            let Some(from) = copy.uses().first().and_then(|from| from.physical()) else {
                continue;
            };
            let homes: Vec<_> =
                Registers::parts(from).map(|name| ArgumentHome::Register(name.to_owned(), 0)).collect();
            let ty = copy.defs().first().and_then(|def| body.type_of(def));
            let leaf = ty
                .and_then(|ty| ty.address_space())
                .map_or(Leaf::Integer(32 * homes.len().min(4) as u32), Leaf::Pointer);
            let name = from.trim_start_matches('$');
            if arguments.iter().all(|known| known.name != name) && !launcher.convention.is_preloaded(from) {
                arguments.push(Argument::new(name, vec![(leaf, homes)], name.starts_with('s'), ""));
            }
        }
        Self { arguments, result: None }
    }
}

/// The address of each pointer among a kernel's arguments that `body` compares with `null`.
fn compared_with_null(body: &Body<'_>) -> Vec<u64> {
    let definitions = body.definitions();
    let operand_of =
        |instr: &Instr<'_>, index: usize| definitions[instr.uses().get(index)?.register()? as usize];
    let constant =
        |instr: &Instr<'_>| instr.uses().first().filter(|_| instr.opcode == "G_CONSTANT")?.integer_bits();
    let address = |comparison: &Instr<'_>| {
        let load = operand_of(comparison, 1).filter(|load| load.opcode == "G_LOAD")?;
        body.type_of(load.defs().first()?)?.address_space()?;
        let (base, offset) = match operand_of(load, 0)? {
            sum if sum.opcode == "G_PTR_ADD" => (operand_of(sum, 0)?, constant(operand_of(sum, 1)?)?),
            base => (base, 0),
        };
        (base.name() == "llvm.amdgcn.kernarg.segment.ptr" && constant(operand_of(comparison, 2)?)? == 0)
            .then_some(KERNARG_SEGMENT.wrapping_add(offset as u64))
    };
    body.instrs().filter(|instr| instr.opcode == "G_ICMP").filter_map(address).collect()
}

/// A pointer, a float or an integer of `bits`, by how the user's `text` is written.
fn leaf_like(text: &str, bits: u32) -> Leaf {
    match bits {
        64 if text.starts_with('@') => Leaf::Pointer(GLOBAL),
        16 | 32 | 64 if text.contains('.') || ["inf", "nan"].iter().any(|word| text.ends_with(word)) => {
            Leaf::Float(bits)
        }
        _ => Leaf::Integer(bits),
    }
}

/// Replaces each `fp128` by `<1 x i128>`, which has the same bits and, unlike `i128`, the same alignment.
fn without_quads(header: &str) -> String {
    let words = header.split_inclusive([' ', '(', ')', '[', ']', '{', '}', '>', ',']);
    let replaced = |word: &str| match word.strip_prefix("fp128") {
        Some(rest) if rest.len() == 1 => format!("<1 x i128>{rest}"),
        _ => word.to_owned(),
    };
    words.map(replaced).collect()
}

impl Argument {
    fn new(name: &str, leaves: Vec<(Leaf, Vec<ArgumentHome>)>, is_uniform: bool, attributes: &str) -> Self {
        Self {
            name: name.to_owned(),
            leaves,
            is_uniform,
            is_optional: false,
            attributes: attributes.to_owned(),
        }
    }

    pub fn has(&self, attribute: &str) -> bool {
        split_outside(&self.attributes, b' ').any(|word| word == attribute)
    }

    /// The first value and the number of values that a `range` attribute allows.
    pub fn range(&self) -> Option<(u128, u128)> {
        let (start, end) = self.attributes.split_once("range(")?.1.split_once(')')?.0.split_once(',')?;
        Some((integer_bits(start)?, integer_bits(end)?.wrapping_sub(integer_bits(start)?)))
    }

    /// Passes `values`: for each lane, one for each leaf. The bits above a narrow value keep their garbage.
    pub fn pass(&self, values: &[Vec<u128>], launch: &mut Launch, memory: &mut Memory) {
        let (is_signed, is_extended) = (self.has("signext"), self.has("signext") || self.has("zeroext"));
        for (index, (leaf, homes)) in self.leaves.iter().enumerate() {
            let width = leaf.bits() as Width;
            let passed = |lane: usize| {
                let bits = values[lane][index] & mask(width);
                if is_signed { sign_extend(bits, width) as u128 } else { bits }
            };
            let filled = mask(if is_extended { 128 } else { width });
            for (home, at) in homes.iter().zip((0..128).step_by(32)) {
                match home {
                    ArgumentHome::Register(name, shift) => {
                        let field = ((filled >> at) as u32) << shift;
                        let word = |lane| {
                            launch.arguments.get(name, lane) & !field
                                | ((passed(lane) >> at) as u32) << shift & field
                        };
                        let words: Vec<u32> =
                            (0..if self.is_uniform { 1 } else { values.len() }).map(word).collect();
                        launch.arguments.set(name, words);
                    }
                    &ArgumentHome::Kernarg(address, shift) => {
                        let place = Place::global(address);
                        let bits = passed(0) << shift | memory.load(place, 1) & ((1 << shift) - 1);
                        let length = (shift + leaf.bits()).div_ceil(8).min(16);
                        memory.preset(place, &bits.to_le_bytes()[..length as usize]);
                    }
                    &ArgumentHome::Stack(address) => {
                        let length = if is_extended { 4 } else { (width - at).div_ceil(8).min(4) };
                        for item in 0..STACKS {
                            let lane = if self.is_uniform { 0 } else { item as usize % values.len() };
                            let bytes = (passed(lane) >> at).to_le_bytes();
                            memory.preset(
                                Place { region: Region::Item(item), address },
                                &bytes[..length.into()],
                            );
                        }
                    }
                }
            }
        }
    }

    /// Each leaf of a result in `lane`, with its open bits.
    pub fn returned(&self, registers: &Registers, lane: usize) -> Vec<(u128, u128)> {
        let read = |(leaf, homes): &(Leaf, Vec<ArgumentHome>)| {
            let (bits, unknown) = homes.iter().rev().fold((0, 0), |(bits, unknown), home| {
                let ArgumentHome::Register(name, shift) = home else { return (bits, unknown) };
                let word = registers.word(name, lane).unwrap_or(RegisterWord { bits: 0, unknown: u32::MAX });
                (
                    bits << 32 | u128::from(word.bits >> shift),
                    unknown << 32 | u128::from(word.unknown >> shift),
                )
            });
            (bits & mask(leaf.bits() as Width), unknown & mask(leaf.bits() as Width))
        };
        self.leaves.iter().map(read).collect()
    }
}
