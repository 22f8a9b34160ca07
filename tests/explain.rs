//! `eggsel explain` and `eggsel rules`.

mod common;

use std::collections::BTreeMap;
use std::process::Command;

use common::{AWKWARD_NAME, awkward_function, eggsel, function, run};
use serde_json::Value;

/// The line of each instruction is its number plus 6.
const SCALED: &str = "
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = COPY $sgpr4
    %2:_(s32) = G_CONSTANT i32 8
    %3:_(s32) = G_MUL %1, %2
    %4:_(s32) = G_ADD %3, %0
    $vgpr0 = COPY %4
    SI_RETURN implicit $vgpr0";

fn explain(options: &[&str], mir: &str) -> String {
    eggsel(&[&["explain", "-", "--cpu", "gfx1100"], options].concat(), mir).succeeded()
}

/// The text of the line that `NAME at FILE:LINE` in `explanation` points at.
fn cited_line(explanation: &str, name: &str) -> String {
    let place = explanation.split_once(&format!("{name} at ")).unwrap().1.lines().next().unwrap();
    let (file, line) = place.split_once(':').unwrap();
    std::fs::read_to_string(file).unwrap().lines().nth(line.parse::<usize>().unwrap() - 1).unwrap().to_owned()
}

#[test]
fn an_instruction_has_its_cost_lines_rules_bank_and_runner_up() {
    let text = explain(&[], &function(SCALED));
    let reasons = text.split_once("V_LSHL_ADD_U32_e64").unwrap().1;
    for words in [
        "cost       17",
        "9: %3:_(s32) = G_MUL %1, %2",
        "10: %4:_(s32) = G_ADD %3, %0",
        "v: it differs between lanes, so it cannot be in s",
        "V_ADD_U32(v, s) at cost 16, after S_LSHL_B32; the function would cost 14 more",
    ] {
        assert!(reasons.contains(words), "no `{words}` in:\n{text}");
    }
    assert!(cited_line(reasons, "mul-by-power-of-2").contains("mul-by-power-of-2"));
}

#[test]
fn a_chain_runs_through_the_e_graph_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let rules = folder.path().join("chain.lisp");
    let chain = "(version 1)
        (rule second (add (or ?x ?y) (and ?x ?y)) => (add ?x ?y))
        (rule idle (and ?x ?y) => (not (or (not ?x) (not ?y))))
        (rule first (add (xor ?x ?y) (shl (and ?x ?y) 1)) => (add (or ?x ?y) (and ?x ?y)))";
    std::fs::write(&rules, chain).unwrap();
    let options = ["examples/carry_save.mir", "--rules", rules.to_str().unwrap()];
    let text = eggsel(&[&["explain"], &options[..]].concat(), "").succeeded();
    let at = |words: &str| text.find(words).unwrap_or_else(|| panic!("no `{words}` in:\n{text}"));
    assert!(at("G_XOR") < at("G_SHL") && at("chain.lisp:4") < at("chain.lisp:2"));
    assert!(!text.contains("idle"), "{text}");

    let counts = eggsel(&[&["rules", "--csv"], &options[..]].concat(), "").succeeded();
    let counts_of =
        |name: &str| counts.lines().find(|line| line.starts_with(name)).unwrap().rsplit_once(':').unwrap().1;
    assert_eq!(
        [counts_of("first,rule"), counts_of("second,rule"), counts_of("idle,rule")],
        ["4,1,1", "2,1,1", "3,1,0"]
    );
}

#[test]
fn explaining_changes_no_choice() {
    for path in common::files("benches/inputs", "mir") {
        let path = path.to_str().unwrap();
        let explained = eggsel(&["explain", path], "").succeeded();
        let code = explained.lines().filter(|line| line.starts_with("  ") && !line.starts_with("   "));
        let selected = common::body(&eggsel(&["select", path], "").succeeded());
        let is_code =
            |line: &&str| !["bb.", "successors:", "liveins:"].iter().any(|word| line.starts_with(word));
        assert!(
            code.map(str::trim)
                .eq(selected.lines().take_while(|line| !line.starts_with("legalized:")).filter(is_code)),
            "{path}"
        );
    }
}

