//! Generated programs go through both selectors, and the result is run against the input.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| eggsel::fuzz::program(data));
