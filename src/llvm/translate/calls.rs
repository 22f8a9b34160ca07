//! Calls: the arguments are copied to their registers or stored on the stack, and the result is copied from its own.

use super::cursor::Cursor;
use super::function::{FunctionTranslator, extension};
use super::values::{POINTER, TypedRegister};
use super::{ArgumentLocation, Header, Parameter};
use crate::error::{Error, Result};
use crate::llvm::mir::IrType;
use crate::machine::text::unquote_name;

/// An argument of a call.
#[derive(Clone)]
pub struct CallArgument<'s> {
    pub value: TypedRegister,
    /// Its text in the IR, from which a pointer is traced to its underlying object.
    pub text: Cursor<'s>,
    pub align: Option<u64>,
}

impl<'f> FunctionTranslator<'f> {
    pub fn call(&mut self, cursor: &mut Cursor<'f>) -> Result<Option<TypedRegister>> {
        let (result, _) = cursor.result_type(self.module)?;
        if cursor.starts_with("(") && cursor.word().contains("...") {
            return Err(Error::unsupported("cannot compile a call with a variable number of arguments")
                .help("make the call in a file that llc compiles"));
        }
        if cursor.starts_with("asm") {
            return Err(
                Error::unsupported("cannot compile inline assembly").help("move it to an assembly file")
            );
        }
        if !cursor.starts_with("@") {
            let address = self.value(cursor, &POINTER)?;
            let (parameters, arguments) = self.call_arguments(cursor)?;
            return self.pass_and_call(&address.to_string(), &parameters, &arguments, result.as_ref());
        }
        let callee = cursor.name("@")?;
        if callee.starts_with("llvm.") {
            return self.intrinsic(callee, result, cursor);
        }
        let (mut parameters, arguments) = self.call_arguments(cursor)?;
        // A call need not repeat the attributes of its callee.
        let declared =
            self.module.header(&format!("@{callee}")).and_then(|it| Header::parse(it, self.module).ok());
        for (own, declared) in
            parameters.iter_mut().zip(declared.into_iter().flat_map(|header| header.parameters))
        {
            own.attributes.extend(declared.attributes);
            own.by_value = own.by_value.take().or(declared.by_value);
        }
        match self.inlined.get(&unquote_name(callee), self.line) {
            Some(definition) => self.inline(definition, &arguments),
            None => self.pass_and_call(&format!("@{callee}"), &parameters, &arguments, result.as_ref()),
        }
    }

    pub fn call_arguments(
        &mut self,
        cursor: &mut Cursor<'f>,
    ) -> Result<(Vec<Parameter<'f>>, Vec<CallArgument<'f>>)> {
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        cursor.expect("(")?;
        while !cursor.eat(")") {
            cursor.eat(",");
            let mut parameter = Parameter::parse(cursor, self.module)?;
            let (text, value) = (*cursor, self.value(cursor, &parameter.ty)?);
            parameter.name = { text }.name("%").unwrap_or("an argument").to_owned();
            arguments.push(CallArgument {
                text,
                align: self.known_alignment(&value, parameter.align()),
                value,
            });
            parameters.push(parameter);
        }
        Ok((parameters, arguments))
    }

    /// `callee` is a symbol or a register, as MIR writes it.
    pub fn pass_and_call(
        &mut self,
        callee: &str,
        parameters: &[Parameter<'_>],
        arguments: &[CallArgument<'f>],
        result: Option<&IrType>,
    ) -> Result<Option<TypedRegister>> {
        let mut copies = Vec::new();
        for ((parameter, argument), home) in
            parameters.iter().zip(arguments).zip(self.abi.arguments(parameters)?)
        {
            let value = self.widened(&argument.value, extension(&parameter.attributes))?;
            let (offset, align) = match home {
                ArgumentLocation::Register(register) => {
                    copies.push((register, value));
                    continue;
                }
                ArgumentLocation::Stack { offset, align } => (offset, align),
            };
            let size = self.size_of(parameter.by_value.as_ref().unwrap_or(&value.ty));
            let (object, address) = self.stack_object(format!(
                "offset: {offset}, size: {size}, alignment: {align}, stack-id: outgoing"
            ))?;
            if parameter.by_value.is_some() {
                let to = CallArgument { value: address, text: Cursor(""), align: Some(align) };
                let length = self.number(&self.word_type(), size.into())?;
                self.copy_bytes(
                    &to,
                    argument,
                    &CallArgument { value: length, text: Cursor(""), align: None },
                )?;
            } else {
                let ty = self.mir_type(&value.ty)?;
                self.emit(format!(
                    "G_STORE {value}, {address} :: (store ({ty}) into %stack.{object}, align {align})"
                ));
            }
        }
        let mut text = format!("{} {callee}", self.abi.call_instruction(callee.starts_with('@')));
        for (register, value) in copies {
            self.emit(format!("{register} = COPY {value}"));
            text += &format!(", implicit {register}");
        }
        let Some(ty) = result else {
            self.emit(text);
            return Ok(None);
        };
        let (register, passed) = (self.abi.result(ty)?, self.passed_type(ty));
        self.emit(format!("{text}, implicit-def {register}"));
        let value = self.compute(&passed, format!("COPY {register}"))?;
        if passed == *ty { Ok(Some(value)) } else { self.compute(ty, format!("G_TRUNC {value}")).map(Some) }
    }
}