#[test]
fn the_export_is_the_problem_that_was_solved() {
    /// The cheapest tree, which here shares nothing that has a cost.
    fn cheapest(nodes: &BTreeMap<String, Value>, class: &Value, depth: u32) -> f64 {
        let cost = |node: &Value| {
            let children = node["children"].as_array().unwrap().iter();
            let below =
                children.map(|child| cheapest(nodes, &nodes[child.as_str().unwrap()]["eclass"], depth - 1));
            node["cost"].as_f64().unwrap() + below.sum::<f64>()
        };
        nodes
            .values()
            .filter(|node| depth > 0 && node["eclass"] == *class)
            .map(cost)
            .fold(f64::INFINITY, f64::min)
    }
    let graph: Value = serde_json::from_str(&explain(&["--export"], &function(SCALED))).unwrap();
    let nodes = serde_json::from_value(graph["nodes"].clone()).unwrap();
    let roots = graph["root_eclasses"].as_array().unwrap();
    assert_eq!(roots.iter().map(|root| cheapest(&nodes, root, 4)).sum::<f64>(), 17.0);
}

#[test]
fn a_drawing_needs_one_function_and_a_block_that_exists() {
    let two = function(SCALED) + &awkward_function(SCALED);
    eggsel(&["explain", "-", "--cpu", "gfx1100", "--dot"], &two).failed(2, &["2 functions", "--function"]);
    eggsel(&["explain", "examples/saxpy.mir", "--block", "9"], "")
        .failed(2, &["no block `9`", "bb.2.update"]);
    let dot = explain(&["--dot", "--function", AWKWARD_NAME], &two);
    assert!(dot.contains(r#"label="<b>\"x\",y, bb.0"#) && dot.contains("subgraph cluster_"), "{dot}");
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_renders_the_drawing_and_keeps_names_as_text() {
    let render = |dot: String| run(Command::new("dot").arg("-Tsvg"), &dot).succeeded();
    let svg = render(explain(&["--dot"], &awkward_function(SCALED)));
    assert!(svg.contains("&lt;b&gt;&quot;x&quot;,y") && svg.contains("V_LSHL_ADD_U32"), "{svg}");
    let update = eggsel(&["explain", "examples/saxpy.mir", "--block", "update", "--dot"], "").succeeded();
    assert!(render(update).contains("V_FMAC_F32"));
}

#[test]
fn every_kind_of_rule_is_listed_unless_it_is_disabled() {
    let listing = eggsel(&["rules", "--cpu", "gfx942", "--disable", "xor-*"], "").succeeded();
    let rows: Vec<Vec<_>> = listing.lines().map(|line| line.split_whitespace().collect()).collect();
    for kind in ["simplify", "expand", "legalize", "rule", "tile", "copy", "instruction"] {
        assert!(rows.iter().any(|row| row[1] == kind && row[2].contains(".lisp:")), "{kind}");
    }
    assert!(
        rows.iter().any(|row| row[0] == "and-self") && !rows.iter().any(|row| row[0].starts_with("xor-"))
    );
}

#[test]
fn hlx_is_explained_by_the_lines_of_its_generic_mir() {
    let arguments = ["explain", "benches/inputs/hlx/smooth.ll", "--cpu", "hexagonv85"];
    let text = eggsel(&arguments, "").succeeded();
    let generic = eggsel(&[&arguments[..], &["--generic"]].concat(), "").succeeded();
    let cited = text.lines().find(|line| line.contains("G_STORE")).unwrap();
    let number: usize = cited.split(':').next().unwrap().split(' ').next_back().unwrap().parse().unwrap();
    assert!(generic.lines().nth(number - 1).unwrap().contains("G_STORE"), "{cited}");
    assert!(text.contains("at targets/hlx/"), "{text}");
}

#[test]
fn the_listing_is_of_the_selector_that_is_asked_for() {
    let lists = |selector| {
        let listing = eggsel(&["rules", "--cpu", "hexagonv85", "--selector", selector], "").succeeded();
        listing.contains("funnel-by-word")
    };
    assert!(lists("greedy") && !lists("egraph"));
}
