//! The rule and target files are embedded in the binary, so a change to one must rebuild it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(not(feature = "live-rules")) {
        println!("cargo::rerun-if-changed=rewrites");
        println!("cargo::rerun-if-changed=targets");
    }
}
