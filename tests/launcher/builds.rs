//! Each kind of build gives eggsel's device code, with the symbols and metadata of plain clang's.

use std::fs;

use regex::Regex;

use crate::Project;
use crate::common::files;

const KERNEL: &str = "#include <hip/hip_runtime.h>
    __device__ int mix(int);
    __device__ int offset = 3;
    __global__ void fill(int *x) { __shared__ int tile[64]; tile[threadIdx.x] = mix(x[threadIdx.x]); x[threadIdx.x] = tile[offset]; }
    int main() { fill<<<1, 64>>>(nullptr); }";
const CALLEE: &str = "#include <hip/hip_runtime.h>
    __device__ __attribute__((noinline)) int mix(int x) { return 1000 - 5 * x; }";

/// One processor's part of a program.
#[derive(Debug)]
struct DeviceCode {
    /// The processor, the symbols and the metadata, without what depends on the selector.
    interface: Vec<String>,
    mnemonics: Vec<String>,
}

impl Project {
    /// Finds each AMDGPU ELF file in `name`.
    fn device_code(&self, name: &str) -> Vec<DeviceCode> {
        let bytes = fs::read(self.path(name)).unwrap();
        let starts =
            (0..bytes.len() - 20).filter(|&at| bytes[at..].starts_with(b"\x7fELF") && bytes[at + 18] == 0xe0);
        let own =
            Regex::new(r"(?m)^ *\d+: \w+ +\d+|__hip_cuid_\w+|\.[asv]gpr_count: +\d+|AMDGPU +0x\w+").unwrap();
        let read = |start: usize| {
            fs::write(self.path("device"), &bytes[start..]).unwrap();
            let tool = |command: &str| self.run("", &format!("{command} device")).succeeded();
            let listed = tool("llvm-readelf-22 -h device | grep Flags; llvm-readelf-22 --dyn-syms --notes");
            let mut interface: Vec<_> = own.replace_all(&listed, "").lines().map(str::to_owned).collect();
            let code = tool("llvm-objdump-22 -d");
            let mnemonics = code.lines().filter_map(|line| line.strip_prefix('\t')?.split(' ').next());
            let mut mnemonics: Vec<_> =
                mnemonics.filter(|name| name.starts_with("v_")).map(str::to_owned).collect();
            interface.sort();
            mnemonics.sort();
            DeviceCode { interface, mnemonics }
        };
        let mut found: Vec<_> = starts.map(read).collect();
        found.sort_by(|a, b| a.interface.cmp(&b.interface));
        found
    }

    /// Builds `product` with plain clang and through the launcher, and compares.
    fn builds(&self, script: &str, product: &str, processors: usize) {
        self.run("", script).succeeded();
        let plain = self.device_code(product);
        self.run("eggsel cc --verify --record recorded", script).succeeded();
        let own = self.device_code(product);
        assert_eq!(own.len(), processors, "{script}");
        let mut recorded = Vec::new();
        for folder in fs::read_dir(self.path("recorded")).unwrap() {
            let modules = files(folder.unwrap().path().to_str().unwrap(), "ll");
            let compile = |path: &std::path::PathBuf| {
                self.run("", &format!("eggsel compile '{}' --emit obj -o alone.o", path.display()))
                    .succeeded();
                self.device_code("alone.o").remove(0).mnemonics
            };
            let mut mnemonics: Vec<_> = modules.iter().flat_map(compile).collect();
            mnemonics.sort();
            recorded.push(mnemonics);
        }
        for (own, plain) in own.iter().zip(&plain) {
            assert_eq!(own.interface, plain.interface, "{script}");
            assert!(own.interface.iter().any(|line| line.ends_with(".kd")), "{own:?}");
            assert_ne!(own.mnemonics, plain.mnemonics, "{script}");
            assert!(recorded.contains(&own.mnemonics), "{script}: {own:?} is none of {recorded:?}");
        }
        fs::remove_dir_all(self.path("recorded")).unwrap();
    }
}

