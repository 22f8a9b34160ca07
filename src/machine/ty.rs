//! The low-level types of generic MIR.

use std::fmt;

use serde::{Deserialize, Serialize};

/// `s32`, `p1` or `<4 x s32>`. A pointer's width is the target's to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    /// 1 for a scalar.
    pub elements: u16,
    element: Element,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Element {
    Bits(u16),
    Pointer(u8),
}

impl Type {
    pub const BOOLEAN: Self = Self::scalar(1);

    pub const fn scalar(bits: u16) -> Self {
        Self::vector(1, bits)
    }

    /// A scalar if there is only one element.
    pub const fn vector(elements: u16, bits: u16) -> Self {
        Self { elements, element: Element::Bits(bits) }
    }

    pub const fn pointer(space: u8) -> Self {
        Self { elements: 1, element: Element::Pointer(space) }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (elements, element) = match text.strip_prefix('<') {
            Some(vector) => {
                let (count, element) = vector.strip_suffix('>')?.split_once('x')?;
                (count.trim().parse().ok().filter(|&count| count > 0)?, element.trim())
            }
            None => (1, text),
        };
        let element = match element.split_at_checked(1)? {
            ("s", bits) => Element::Bits(bits.parse().ok().filter(|&bits| bits > 0)?),
            ("p", space) => Element::Pointer(space.parse().ok()?),
            _ => return None,
        };
        Some(Self { elements, element })
    }

    pub fn element(self) -> Self {
        Self { elements: 1, ..self }
    }

    pub fn address_space(self) -> Option<u8> {
        match self.element {
            Element::Pointer(space) => Some(space),
            Element::Bits(_) => None,
        }
    }

    /// Bits in one element, given the width of a pointer into each address space.
    pub fn element_bits(self, pointer_bits: impl Fn(u8) -> Option<u16>) -> Option<u16> {
        match self.element {
            Element::Bits(bits) => Some(bits),
            Element::Pointer(space) => pointer_bits(space),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (letter, number) = match self.element {
            Element::Bits(bits) => ('s', bits),
            Element::Pointer(space) => ('p', space.into()),
        };
        match self.elements {
            1 => write!(f, "{letter}{number}"),
            elements => write!(f, "<{elements} x {letter}{number}>"),
        }
    }
}
