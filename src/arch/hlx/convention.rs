//! The registers by name, and the calling convention.

use super::BLOCK;
use super::isa::{File, Form, Kind};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrType, Leaf};
use crate::llvm::translate::{Abi, ArgumentLocation, Header, Parameter};
use crate::machine::{Body, Instr, Operand};
use crate::select::target::Source;

/// L0 to L11 and r0 to r5 pass arguments.
pub const VECTOR_ARGUMENTS: u8 = 12;
const SCALAR_ARGUMENTS: u8 = 6;
pub const STACK_ALIGN: u64 = 8;
pub const PRESERVED_SCALARS: std::ops::Range<u8> = 16..28;

/// A register, or a pair by its even register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Physical {
    pub file: File,
    pub number: u8,
    pub is_pair: bool,
}

const PREFIXES: [(&str, File, bool); 5] = [
    ("$ll", File::Vector, true),
    ("$l", File::Vector, false),
    ("$d", File::Scalar, true),
    ("$r", File::Scalar, false),
    ("$p", File::Predicate, false),
];

impl Physical {
    /// The register that MIR calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        PREFIXES.into_iter().find_map(|(prefix, file, is_pair)| {
            let number = name.strip_prefix(prefix)?.parse::<u8>().ok()?.checked_mul(1 + u8::from(is_pair))?;
            (number < file.count()).then_some(Self { file, number, is_pair })
        })
    }

    pub fn name(self) -> String {
        let prefix =
            PREFIXES.iter().find(|(_, file, is_pair)| (*file, *is_pair) == (self.file, self.is_pair));
        format!("{}{}", prefix.map_or("", |prefix| prefix.0), self.number >> u8::from(self.is_pair))
    }

    /// The single registers in it, lowest first.
    pub fn singles(self) -> impl Iterator<Item = Self> {
        (self.number..=self.number + u8::from(self.is_pair)).map(move |number| Self {
            number,
            is_pair: false,
            ..self
        })
    }
}

pub struct Convention;

/// The first register of the kind that holds a value of type `ty`.
fn first_register(ty: &IrType) -> Result<Physical> {
    let (file, is_pair) = match *ty {
        IrType::Leaf(Leaf::Pointer(_)) => (File::Scalar, false),
        IrType::Leaf(Leaf::Integer(bits @ ..=64) | Leaf::Float(bits @ (32 | 64))) => {
            (File::Scalar, bits > 32)
        }
        IrType::Vector(_, Leaf::Integer(1)) => {
            return Err(Error::unsupported(
                "cannot pass a mask to or from a function: no source says how HLX does",
            )
            .help("pass a vector of i16, and compare it with zero"));
        }
        IrType::Vector(count, Leaf::Integer(bits))
            if [8, 16].contains(&(count * u64::from(bits) / u64::from(BLOCK))) =>
        {
            (File::Vector, ty.size() > BLOCK.into())
        }
        _ => {
            return Err(Error::unsupported("cannot pass this type to or from a function")
                .help("pass numbers, pointers, and integer vectors of 2048 or 4096 bytes"));
        }
    };
    Ok(Physical { file, number: 0, is_pair })
}

/// The registers and the stack of one kind of argument.
#[derive(Default)]
struct Supply {
    next: u8,
    /// An odd register was passed over for a pair.
    has_gap: bool,
    stack: u64,
}

impl Abi for Convention {
    fn word(&self) -> u32 {
        32
    }

    fn vector_bytes(&self) -> u64 {
        BLOCK.into()
    }

    fn arguments(&self, parameters: &[Parameter<'_>]) -> Result<Vec<ArgumentLocation>> {
        let (mut vectors, mut scalars, mut homes) = (Supply::default(), Supply::default(), Vec::new());
        for parameter in parameters {
            if let Some(copied) = parameter.by_value.as_ref().map(|ty| ty.with_pointers_of(32)) {
                if parameter.align().unwrap_or(copied.align()) > STACK_ALIGN {
                    return Err(Error::unsupported(format!(
                        "cannot pass `{}` by value: the scalar stack is aligned to only {STACK_ALIGN} bytes",
                        parameter.name
                    ))
                    .help("pass a pointer"));
                }
                let offset = scalars.stack.next_multiple_of(STACK_ALIGN);
                scalars.stack = offset + copied.size().max(1).next_multiple_of(STACK_ALIGN);
                homes.push(ArgumentLocation::Stack { offset, align: STACK_ALIGN });
                continue;
            }
            let kind = first_register(&parameter.ty)?;
            let (is_vector, count) = (kind.file == File::Vector, 1 + u8::from(kind.is_pair));
            let (supply, registers, unit) = if is_vector {
                (&mut vectors, VECTOR_ARGUMENTS, BLOCK.into())
            } else {
                (&mut scalars, SCALAR_ARGUMENTS, 4)
            };
            if is_vector && !kind.is_pair && supply.has_gap {
                return Err(Error::unsupported(format!(
                    "cannot pass `{}`: no source says whether it takes the register that an earlier pair passed over",
                    parameter.name
                ))
                .help("put the pairs first"));
            }
            let number = supply.next.next_multiple_of(count);
            supply.has_gap |= number != supply.next;
            supply.next = (number + count).min(registers);
            homes.push(if number < registers {
                ArgumentLocation::Register(Physical { number, ..kind }.name())
            } else {
                let size = unit * u64::from(count);
                let align = if is_vector { unit } else { size };
                supply.stack = supply.stack.next_multiple_of(align) + size;
                ArgumentLocation::Stack { offset: supply.stack - size, align }
            });
        }
        Ok(homes)
    }

    fn reorders(&self, ty: &IrType) -> bool {
        first_register(ty).is_ok_and(|register| register.file == File::Vector && register.is_pair)
    }

    fn call_instruction(&self, is_direct: bool) -> &'static str {
        if is_direct { "J2_call" } else { "J2_callr" }
    }