#[test]
#[ignore = "needs clang-22, lld-22 and llc-22"]
fn an_opencl_code_object() {
    let project = Project::new().with("the options", "-g\n-o 'my scale.hsaco'\r\n");
    for script in [
        "cl examples/scale.cl @'the options'",
        "cl -c examples/scale.cl; cl scale.o -o 'my scale.hsaco'",
        "cl -S examples/scale.cl; cl scale.s -o 'my scale.hsaco'",
        "cl -flto -fuse-ld=lld-22 -x cl - -o 'my scale.hsaco' < examples/scale.cl",
    ] {
        project.builds(script, "my scale.hsaco", 1);
    }
}

#[test]
#[ignore = "needs clang-22, lld-22 and llc-22"]
fn a_hip_program_for_two_processors() {
    let project = Project::new();
    for options in ["", "-g -save-temps", "--offload-new-driver"] {
        project.builds(&format!("hip {options} examples/hip/dot.hip -o 'my dot'"), "my dot", 2);
        assert_eq!(project.run("", "'./my dot'").stdout, "no GPU\n");
    }
}

#[test]
#[ignore = "needs clang-22, lld-22 and llc-22"]
fn a_hip_program_with_relocatable_device_code() {
    let project = Project::new().with("the kernel.hip", KERNEL).with("the callee.hip", CALLEE);
    for script in [
        "hip -fgpu-rdc the\\ *.hip -o program",
        "hip -fgpu-rdc -c the\\ *.hip; hip -fgpu-rdc --hip-link the\\ *.o -o program",
        "hip -fgpu-rdc -c the\\ *.hip; ar rc libmix.a 'the callee.o'; hip -fgpu-rdc --hip-link 'the kernel.o' -L. -lmix -o program",
        "hip -fgpu-rdc --offload-new-driver -c the\\ *.hip; hip -fgpu-rdc --offload-new-driver --hip-link the\\ *.o -o program",
    ] {
        project.builds(script, "program", 2);
    }
}

#[test]
#[ignore = "needs clang-22, lld-22 and llc-22"]
fn thin_lto_gives_several_modules_for_one_link() {
    let project = Project::new().with("other.cl", "kernel void other(global int *x) { *x = 1000 - 5 * *x; }");
    project.builds("cl -flto=thin examples/scale.cl other.cl -o both.hsaco", "both.hsaco", 1);
}

#[test]
#[ignore = "needs cmake, clang-22, lld-22 and llc-22"]
fn a_cmake_project() {
    let script = r#"rm -rf 'my build'
        cmake -S examples/hip -B 'my build' -DCMAKE_BUILD_TYPE=Release -DCMAKE_HIP_ARCHITECTURES='gfx942;gfx1100' \
            -DCMAKE_HIP_COMPILER_LAUNCHER="$(echo $CC | sed "s/ /;/g; s|recorded|$PWD/recorded|")"
        cmake --build 'my build'"#;
    Project::new().builds(script, "my build/dot", 2);
}

#[test]
#[ignore = "needs clang-22"]
fn c_for_hlx() {
    let script = "clang-22 --target=hexagon -O2 -S -emit-llvm examples/gain.c
        eggsel compile gain.ll --cpu hexagonv85 -o steps.s; eggsel compile gain.ll --cpu hexagonv85 --emit obj -o steps.o
        eggsel cc --cpu hexagonv85 clang-22 -O2 -S examples/gain.c; cmp gain.s steps.s
        eggsel cc --cpu hexagonv85 --record ir clang-22 --target=hexagon -O2 -c examples/gain.c; cmp gain.o steps.o
        eggsel check ir --trials 2";
    let project = Project::new();
    assert!(project.run("", script).succeeded().starts_with("1 passed"));
    project
        .run("", "eggsel cc clang-22 --target=hexagon -c examples/gain.c")
        .failed(1, &["--cpu hexagonv85"]);
}
