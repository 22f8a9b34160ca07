//! The launcher behaves as the compiler does, and never lets LLVM select in silence.

use crate::Project;

#[test]
fn a_command_without_device_code_passes_through() {
    let project = Project::new().with("compiler", "#!/bin/sh\necho \"$@\"; echo said >&2; exit 7\n");
    let outcome = project.run("", "chmod +x compiler; eggsel cc ./compiler -v --help -O3 -- 'a  b'");
    assert_eq!(
        (outcome.status, &*outcome.stdout, &*outcome.stderr),
        (7, "-v --help -O3 -- a  b\n", "said\n")
    );
    project.run("", "eggsel cc no-such-clang a.c").failed(2, &["cannot run no-such-clang"]);
    project.run("", "eggsel cc --cpu gfx942 ./compiler").failed(2, &["--offload-arch=gfx942"]);
}

#[test]
fn a_compiler_that_lists_no_jobs_gets_no_device_code() {
    let old =
        "#!/bin/sh\n[ $1 != -fdriver-only ] || { echo unknown argument $1 >&2; exit 1; }\necho compiled\n";
    let project = Project::new().with("clang", old).with("options", "--offload-arch=gfx942");
    project.run("", "chmod +x clang; eggsel cc ./clang @options").failed(1, &["does not list its jobs"]);
    let outcome = project.run("", "eggsel cc --fallback ./clang @options");
    assert!(outcome.stderr.contains("fell back to LLVM"), "{}", outcome.stderr);
    assert_eq!(outcome.succeeded(), "compiled\n");
}

#[test]
fn an_offload_driver_that_generates_code_itself_is_refused() {
    let clang = "#!/bin/sh\n[ $1 != -fdriver-only ] || echo ' \"./clang-linker-wrapper\" \"a.o\"' > \"$CC_PRINT_OPTIONS_FILE\"\n";
    let project = Project::new().with("clang", clang);
    let with_version = |version: &str| {
        let wrapper = format!("printf '#!/bin/sh\necho wrapper version {version}' > clang-linker-wrapper");
        project.run("", &format!("{wrapper}; chmod +x clang*; eggsel cc ./clang a.o"))
    };
    with_version("19.1.7").failed(1, &["before clang 20"]);
    with_version("20.1.0").succeeded();
}

#[test]
#[ignore = "needs clang-22, lld-22 and llc-22"]
fn messages_status_and_side_files_are_clangs() {
    let project = Project::new()
        .with("warns.cl", "#include \"a header.h\"\nkernel void k(global int *x) { int unused; *x = 1; }")
        .with("a header.h", "")
        .with("fails.cl", "kernel void k() { return 1; }")
        .with("fails.hip", "int f() { return g(); }")
        .with("lacks.cl", "void absent(void); kernel void k() { absent(); }")
        .with("host.c", "int main(void) { return 0; }");
    for script in [
        "cl -c warns.cl -Wall -Lunused -MD; cat warns.d",
        "cl -c warns.cl -MJ entry.json; cut -d, -f2,3 entry.json",
        "touch fails.o; rm -f warns.o; cl -c fails.cl warns.cl || echo $? *.o",
        "cl fails.cl warns.cl -o both",
        "cl -c lacks.cl; cl lacks.o -o lacks",
        "cl lacks.cl -o lacks 2>&1 | grep -v referenced",
        "hip -c fails.hip",
        "hip -c absent.hip",
        "hip --no-such-option -c fails.hip",
        "hip -c examples/hip/dot.hip -MD -MT target -MF dot.d; cat dot.d",
        "cl -E warns.cl; cl -fsyntax-only warns.cl; cl --version",
        "$CC clang-22 -fuse-ld=lld host.c -o host; ./host; $CC gcc host.c -o host; ./host",
    ] {
        let [plain, own] = ["", "eggsel cc"].map(|launcher| {
            let outcome = project.run(launcher, script);
            (outcome.status, outcome.stdout, outcome.stderr)
        });
        assert_eq!(own, plain, "{script}");
    }
}

#[test]
#[ignore = "needs clang-22, lld-22 and llc-22"]
fn llvm_selects_only_if_asked_and_is_named() {
    let project = Project::new();
    for (script, reason) in [
        ("cl -mcpu=gfx1010 -c examples/scale.cl -o out", "gfx1010"),
        ("cl -mcpu=gfx1010 -flto examples/scale.cl -o out", "gfx1010"),
        ("hip --offload-arch=gfx1010 --offload-new-driver -c examples/hip/dot.hip -o out", "gfx1010"),
        (
            "echo 'kernel void k() {}' | $CC clang-22 --target=r600 -mcpu=cypress -nogpulib -S -x cl - -o out",
            "r600",
        ),
        (
            "cl -c -flto examples/scale.cl; llvm-ar-22 rc libk.a scale.o; cl -L. -Wl,--whole-archive -lk -o out",
            "library",
        ),
    ] {
        project.run("eggsel cc", script).failed(1, &[reason]);
        assert!(!project.path("out").exists(), "{script}");
        let left = project.run("eggsel cc --fallback", &format!("{script}; rm out"));
        assert!(
            left.stderr.contains("fell back to") && left.stderr.contains(reason),
            "{script}: {}",
            left.stderr
        );
        left.succeeded();
    }
    let deferred = project.run("eggsel cc", "hip -fgpu-rdc -c examples/hip/dot.hip");
    assert!(deferred.stderr.contains("the link generates this device code"), "{}", deferred.stderr);
}

#[test]
#[ignore = "needs clang-22"]
fn an_interrupt_leaves_no_file_and_no_process() {
    // The compiler waits for a writer of its source, and the script knows so when it has opened the other end.
    let script = "mkfifo waits.cl; set -m
        eggsel cc clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -x cl waits.cl -o out &
        exec 3> waits.cl; ls \"$TMPDIR\" | wc -l; kill -$SIGNAL $!; wait $! || echo $?
        trap '' PIPE; echo more >&3 || echo nobody reads";
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let outcome = Project::new().run("", &format!("SIGNAL={signal}; ({script}) || true"));
        assert_eq!(outcome.stdout, format!("1\n{status}\nnobody reads\n"), "{}", outcome.stderr);
    }
}
