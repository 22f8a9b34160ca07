//! The analyses against the interpreter: what they say of a function's results holds when it runs.

use quickcheck::{Arbitrary, Gen};

use crate::Selector;
use crate::arch::amdgpu::{Launch, Launcher, generate};
use crate::llvm::mir::Module;
use crate::rules::term::{Facts, sign_extend};
use crate::select::import::import;
use crate::select::ssa::Step;
use crate::select::target;
use crate::testing::seeded;
use crate::verify::check;
use crate::verify::execute::{Fill, Memory};

#[test]
fn known_bits_and_uniformity_hold_in_the_interpreter() {
    let (random, selector) = (&mut seeded(), Selector::new().with_cpu("gfx1100"));
    let (mut uniform_results, mut partly_known_results) = (0, 0);
    for seed in 0..600 {
        let text = generate::program(&<[u8; 400]>::arbitrary(random), 32);
        let module = Module::parse(&text).unwrap();
        let function = check::LoadedFunction::parse(&module, &module.functions[0], &selector).unwrap();
        let exec = u64::from(u32::arbitrary(&mut Gen::from_size_and_seed(1, seed)) | 4);
        let launch = Launch { exec, ..Launch::one_wave(32, seed) };
        let launcher = Launcher::new(&function);
        let outcome =
            launcher.run(&launcher.interpreter().unwrap(), &launch, &Memory::new(seed, Fill::Noise)).unwrap();

        let (source, (tables, _)) = (function.source(), selector.tables_for(function.source()).unwrap());
        let mut lowering = target::for_processor("gfx1100").unwrap().lowering(source, &tables).unwrap();
        let (imported, _) = import(source.body, source.module, &tables, &mut *lowering, false).unwrap();
        for step in imported.blocks.iter().flat_map(|block| &block.steps) {
            let Step::Fixed(fixed) = step else { continue };
            let Some(register) =
                fixed.instrs[0].defs().first().and_then(|def| def.borrowed().physical()?.get(1..))
            else {
                continue;
            };
            let facts: Facts = imported[fixed.uses[0].0].facts;
            let words = (0..32)
                .filter(|lane| exec >> lane & 1 == 1)
                .map(|lane| outcome.returned[0].word(register, lane).unwrap());
            let values: Vec<u128> =
                words.filter(|word| word.unknown == 0).map(|word| word.bits.into()).collect();
            let is_true_of = |&value: &u128| {
                value & facts.zeros == 0
                    && value & facts.ones == facts.ones
                    && (facts.smin()..=facts.smax()).contains(&sign_extend(value, 32))
                    && (!facts.uniform || value == values[0])
            };
            assert!(values.iter().all(is_true_of), "{register} is {values:x?}, not {facts:x?}, in\n{text}");
            if facts.constant().is_none() && !values.is_empty() {
                uniform_results += usize::from(facts.uniform);
                partly_known_results += usize::from(facts.zeros | facts.ones != 0);
            }
        }
    }
    assert!(uniform_results > 100 && partly_known_results > 100, "{uniform_results} {partly_known_results}");
}
