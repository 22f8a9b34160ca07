//! Generated LLVM IR becomes HLX packets, which are run against it.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| eggsel::fuzz::hlx_program(data));
