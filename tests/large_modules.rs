//! `compile` translates a large module in batches, and gives the code that one run of the translator would.
#![cfg(unix)]

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use common::{eggsel, llc};

const FUNCTIONS: usize = 450;

/// Each function has metadata of its own, reads constant memory, and calls two others: one far away, and one internal.
fn module() -> String {
    let function = |number: usize| {
        let far = (number + FUNCTIONS / 2) % FUNCTIONS;
        let name = format!("%{}", "long_name_".repeat(50));
        format!(
            "define i32 @f{number}(ptr addrspace(4) %p) #{} {{
               {name} = load i32, ptr addrspace(4) %p, !range !{number}
               %1 = call i32 @f{far}(ptr addrspace(4) %p)
               %2 = call i32 @helper(i32 {name}, i32 {name})
               %3 = add i32 %1, %2
               %4 = xor i32 %3, {name}
               ret i32 %4
             }}
             !{number} = !{{i32 0, i32 1{number}}}\n",
            number % 2
        )
    };
    let rest = r#"
        define internal i32 @helper(i32 %x, i32 %y) noinline {
          %product = mul i32 %x, %y
          ret i32 %product
        }
        define internal void @unused() {
          ret void
        }
        attributes #0 = { "amdgpu-no-dispatch-ptr" "amdgpu-no-workitem-id-x" }
        attributes #1 = { nounwind }"#;
    format!(
        "target triple = \"amdgcn-amd-amdhsa\"\n{}{rest}\n",
        (0..FUNCTIONS).map(function).collect::<String>()
    )
}

/// Returns the number of llc's runs of the translator alone.
fn compare_with_one_run(ir: &str) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let counting = folder.path().join("llc");
    fs::write(&counting, "#!/bin/sh\necho \"$*\" >> \"$0.log\"\nexec llc-22 \"$@\"\n").unwrap();
    fs::set_permissions(&counting, fs::Permissions::from_mode(0o755)).unwrap();
    let arguments = ["compile", "-", "--cpu=gfx1100", "--emit=mir", "--llc", counting.to_str().unwrap()];
    let compiled = eggsel(&arguments, ir).succeeded();

    let generic = llc(&["-mcpu=gfx1100", "-global-isel", "-stop-after=irtranslator"], ir);
    let selected = eggsel(&["select", "-", "--cpu=gfx1100"], &generic).succeeded();
    assert_eq!(compiled.lines().zip(selected.lines()).find(|(ours, expected)| ours != expected), None);
    assert_eq!(compiled.len(), selected.len());
    fs::read_to_string(folder.path().join("llc.log")).unwrap().matches("-start-before=irtranslator").count()
}

#[test]
#[ignore = "needs llc-22"]
fn batches_give_the_code_of_one_run() {
    assert!(compare_with_one_run(&module()) >= 3);
}

#[test]
#[ignore = "needs llc-22"]
fn a_module_that_cannot_be_split_is_translated_whole() {
    assert!(compare_with_one_run(&(module() + "@other = alias i32 (ptr addrspace(4)), ptr @f0\n")) >= 1);
}
