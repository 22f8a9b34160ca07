//! Any text, read as rules, gives a result or a diagnostic.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| eggsel::fuzz::rule_reader(data));