    fn result(&self, ty: &IrType) -> Result<String> {
        first_register(ty).map(Physical::name)
    }

    fn check_declaration(&self, line: &str) -> Result<()> {
        super::declaration::check_line(line)
    }

    fn return_instruction(&self) -> &'static str {
        "PS_jmpret $r31, implicit-def dead $pc"
    }
}

pub fn is_call(instr: &Instr<'_>) -> bool {
    matches!(instr.opcode, "J2_call" | "J2_callr")
}

/// The copies that read the function's own arguments and write its own result, and not those of its calls.
pub fn signature_copies<'b, 'a>(body: &'b Body<'a>) -> Vec<&'b Instr<'a>> {
    let is_copy = |instr: &Instr<'_>, side: &[Operand<'_>]| {
        instr.opcode == "COPY" && side.iter().any(Operand::is_physical)
    };
    let mut copies = Vec::new();
    for block in &body.blocks {
        let [before, after] = [block.instrs.split(is_call).next(), block.instrs.rsplit(is_call).next()];
        copies.extend(before.into_iter().flatten().filter(|instr| is_copy(instr, instr.uses())));
        copies.extend(after.into_iter().flatten().filter(|instr| is_copy(instr, instr.defs())));
    }
    copies
}

/// The registers of the arguments and of the result of a function of the run-time library, which takes only scalars,
/// and all of one size.
pub fn library_registers(form: &Form<'_>) -> (Vec<Physical>, Physical) {
    let nth = |(position, &field): (u8, &usize)| {
        let is_pair = matches!(form.fields[field].kind, Kind::Register { is_pair: true, .. });
        Physical { file: File::Scalar, number: position << u8::from(is_pair), is_pair }
    };
    ((0..).zip(&form.inputs).map(nth).collect(), nth((0, &form.result.unwrap_or(0))))
}

/// The registers that a call may overwrite. `has_vectors` says whether it passes or returns any.
pub fn clobbered(has_vectors: bool) -> impl Iterator<Item = Physical> {
    let vectors = if has_vectors { VECTOR_ARGUMENTS } else { File::Vector.count() };
    [
        (File::Vector, vectors),
        (File::Scalar, PRESERVED_SCALARS.start),
        (File::Predicate, File::Predicate.count()),
    ]
    .into_iter()
    .flat_map(|(file, count)| (0..count).map(move |number| Physical { file, number, is_pair: false }))
}

/// The registers that the function must leave as it found them.
pub fn preserved(source: Source<'_, '_>) -> Vec<Physical> {
    let says = |mark: &str| source.ir.is_some_and(|ir| ir.has_keyword(mark) || ir.attribute(mark).is_some());
    let header = source.ir.and_then(|ir| Header::parse(ir.header, source.module).ok());
    let types =
        header.iter().flat_map(|header| header.parameters.iter().map(|it| &it.ty).chain(&header.result));
    let named = |operands: &[Operand<'_>]| Physical::named(operands.first()?.physical()?);
    let copies = signature_copies(source.body);
    let results: Vec<Physical> = copies.iter().filter_map(|copy| named(copy.defs())).collect();
    let arguments = copies.iter().filter_map(|copy| named(copy.uses()));
    let passed =
        types.filter_map(|ty| first_register(ty).ok()).chain(arguments).chain(results.iter().copied());

    let has_vectors = { passed }.any(|register| register.file == File::Vector);
    let first = match () {
        () if says("hexagon_preserve_hlx") || says("hexagon_preserve_hlxcc") => 0,
        () if has_vectors || says("hexagon_hlxcc") => VECTOR_ARGUMENTS,
        () => File::Vector.count(),
    };
    let vectors = (first..File::Vector.count()).map(|number| (File::Vector, number));
    let all = vectors.chain(PRESERVED_SCALARS.map(|number| (File::Scalar, number)));
    let is_result =
        |register: &Physical| results.iter().any(|result| result.singles().any(|half| half == *register));
    all.map(|(file, number)| Physical { file, number, is_pair: false })
        .filter(|register| !is_result(register))
        .collect()
}
