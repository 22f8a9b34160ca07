//! Inlines two kinds of call.
//!
//! - Any call of a `static` function that cannot be compiled alone, because it may reach a reordered vector through a
//!   pointer, or has arguments that the ABI cannot pass.
//! - A call in a loop of a short function that computes on vectors. Clang does not know that such a call costs the
//!   loop its vector registers and its hardware counter.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::CallArgument;
use super::cursor::Cursor;
use super::definitions::Definition;
use super::function::{FunctionTranslator, Scope};
use super::values::{POINTER, TypedRegister};
use super::{Abi, Header};
use crate::error::{Error, Result};
use crate::llvm::mir::{IrModule, tokens};
use crate::machine::text::unquote_name;

/// Helpers that call helpers could otherwise grow without bound.
const MAX_DEPTH: usize = 8;
const MAX_BLOCKS: usize = 1 << 16;
const MAX_SHORT_STATEMENTS: usize = 200;

#[derive(Default)]
pub struct InlinedFunctions<'f> {
    by_name: FxHashMap<&'f str, &'f Definition>,
    /// Those whose address is used for anything but a call.
    kept: FxHashSet<String>,
    /// The short functions, and the lines that may be in a loop.
    short: FxHashMap<&'f str, &'f Definition>,
    in_loops: FxHashSet<u32>,
}

/// The call that is being inlined.
#[derive(Clone, Copy)]
pub struct InlinedCall {
    /// The block that follows it, and the local variable that takes its result.
    pub continuation: usize,
    pub result: Option<usize>,
    depth: usize,
}

fn symbols(text: &str) -> impl Iterator<Item = (String, bool)> {
    tokens(text).filter_map(move |token| {
        Some((unquote_name(token.text.strip_prefix('@')?), text[token.end()..].starts_with('(')))
    })
}

impl<'f> InlinedFunctions<'f> {
    pub fn choose(definitions: &'f [Definition], text: &str, module: &IrModule<'_>, abi: &dyn Abi) -> Self {
        let mut candidates = Vec::new();
        for definition in definitions {
            let Ok(header) = Header::parse(&definition.header, module) else { continue };
            let is_static = header.keywords.iter().any(|word| matches!(*word, "internal" | "private"));
            let statements = || definition.body.iter().map(|(_, statement)| statement);
            let callees: FxHashSet<_> = statements().flat_map(|it| symbols(it)).map(|it| it.0).collect();
            if !is_static
                || callees.contains(&definition.name)
                || header.parameters.iter().any(|parameter| parameter.by_value.is_some())
            {
                continue;
            }
            let has_pointer = header.parameters.iter().any(|parameter| parameter.ty == POINTER);
            let is_needed = abi.arguments(&header.parameters).is_err()
                || has_pointer && statements().any(|statement| moves_reordered(statement, module, abi));
            candidates.push((
                definition,
                is_needed,
                if has_pointer { callees } else { FxHashSet::default() },
            ));
        }
        // A function may pass its pointer on to one that is inlined.
        let mut chosen = Self::default();
        for _ in 0..MAX_DEPTH {
            for (definition, is_needed, callees) in &candidates {
                if *is_needed || callees.iter().any(|callee| chosen.by_name.contains_key(callee.as_str())) {
                    chosen.by_name.insert(&definition.name, definition);
                }
            }
        }
        if !chosen.by_name.is_empty() {
            chosen.kept = text.lines().flat_map(symbols).filter(|it| !it.1).map(|it| it.0).collect();
        }
        chosen.short =
            definitions.iter().filter(|it| is_short(it, module)).map(|it| (&it.name[..], it)).collect();
        if !chosen.short.is_empty() {
            chosen.in_loops = definitions.iter().flat_map(lines_in_loops).collect();
        }
        chosen
    }

    /// The function to inline for a call of `name` on `line`.
    pub fn get(&self, name: &str, line: u32) -> Option<&'f Definition> {
        self.by_name.get(name).or(self.short.get(name).filter(|_| self.in_loops.contains(&line))).copied()
    }

    /// Whether nothing is left that could call it.
    pub fn is_dropped(&self, definition: &Definition) -> bool {
        self.by_name.contains_key(&definition.name[..]) && !self.kept.contains(&definition.name)
    }
}

