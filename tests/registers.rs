//! Selection heeds register pressure: in the order of a block, and at the steps of occupancy.

mod common;

use common::eggsel;

fn generic(cpu: &str, instructions: &str) -> String {
    format!(
        "# cpu: {cpu}\n---\nname: f\nbody: |\n  bb.0:\n    liveins: $vgpr0, $sgpr0
    %p:_(p3) = COPY $vgpr0\n    %s:_(s32) = COPY $sgpr0\n{instructions}    SI_RETURN\n"
    )
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| format!("    {}\n", line(index))).collect()
}

/// Loads `%x0` and on from `%p`.
fn loads(count: usize, kind: &str) -> String {
    each(count, |i| {
        format!(
            "%o{i}:_(s32) = G_CONSTANT i32 {}\n    %p{i}:_(p3) = G_PTR_ADD %p, %o{i}
    %x{i}:_(s32) = G_LOAD %p{i} :: ({kind} (s32), addrspace 3)",
            8 * i
        )
    })
}

fn product_of_loads(between: &str) -> Vec<String> {
    let products = each(7, |i| format!("%y{}:_(s32) = G_FMUL %y{i}, %x{}", i + 1, i + 1));
    let store = "    G_STORE %y7, %p :: (store (s32), addrspace 3)\n";
    let source = generic(
        "gfx1100",
        &format!("{}{between}    %y0:_(s32) = COPY %x0\n{products}{store}", loads(8, "load")),
    );
    eggsel(&["check", "-"], &source).succeeded();
    let code = eggsel(&["select", "-"], &source).succeeded();
    let opcodes = code.split_whitespace().filter(|word| word.starts_with("DS_") || word.starts_with("V_MUL"));
    opcodes.map(|opcode| opcode.split('_').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn a_load_waits_for_its_use() {
    assert_eq!(product_of_loads("")[..5], ["READ", "READ", "MUL", "READ", "MUL"]);
}

#[test]
fn a_load_does_not_pass_a_store() {
    let order = product_of_loads("    G_STORE %s, %p3 :: (store (s32), addrspace 3)\n");
    let store = order.iter().position(|word| word == "WRITE").unwrap();
    assert_eq!(order[..store].iter().filter(|word| *word == "READ").count(), 8, "{order:?}");
}

/// Each `%y` may be kept for the last block, or computed there again.
#[test]
fn pressure_decides_just_above_a_step_and_explain_says_so() {
    let explained = |count: usize| {
        let store = |value: &str| format!("G_STORE %{value}, %p :: (volatile store (s32), addrspace 3)");
        let first =
            each(count, |i| format!("%y{i}:_(s32) = G_ADD %x{i}, %five\n    {}", store(&format!("y{i}"))));
        let turn = |i: usize| {
            format!("%t{i}:_(s32) = G_XOR %m{i}, %x0\n    %m{}:_(s32) = G_MUL %t{i}, %five", i + 1)
        };
        let work = each(240, turn) + &each(1, |_| store("m240"));
        let last = each(count, |i| format!("{}\n    {}", store(&format!("x{i}")), store(&format!("y{i}"))));
        let source = generic(
            "gfx900",
            &format!(
                "    %five:_(s32) = G_CONSTANT i32 5\n{}{first}    G_BR %bb.1\n  bb.1:
    %m0:_(s32) = COPY %x0\n{work}    G_BR %bb.2\n  bb.2:\n{last}",
                loads(count, "volatile load")
            ),
        );
        eggsel(&["explain", "-"], &source).succeeded()
    };
    assert!(explained(12).contains("register pressure decided: the cheapest cover costs"));
    assert!(!explained(6).contains("register pressure"));
}
