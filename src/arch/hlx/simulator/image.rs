//! A function and those that it may call, linked.

use std::collections::BTreeMap;

use crate::arch::hlx::isa::Isa;
use crate::arch::hlx::launch::Objects;
use crate::arch::hlx::{Reference, Word, compile};
use crate::error::{Error, Result};
use crate::machine::text::unquote_name;
use crate::verify::check::LoadedFunction;
use crate::verify::execute::Stop;

/// The address of the first word. The entries of the functions are below it, within the reach of a call.
pub const ORIGIN: u32 = 0x10_0000;

/// What is at the address of a function.
pub enum Entry {
    Code(u32),
    /// The module has no code for the function of this name.
    Elsewhere(String),
}

pub struct Image<'i> {
    pub isa: &'i Isa<'i>,
    words: Vec<Word<'i>>,
    entries: BTreeMap<u32, Entry>,
}

impl<'i> Image<'i> {
    /// `function` comes first.
    pub fn link(function: &LoadedFunction<'_>, isa: &'i Isa<'i>) -> Result<Self> {
        let unplaced = |stop: Stop| Error::unsupported(stop.reason).in_function(&function.name);
        let (mut objects, mut missing) = (Objects::new(function.source()).map_err(unplaced)?, None);
        let (mut words, mut entries, callees) = (Vec::new(), BTreeMap::new(), function.reachable().functions);
        let own_symbol =
            callees.iter().find(|(_, callee)| callee.name == function.name).map(|(symbol, _)| *symbol);
        let others = callees.iter().filter(|(_, callee)| callee.name != function.name);
        for (symbol, each) in [(own_symbol, function)].into_iter().chain(others.map(|it| (Some(it.0), &it.1)))
        {
            let code = compile(each.source(), isa).map_err(|error| error.in_function(&each.name))?;
            let start = ORIGIN + 4 * words.len() as u32;
            entries.extend(symbol.map(|symbol| (objects.function(symbol), Entry::Code(start))));
            words.extend(code.words(|Reference { global, packet, is_call, .. }| {
                let address = if is_call { Ok(objects.function(global)) } else { objects.address(global) };
                let address = address.map_err(|stop| missing = Some(stop)).unwrap_or(0);
                if address < ORIGIN {
                    entries.entry(address).or_insert_with(|| Entry::Elsewhere(unquote_name(&global[1..])));
                }
                if is_call { address.wrapping_sub(start + packet) } else { address }
            }));
        }
        missing.map_or(Ok(Self { isa, words, entries }), |stop| Err(unplaced(stop)))
    }

    pub fn entry(&self, address: u32) -> Option<&Entry> {
        self.entries.get(&address)
    }

    pub fn words_at(&self, address: u32) -> &[Word<'i>] {
        address.checked_sub(ORIGIN).and_then(|offset| self.words.get(offset as usize / 4..)).unwrap_or(&[])
    }
}
