//! LLVM IR types and constants, as bytes in memory.

use super::IrModule;
use crate::machine::text::{find_outside, quoted_bytes};
use crate::machine::{float_bits, integer_bits};

/// Nothing real nests deeper, and a type that contains itself must not overflow the stack.
const MAX_DEPTH: u32 = 32;
/// The largest type that is laid out, in bytes.
const MAX_SIZE: u64 = 1 << 24;

#[derive(Clone, Debug, PartialEq)]
pub enum IrType {
    Leaf(Leaf),
    Vector(u64, Leaf),
    Array(u64, Box<IrType>),
    Struct { fields: Vec<IrType>, is_packed: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf {
    Integer(u32),
    Float(u32),
    Bfloat,
    /// Into this address space.
    Pointer(u8),
}

impl Leaf {
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_) | Self::Bfloat)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Integer(bits) | Self::Float(bits) => bits,
            Self::Bfloat => 16,
            Self::Pointer(2 | 3 | 5 | 6) => 32,
            Self::Pointer(8) => 128,
            Self::Pointer(_) => 64,
        }
    }
}

/// Removes `token` and the blanks around it from the front of `text`, if it is there.
fn eat(text: &mut &str, token: &str) -> Option<()> {
    *text = text.trim_start().strip_prefix(token)?.trim_start();
    Some(())
}

fn word<'a>(text: &mut &'a str) -> &'a str {
    let rest = text.trim_start();
    let (word, rest) =
        rest.split_at(find_outside(rest, |_, byte| b" ,]>})".contains(&byte)).unwrap_or(rest.len()));
    *text = rest;
    word
}

/// Gives the address of a symbol such as `@table`.
pub type Linker<'l> = &'l dyn Fn(&str) -> Option<u64>;

/// Takes an integer, a symbol, or a cast or `getelementptr` of one from the front of `text`.
fn scalar(text: &mut &str, module: &IrModule<'_>, address: Linker<'_>, depth: u32) -> Option<u128> {
    let typed = |text: &mut &str| {
        let IrType::Leaf(leaf) = IrType::parse(text, module).filter(|_| depth < MAX_DEPTH)? else {
            return None;
        };
        Some((leaf, scalar(text, module, address, depth + 1)?))
    };
    let value = match word(text) {
        "null" => return Some(0),
        symbol if symbol.starts_with('@') => return address(symbol).map(u128::from),
        cast @ ("ptrtoint" | "inttoptr" | "addrspacecast") => {
            let (from, value) = eat(text, "(").and_then(|()| typed(text))?;
            let to = eat(text, "to").and_then(|()| IrType::parse(text, module))?;
            // A cast between pointers of two sizes needs an aperture.
            Some(value).filter(|_| cast != "addrspacecast" || to.size() * 8 == u64::from(from.bits()))?
        }
        "getelementptr" => {
            while ["inbounds", "nusw", "nuw"].iter().any(|flag| eat(text, flag).is_some()) {}
            let mut ty =
                IrType::Array(0, Box::new(eat(text, "(").and_then(|()| IrType::parse(text, module))?));
            let mut value = eat(text, ",").and_then(|()| typed(text))?.1;
            while eat(text, ",").is_some() {
                let index = typed(text)?.1;
                let (offset, member) = match ty {
                    IrType::Array(_, element) => (index.wrapping_mul(element.size().into()), *element),
                    _ => ty
                        .members()
                        .into_iter()
                        .nth(index as usize)
                        .map(|(at, member)| (at.into(), member))?,
                };
                (value, ty) = (value.wrapping_add(offset), member);
            }
            value
        }
        number => return integer_bits(number),
    };
    eat(text, ")").map(|()| value)
}

impl IrType {
    /// Takes a type from the front of `text`.
    pub fn parse(text: &mut &str, module: &IrModule<'_>) -> Option<Self> {
        Self::parse_at(text, module, 0)
    }

