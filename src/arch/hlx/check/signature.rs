//! An HLX function's arguments and result, and where each is passed.

use crate::arch::hlx::convention::signature_copies;
use crate::arch::hlx::isa::File;
use crate::arch::hlx::launch::{register_address, stack_pointer};
use crate::arch::hlx::{BLOCK, Convention, LANES, Physical};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrType, Leaf};
use crate::llvm::translate::{Abi, ArgumentLocation, Header};
use crate::machine::integer_bits;
use crate::machine::text::unquote_name;
use crate::rules::term::{Width, mask, sign_extend};
use crate::verify::check::LoadedFunction;
use crate::verify::execute::Place;

/// An argument or the result.
#[derive(Debug)]
pub struct Argument {
    pub name: String,
    pub ty: IrType,
    pub(super) home: ArgumentLocation,
    attributes: Vec<String>,
}

#[derive(Debug)]
pub struct Signature {
    pub arguments: Vec<Argument>,
    pub result: Option<Argument>,
}

impl Argument {
    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|own| own == attribute)
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.ty, IrType::Leaf(Leaf::Pointer(_)))
    }

    /// The number of elements, and the bits in each.
    pub fn shape(&self) -> (usize, Width) {
        match self.ty.with_pointers_of(32) {
            IrType::Vector(count, element) => (count as usize, element.bits() as Width),
            IrType::Leaf(leaf) => (1, leaf.bits() as Width),
            _ => (0, 0),
        }
    }

    /// The bytes that pass a value, given each element. Above a narrow scalar is garbage, unless it is extended.
    pub fn bytes(&self, mut element: impl FnMut() -> u128) -> Vec<u8> {
        let (count, bits) = self.shape();
        let length = usize::from(if count == 1 { bits.next_multiple_of(32) } else { bits } / 8);
        let extend = |value: u128| match () {
            () if self.has("signext") => sign_extend(value, bits) as u128,
            () if self.has("zeroext") => value & mask(bits),
            () => value & mask(bits) | 0xa5a5_a5a5_a5a5_a5a5u128.unbounded_shl(bits.into()),
        };
        (0..count).flat_map(|_| extend(element()).to_le_bytes().into_iter().take(length)).collect()
    }

    /// A number in decimal or after `0x`, which a vector has in every element.
    pub fn parse(&self, text: &str) -> Result<Vec<u8>> {
        let bits = self.shape().1;
        let number = match (text.strip_prefix("0x"), &self.ty) {
            (Some(hex), _) => u128::from_str_radix(hex, 16).ok(),
            (_, IrType::Leaf(Leaf::Float(32))) => {
                text.parse::<f32>().ok().map(|number| number.to_bits().into())
            }
            (_, IrType::Leaf(Leaf::Float(_))) => {
                text.parse::<f64>().ok().map(|number| number.to_bits().into())
            }
            _ => integer_bits(text),
        };
        let number = number
            .filter(|&number| number <= mask(bits) || sign_extend(number, bits) == number as i128)
            .ok_or_else(|| {
                Error::invalid(format!("`{text}` is not a value for `{}`", self.name))
                    .help(format!("give a number of {bits} bits, in decimal or after 0x"))
            })?;
        Ok(self.bytes(|| number))
    }

    /// How many bytes of a result the convention defines.
    pub(super) fn length(&self) -> usize {
        let ((count, bits), is_extended) = (self.shape(), self.has("signext") || self.has("zeroext"));
        count * usize::from(bits.next_multiple_of(if is_extended { 32 } else { 8 }) / 8)
    }

    pub(super) fn register(&self) -> Option<Physical> {
        if let ArgumentLocation::Register(name) = &self.home { Physical::named(name) } else { None }
    }

    /// Where the interpreter finds it, and for one on the stack the simulator too.
    pub(super) fn place(&self) -> Place {
        Place::global(match self.home {
            ArgumentLocation::Stack { offset, align } => {
                u64::from(stack_pointer(if align >= BLOCK.into() { File::Vector } else { File::Scalar }))
                    + offset
            }
            ArgumentLocation::Register(_) => self.register().map_or(0, register_address).into(),
        })
    }
}

impl Signature {
    /// Without IR, the registers that the function reads and writes stand for their values.
    pub fn of(function: &LoadedFunction<'_>) -> Result<Self> {
        let source = function.source();
        let header = source.ir.and_then(|ir| Header::parse(ir.header, source.module).ok());
        let Some(header) = header.filter(|header| !header.parameters.is_empty() || header.result.is_some())
        else {
            return Ok(Self::of_registers(function));
        };
        let passed = |name: &str, ty: &IrType, home: ArgumentLocation, attributes: &[&str]| Argument {
            name: unquote_name(name),
            ty: ty.clone(),
            home,
            attributes: attributes.iter().map(|&word| word.to_owned()).collect(),
        };
        let homes = header.parameters.iter().zip(Convention.arguments(&header.parameters)?);
        let result = header.result.as_ref().map(|ty| {
            Ok(passed("result", ty, ArgumentLocation::Register(Convention.result(ty)?), &header.keywords))
        });
        Ok(Self {
            arguments: homes.map(|(it, home)| passed(&it.name, &it.ty, home, &it.attributes)).collect(),
            result: result.transpose()?,
        })
    }

    fn of_registers(function: &LoadedFunction<'_>) -> Self {
        let (body, mut signature) = (function.source().body, Self { arguments: Vec::new(), result: None });
        for copy in signature_copies(body) {
            let ([to], [from]) = (copy.defs(), copy.uses()) else { continue };
            let Some(register) = [to, from].into_iter().find_map(|end| Physical::named(end.physical()?))
            else {
                continue;
            };
            let ty = body.type_of(to).or(body.type_of(from));
            let bits = if register.file == File::Vector { 16 } else { 32 } << u8::from(register.is_pair);
            let ty = match register.file {
                File::Vector => IrType::Vector(LANES as u64, Leaf::Integer(bits)),
                _ => IrType::Leaf(
                    ty.and_then(|ty| ty.address_space()).map_or(Leaf::Integer(bits), Leaf::Pointer),
                ),
            };
            let passed = Argument {
                name: register.name()[1..].to_owned(),
                ty,
                home: ArgumentLocation::Register(register.name()),
                attributes: Vec::new(),
            };
            if to.register().is_none() {
                signature.result = Some(Argument { name: "result".into(), ..passed });
            } else if signature.arguments.iter().all(|known| known.name != passed.name) {
                signature.arguments.push(passed);
            }
        }
        signature
    }
}
