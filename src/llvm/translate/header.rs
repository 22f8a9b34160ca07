//! The `define` or `declare` line of a function.

use super::cursor::{Cursor, alignment};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrModule, IrType};
use crate::machine::text::unquote_name;

#[derive(Debug)]
pub struct Header<'s> {
    pub name: String,
    pub result: Option<IrType>,
    /// Linkage, calling convention and the attributes of the result.
    pub keywords: Vec<&'s str>,
    pub parameters: Vec<Parameter<'s>>,
}

#[derive(Debug)]
pub struct Parameter<'s> {
    pub ty: IrType,
    /// As it is written, without the `%`.
    pub name: String,
    pub attributes: Vec<&'s str>,
    /// The type of what it points to, if the caller passes a copy of that on the stack.
    pub by_value: Option<IrType>,
}

impl<'s> Parameter<'s> {
    pub fn of(ty: IrType) -> Self {
        Self { ty, name: String::new(), attributes: Vec::new(), by_value: None }
    }

    /// Takes a type and its attributes, but not the name.
    pub(super) fn parse(cursor: &mut Cursor<'s>, module: &IrModule<'_>) -> Result<Self> {
        let (ty, attributes) = (cursor.ty(module)?, cursor.attributes());
        let copied = attributes.iter().find_map(|word| word.strip_prefix("byval("));
        let by_value = copied.map(|text| Cursor(text).ty(module)).transpose()?;
        Ok(Self { attributes, by_value, ..Self::of(ty) })
    }

    /// The alignment that it promises of a pointer.
    pub fn align(&self) -> Option<u64> {
        alignment(self.attributes.iter().copied())
    }
}

impl<'s> Header<'s> {
    pub fn parse(line: &'s str, module: &IrModule<'_>) -> Result<Self> {
        let mut cursor = Cursor(line);
        if !cursor.eat("declare") {
            cursor.expect("define")?;
        }
        let (result, keywords) = cursor.result_type(module)?;
        let mut header =
            Self { name: unquote_name(cursor.name("@")?), result, keywords, parameters: Vec::new() };
        cursor.expect("(")?;
        while !cursor.eat(")") {
            if !header.parameters.is_empty() {
                cursor.expect(",")?;
            }
            if cursor.starts_with("...") {
                return Err(Error::unsupported(
                    "cannot translate a function with a variable number of arguments",
                ));
            }
            let parameter = Parameter::parse(&mut cursor, module)?;
            let name =
                if cursor.starts_with("%") { cursor.name("%")?.to_owned() } else { header.next_number() };
            header.parameters.push(Parameter { name, ..parameter });
        }
        Ok(header)
    }

    /// Returns the implicit name of the next unnamed parameter, or of an unnamed entry block. LLVM numbers
    /// those in sequence.
    pub(super) fn next_number(&self) -> String {
        let last =
            self.parameters.iter().filter_map(|parameter| parameter.name.parse::<u32>().ok()).next_back();
        last.map_or(0, |last| u64::from(last) + 1).to_string()
    }
}