    fn parse_at(text: &mut &str, module: &IrModule<'_>, depth: u32) -> Option<Self> {
        let inner = |text: &mut &str| Self::parse_at(text, module, (depth < MAX_DEPTH).then_some(depth + 1)?);
        let is_packed = eat(text, "<{").is_some();
        let ty = if is_packed || eat(text, "{").is_some() {
            let mut fields = Vec::new();
            while eat(text, if is_packed { "}>" } else { "}" }).is_none() {
                fields.push(inner(text)?);
                eat(text, ",");
            }
            Self::Struct { fields, is_packed }
        } else if let Some((_, close)) =
            [("[", "]"), ("<", ">")].into_iter().find(|(open, _)| eat(text, open).is_some())
        {
            let count = word(text).parse().ok().filter(|&count| count <= MAX_SIZE)?;
            eat(text, "x")?;
            let element = inner(text)?;
            eat(text, close)?;
            match (close, element) {
                (">", Self::Leaf(leaf)) => Self::Vector(count, leaf),
                (_, element) => Self::Array(count, Box::new(element)),
            }
        } else {
            Self::Leaf(match word(text) {
                "half" => Leaf::Float(16),
                "bfloat" => Leaf::Bfloat,
                "float" => Leaf::Float(32),
                "double" => Leaf::Float(64),
                "ptr" if eat(text, "addrspace(").is_some() => {
                    let space = word(text).parse().ok()?;
                    eat(text, ")").map(|()| Leaf::Pointer(space))?
                }
                "ptr" => Leaf::Pointer(0),
                name if name.starts_with('%') => return inner(&mut module.named_type(name)?),
                name => Leaf::Integer(
                    name.strip_prefix('i')?.parse().ok().filter(|bits| (1..=128).contains(bits))?,
                ),
            })
        };
        (ty.size() <= MAX_SIZE).then_some(ty)
    }

    /// The type that is laid out as this one is where every pointer has `bits`.
    pub fn with_pointers_of(&self, bits: u32) -> Self {
        let leaf = |leaf: Leaf| if matches!(leaf, Leaf::Pointer(_)) { Leaf::Integer(bits) } else { leaf };
        match self {
            Self::Leaf(only) => Self::Leaf(leaf(*only)),
            Self::Vector(count, element) => Self::Vector(*count, leaf(*element)),
            Self::Array(count, element) => Self::Array(*count, Box::new(element.with_pointers_of(bits))),
            Self::Struct { fields, is_packed } => Self::Struct {
                fields: fields.iter().map(|field| field.with_pointers_of(bits)).collect(),
                is_packed: *is_packed,
            },
        }
    }

    pub fn align(&self) -> u64 {
        match self {
            Self::Leaf(_) => self.size().min(8),
            Self::Vector(..) => self.size(),
            Self::Array(_, element) => element.align(),
            Self::Struct { is_packed: true, .. } => 1,
            Self::Struct { fields, .. } => fields.iter().map(Self::align).max().unwrap_or(1),
        }
    }

    /// In bytes, with the padding that it has in an array.
    pub fn size(&self) -> u64 {
        match self {
            Self::Leaf(leaf) => u64::from(leaf.bits().div_ceil(8)).next_power_of_two(),
            Self::Vector(count, leaf) => (count * u64::from(leaf.bits())).div_ceil(8).next_power_of_two(),
            Self::Array(count, element) => count * element.size(),
            Self::Struct { .. } => {
                self.members().last().map_or(0, |(at, last)| at + last.size()).next_multiple_of(self.align())
            }
        }
    }

    /// The offset and the type of each element or field.
    pub fn members(&self) -> Vec<(u64, Self)> {
        let repeat =
            |count: u64, step: u64, ty: &Self| (0..count).map(|index| (index * step, ty.clone())).collect();
        match self {
            Self::Leaf(_) => Vec::new(),
            Self::Vector(count, leaf) => repeat(*count, (leaf.bits() / 8).into(), &Self::Leaf(*leaf)),
            Self::Array(count, element) => repeat(*count, element.size(), element),
            Self::Struct { fields, is_packed } => {
                let mut end = 0u64;
                let place = |field: &Self| {
                    let at = end.next_multiple_of(if *is_packed { 1 } else { field.align() });
                    end = at + field.size();
                    (at, field.clone())
                };
                fields.iter().map(place).collect()
            }
        }
    }

