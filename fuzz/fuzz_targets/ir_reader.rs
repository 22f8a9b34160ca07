//! Any text, as LLVM IR, gives a result or a diagnostic.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| eggsel::fuzz::ir_reader(data));