/// Whether `definition` is the one that any call reaches, allows inlining, has vectors, and calls nothing.
fn is_short(definition: &Definition, module: &IrModule<'_>) -> bool {
    let Some((ir, header)) =
        module.function(&definition.name).zip(Header::parse(&definition.header, module).ok())
    else {
        return false;
    };
    let has = |words: &[&str]| header.keywords.iter().any(|word| words.contains(word));
    let statements = || definition.body.iter().map(|(_, statement)| statement);
    let calls = |statement: &String| statement.contains("call ") && !statement.contains("@llvm.");
    definition.body.len() <= MAX_SHORT_STATEMENTS
        && has(&["internal", "private", "dso_local"])
        && !has(&["weak", "linkonce"])
        && !["noinline", "minsize"].iter().any(|word| ir.has_keyword(word) || ir.attribute(word).is_some())
        && header.parameters.iter().all(|parameter| parameter.by_value.is_none())
        && statements().any(|statement| statement.contains(" <"))
        && !statements().any(calls)
}

/// The lines between a label and a later branch to it.
fn lines_in_loops(definition: &Definition) -> Vec<u32> {
    let (mut labels, mut spans) = (FxHashMap::default(), Vec::<(u32, u32)>::new());
    for (line, statement) in &definition.body {
        labels.extend(statement.strip_suffix(':').map(|label| (label, *line)));
        let targets =
            statement.split("label ").skip(1).filter_map(|rest| labels.get(Cursor(rest).name("%").ok()?));
        if let Some(&start) = targets.min() {
            let outermost = std::iter::from_fn(|| spans.pop_if(|span| span.1 >= start))
                .fold(start, |it, span| it.min(span.0));
            spans.push((outermost, *line));
        }
    }
    spans.into_iter().flat_map(|(start, end)| start..end).collect()
}

fn moves_reordered(statement: &str, module: &IrModule<'_>, abi: &dyn Abi) -> bool {
    let moved = statement.strip_prefix("store ").or_else(|| Some(statement.split_once("= load ")?.1));
    let is_block_operation =
        statement.contains("@llvm.mem") && statement.contains(&format!("align {}", 2 * abi.vector_bytes()));
    is_block_operation || moved.is_some_and(|rest| Cursor(rest).ty(module).is_ok_and(|ty| abi.reorders(&ty)))
}

impl<'f> FunctionTranslator<'f> {
    /// Translates the body of `callee` in place of a call, and returns its result.
    pub fn inline(
        &mut self,
        callee: &'f Definition,
        arguments: &[CallArgument<'f>],
    ) -> Result<Option<TypedRegister>> {
        let header = Header::parse(&callee.header, self.module)?;
        let depth = self.scope.call.map_or(0, |call| call.depth + 1);
        if depth > MAX_DEPTH || self.blocks.len() > MAX_BLOCKS {
            return Err(Error::unsupported(format!("cannot inline `{}` so often", callee.name))
                .help("pass vectors of 4096 bytes by value, so that it needs no inlining"));
        }
        if !header.parameters.iter().map(|it| &it.ty).eq(arguments.iter().map(|it| &it.value.ty)) {
            return Err(Error::invalid(format!("`{}` takes other arguments than these", callee.name)));
        }
        let named = || header.parameters.iter().map(|parameter| parameter.name.clone()).zip(arguments);
        let registers = named().map(|(name, argument)| (name, argument.value.register)).collect();
        let origins = named()
            .filter_map(|(name, argument)| Some((name, self.underlying_object(argument.text)?)))
            .collect();
        let result = header.result.as_ref().map(|ty| self.locals.declare(ty));
        let call = InlinedCall { continuation: self.add_block(), result, depth };
        let (line, inner) = (self.line, Scope { registers, origins, call: Some(call), ..Scope::new(header) });

        let outer = std::mem::replace(&mut self.scope, inner);
        self.jump(self.blocks.len());
        self.blocks(&callee.body)?;
        (self.scope, self.block, self.line) = (outer, call.continuation, line);
        Ok(result.map(|local| self.read_local(local)))
    }
}