    /// The offset and the type of every number and pointer inside.
    pub fn leaves(&self) -> Vec<(u64, Leaf)> {
        let inside = |(base, member): (u64, Self)| {
            member.leaves().into_iter().map(move |(at, leaf)| (base + at, leaf))
        };
        match self {
            Self::Leaf(leaf) => vec![(0, *leaf)],
            _ => self.members().into_iter().flat_map(inside).collect(),
        }
    }

    /// Takes a constant of this type from the front of `text`, and writes it over the zeros in `out`.
    pub fn read_constant(
        &self,
        text: &mut &str,
        module: &IrModule<'_>,
        address: Linker<'_>,
        out: &mut [u8],
    ) -> Option<()> {
        if ["zeroinitializer", "undef", "poison", "null"].iter().any(|zero| eat(text, zero).is_some()) {
            return Some(());
        }
        if let Self::Leaf(leaf) = self {
            let bits = match leaf {
                Leaf::Float(64) => float_bits(&format!("double {}", word(text)))?,
                Leaf::Float(32) => float_bits(&format!("float {}", word(text)))?,
                Leaf::Bfloat => float_bits(&format!("bfloat {}", word(text)))?,
                Leaf::Float(_) => float_bits(&format!("half {}", word(text)))?,
                _ => scalar(text, module, address, 0)?,
            };
            let length = leaf.bits().div_ceil(8) as usize;
            out.get_mut(..length)?.copy_from_slice(&bits.to_le_bytes()[..length]);
        } else if eat(text, "c").is_some() {
            let bytes = quoted_bytes(word(text))?;
            out.get_mut(..bytes.len())?.copy_from_slice(&bytes);
        } else {
            let brackets = [("splat (", ")"), ("<{", "}>"), ("{", "}"), ("[", "]"), ("<", ">")];
            let (_, close) = brackets.into_iter().find(|(open, _)| eat(text, open).is_some())?;
            let first = *text;
            for (at, member) in self.members() {
                if close == ")" {
                    *text = first;
                }
                Self::parse(text, module)?;
                member.read_constant(text, module, address, out.get_mut(at as usize..)?)?;
                eat(text, ",");
            }
            eat(text, close)?;
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(mut text: &str) -> Option<Vec<u8>> {
        let module = IrModule::parse("%pair = type { i8, i32 }\n%endless = type { %endless }");
        let ty = IrType::parse(&mut text, &module)?;
        let mut out = vec![0; ty.size() as usize];
        ty.read_constant(&mut text, &module, &|_| None, &mut out).map(|()| out)
    }

    #[test]
    fn constants_are_laid_out_with_their_padding() {
        assert_eq!(bytes("%pair { i8 -1, i32 258 }, align 4").unwrap(), [255, 0, 0, 0, 2, 1, 0, 0]);
        assert_eq!(bytes("<{ i8, i16 }> <{ i8 1, i16 2 }>").unwrap(), [1, 2, 0]);
        assert_eq!(
            bytes("[2 x <3 x i8>] [<3 x i8> splat (i8 7), <3 x i8> zeroinitializer]").unwrap(),
            [7, 7, 7, 0, 0, 0, 0, 0]
        );
        assert_eq!(bytes("<2 x half> <half 0xH3C00, half poison>").unwrap(), [0, 0x3c, 0, 0]);
        assert_eq!(bytes(r#"[4 x i8] c"\E0 ]\\""#).unwrap(), b"\xe0 ]\\");
    }

    #[test]
    fn what_cannot_be_laid_out_is_refused() {
        for text in ["%endless zeroinitializer", "ptr @other", "[99999999999 x i64] undef", "[2 x i8] [i8 1]"]
        {
            assert_eq!(bytes(text), None, "{text}");
        }
    }
}
