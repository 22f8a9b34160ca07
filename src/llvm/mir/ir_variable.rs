//! The definition of a global variable in LLVM IR.

use super::ir_type::Linker;
use super::{IrModule, IrType};
use crate::machine::text::split_outside;

#[derive(Debug)]
pub struct IrVariable<'a> {
    /// The words before `global` or `constant`.
    keywords: &'a str,
    pub is_constant: bool,
    /// `None` if it cannot be laid out.
    pub ty: Option<IrType>,
    /// The initial value, and what follows it.
    rest: &'a str,
}

impl<'a> IrVariable<'a> {
    /// Reads what follows the `=`. `None` for an alias and the like.
    pub fn parse(definition: &'a str, module: &IrModule<'_>) -> Option<Self> {
        let keyword = split_outside(definition, b' ').find(|word| matches!(*word, "global" | "constant"))?;
        let (keywords, mut rest) = definition.split_once(&format!("{keyword} "))?;
        let ty = IrType::parse(&mut rest, module);
        Some(Self { keywords, is_constant: keyword == "constant", ty, rest })
    }

    /// Whether it has `keyword`, with an argument or without.
    pub fn has(&self, keyword: &str) -> bool {
        self.keywords.split([' ', '(']).any(|word| word == keyword)
    }

    pub fn is_defined_elsewhere(&self) -> bool {
        self.has("external") || self.has("extern_weak")
    }

    pub fn address_space(&self) -> Option<u8> {
        self.keywords.split_once("addrspace(")?.1.split_once(')')?.0.parse().ok()
    }

    pub fn stated_align(&self) -> Option<u64> {
        // Attributes follow the last item without a comma, as in `align 4 #0`.
        split_outside(self.rest, b',')
            .find_map(|item| item.strip_prefix("align ")?.split_whitespace().next()?.parse().ok())
    }

    /// Its initial value, laid out as `ty`. `None` if that holds an address, or cannot be read.
    pub fn bytes(&self, ty: &IrType, module: &IrModule<'_>) -> Option<Vec<u8>> {
        self.linked_bytes(ty, module, &|_| None)
    }

    /// The same, where `address` gives that of each symbol.
    pub fn linked_bytes(&self, ty: &IrType, module: &IrModule<'_>, address: Linker<'_>) -> Option<Vec<u8>> {
        let (mut bytes, mut text) = (vec![0; ty.size() as usize], self.rest);
        ty.read_constant(&mut text, module, address, &mut bytes).map(|()| bytes)
    }
}
