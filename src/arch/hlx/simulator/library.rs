//! The functions that the simulator knows without their code.

use super::execute::compute;
use super::{RETURN_ADDRESS, Simulator, scalar_register};
use crate::arch::hlx::convention::{clobbered, library_registers};
use crate::arch::hlx::isa::Isa;
use crate::verify::execute::{MAX_MEMORY_BYTES, Memory, Place, Stop};
use crate::verify::semantics::Semantics;

impl Simulator {
    /// Does what the function `name` does, and returns the address after its call. Every register that the ABI lets it
    /// overwrite gets garbage from `seed`.
    pub(super) fn call_library(
        &mut self,
        isa: &Isa<'_>,
        name: &str,
        semantics: &Semantics<'_>,
        memory: &mut Memory,
        seed: u64,
    ) -> Result<u32, Stop> {
        let (register, result) = match isa.library(name) {
            Some(form) => {
                let (arguments, result) = library_registers(form);
                let inputs: Vec<_> = arguments.into_iter().map(|register| self.get(register)).collect();
                (result, compute(form, 0, &inputs, semantics, memory, &mut None)?)
            }
            None if ["memcpy", "memmove", "memset"].contains(&name) => {
                let [to, from, length] = [0, 1, 2].map(|number| u64::from(self.scalar(number)));
                if length > MAX_MEMORY_BYTES {
                    return Err(Stop::illegal(format!("`{name}` is given {length} bytes")));
                }
                let byte = |at| {
                    if name == "memset" { from.into() } else { memory.load(Place::global(from + at), 1) }
                };
                let bytes: Vec<u128> = (0..length).map(byte).collect();
                (to..).zip(bytes).for_each(|(address, byte)| memory.store(Place::global(address), 1, byte));
                (scalar_register(0), vec![to.into()])
            }
            None => {
                return Err(Stop::unsupported(format!(
                    "`{name}` is called, and the input does not define it"
                )));
            }
        };
        let garbage = Self::new(seed);
        clobbered(false).chain([scalar_register(28)]).for_each(|it| self.set(it, &garbage.get(it)));
        self.loops = garbage.loops;
        self.set(register, &result);
        Ok(self.scalar(RETURN_ADDRESS))
    }
}
