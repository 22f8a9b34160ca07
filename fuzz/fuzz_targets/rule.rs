//! Each rule holds on the values that the fuzzer picks.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| eggsel::fuzz::rule(data));
