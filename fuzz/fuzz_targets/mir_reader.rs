//! Any text, read as MIR, gives a result or a diagnostic.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| eggsel::fuzz::mir_reader(data));
