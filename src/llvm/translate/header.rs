//! The `define` line of a function.

use super::cursor::Cursor;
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
}

impl<'s> Header<'s> {
    pub fn parse(line: &'s str, module: &IrModule<'_>) -> Result<Self> {
        let mut cursor = Cursor(line);
        cursor.expect("define")?;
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
            let (ty, attributes) = (cursor.ty(module)?, cursor.attributes());
            let name =
                if cursor.starts_with("%") { cursor.name("%")?.to_owned() } else { header.next_number() };
            header.parameters.push(Parameter { ty, name, attributes });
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
