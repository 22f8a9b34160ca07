//! Options reach llc: from clang's command line, from `compile` and `check`, and from the library.

use eggsel::{Compiler, Contraction, Product, Selector};

use crate::Project;
use crate::common::eggsel;

const SAXPY: &str = include_str!("../../examples/saxpy.ll");

#[test]
#[ignore = "needs clang-22, lld-22 and llc-22"]
fn the_launcher_forwards_what_clang_would_use() {
    let llc = "#!/bin/sh\necho \"$@\" >> \"$(dirname \"$0\")/runs\"; exec llc-22 \"$@\"\n";
    let project = Project::new().with("llc", llc);
    let options =
        "-O3 -mwavefrontsize64 -mllvm -amdgpu-enable-delay-alu=0 -Rpass-analysis=kernel-resource-usage";
    for script in ["cl -c", "cl -flto -Wl,-mllvm=-amdgpu-enable-delay-alu=0"] {
        let script = format!(
            "chmod +x llc; rm -f runs; {script} {options} examples/scale.cl -o out; llvm-objdump-22 -d out"
        );
        let outcome = project.run("eggsel cc --llc ./llc --llc-arg -amdgpu-enable-vopd=0", &script);
        assert!(outcome.stderr.contains("Occupancy [waves/SIMD]"), "{}", outcome.stderr);
        let (runs, code) = (project.read("runs"), outcome.succeeded());
        assert!(code.contains("_b64 exec,") && !code.contains("s_delay_alu"), "{code}");
        let stages = runs.lines().filter(|run| run.contains("irtranslator") || run.contains("finalize-isel"));
        assert_eq!(stages.filter(|run| run.contains(" -O3") && run.contains("-vopd=0")).count(), 2, "{runs}");
    }
}

#[test]
#[ignore = "needs llc-22 and lld-22"]
fn compile_and_check_take_a_level_features_and_arguments() {
    let compile =
        |cpu: &str, options: &[&str]| eggsel(&[&["compile", "-", "--cpu", cpu], options].concat(), SAXPY);
    let usual = compile("gfx1100", &[]).succeeded();
    assert_eq!(compile("gfx1100", &["-O2"]).succeeded(), usual);
    assert!(compile("gfx1100", &["-O0"]).succeeded().len() > usual.len());
    assert!(
        compile("gfx1100", &["--mattr", "-real-true16,+wavefrontsize64"])
            .succeeded()
            .contains("wavefront_size32 0")
    );
    let preloads = ["--llc-arg", "-amdgpu-kernarg-preload-count=3"];
    assert!(compile("gfx942", &preloads).succeeded().contains("kernarg_preload_length 5"));
    for (cpu, options) in
        [("gfx1100", &["-O0"][..]), ("gfx1100", &["--mattr=+wavefrontsize64"]), ("gfx942", &preloads)]
    {
        eggsel(&[&["check", "-", "--cpu", cpu, "--trials=2"], options].concat(), SAXPY).succeeded();
    }
    compile("gfx942", &["--llc-arg=-amdgpu-sdwa-peephole"]).failed(2, &["wrong code"]);
    compile("gfx942", &["--llc-arg=-no-such-option"]).failed(2, &["-no-such-option", "--help-hidden"]);
    let script =
        "eggsel compile examples/saxpy.ll --cpu gfx942 --emit hsaco -o k; llvm-readelf-22 -h --dyn-syms k";
    let linked = Project::new().run("", script).succeeded();
    assert!(linked.contains("DYN (Shared object") && linked.contains("saxpy.kd"), "{linked}");
}

#[test]
fn an_option_that_would_have_no_effect_or_undo_the_hand_off_is_refused() {
    for (input, option, reason) in [
        ("examples/saxpy.ll", "--llc-arg=-stop-after=greedy", "which of llc's passes"),
        ("examples/saxpy.ll", "--llc-arg=--mcpu=gfx900", "--cpu"),
        ("examples/saxpy.ll", "--llc-arg=other.ll", "not an option"),
        ("examples/saxpy.ll", "--mattr=xnack", "`+xnack`"),
        ("examples/saxpy.mir", "--mattr=+wavefrontsize64", "has its features already"),
        ("benches/inputs/hlx/mix.ll", "--llc-arg=-asm-verbose", "llc does not compile"),
        ("benches/inputs/hlx/mix.ll", "--emit=hsaco", "no code objects"),
    ] {
        let cpu = if input.contains("hlx") { "--cpu=hexagonv85" } else { "--cpu=gfx1100" };
        eggsel(&["compile", input, cpu, option], "").failed(2, &[reason]);
    }
}

#[test]
#[ignore = "needs llc-22"]
fn the_library_compiles_as_the_command_does() {
    let compiler = Compiler::new(Selector::new().with_cpu("gfx942:xnack-"))
        .with_level(3)
        .with_feature("-packed-fp32-ops");
    let compiler = compiler.with_contraction(Contraction::All).with_llc_argument("-asm-verbose=0");
    let options =
        "-O3 --mattr=-packed-fp32-ops --fp-contract=fast --llc-arg=-asm-verbose=0 --cpu=gfx942:xnack-";
    let expected =
        eggsel(&Vec::from_iter(["compile", "-"].into_iter().chain(options.split(' '))), SAXPY).succeeded();
    let compiled = compiler.compile("saxpy.ll", SAXPY, Product::Assembly).unwrap();
    assert_eq!(
        (String::from_utf8(compiled.bytes).unwrap(), compiled.selection.fallbacks().count()),
        (expected, 0)
    );

    let unknown = Compiler::new(Selector::new().with_cpu("gfx1010"));
    assert!(unknown.compile("saxpy.ll", SAXPY, Product::Object).is_err());
    let left = unknown.with_fallback().compile("saxpy.ll", SAXPY, Product::Object).unwrap();
    assert_eq!(Vec::from_iter(left.selection.fallbacks()), [("saxpy", "eggsel does not know gfx1010")]);
}
