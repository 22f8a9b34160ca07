//! Every line that declares a rule, a tile or a copy fires on some input here, or has a reason in `exceptions.txt`.

#[path = "../common/mod.rs"]
mod common;
mod term;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use common::{Run, eggsel, files};
use term::{Function, Term};

const HLX: &str = "hexagonv85";

/// Running a function costs several times what counting its rules does, so one term in this many is run.
const STRIDE: usize = 7;
/// The files of MIR and IR are for these processors.
const FOLDERS: [(&str, &str, &str); 2] =
    [("tests/witnesses/amdgpu", "gfx1100", "mir"), ("tests/witnesses/hlx", HLX, "ll")];

/// The functions that the terms stand for, by processor and selector. Each says whether `check` can run it.
type Functions = BTreeMap<(String, &'static str), Vec<(String, bool)>>;

fn functions() -> Functions {
    let mut functions = Functions::new();
    for (folder, cpu, _) in FOLDERS {
        files(folder, "txt").iter().for_each(|path| add_functions(path, cpu, &mut functions));
    }
    functions
}

/// Each choice from each group in braces. Groups that are spelt alike make the same choice.
fn choices(text: &str) -> Vec<String> {
    let Some((start, end)) = text.find('{').zip(text.find('}')) else { return vec![text.to_owned()] };
    text[start + 1..end]
        .split(',')
        .flat_map(|choice| choices(&text.replace(&text[start..=end], choice)))
        .collect()
}

fn add_functions(path: &Path, usual_cpu: &str, functions: &mut Functions) {
    let (text, family) = (fs::read_to_string(path).unwrap(), path.file_stem().unwrap().to_str().unwrap());
    let (mut abbreviations, mut with) = (HashMap::new(), Vec::new());
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.starts_with(';')) {
        if let Some(words) = line.strip_prefix("with ") {
            with = words.split(' ').collect();
        } else if let Some(definition) = line.strip_prefix("let ") {
            for choice in choices(definition) {
                let [Term::Atom(name), term] = &term::parse(&choice)[..] else { panic!("{line}") };
                abbreviations.insert(name.clone(), term.clone());
            }
        } else if line.is_empty() {
            with.clear();
        } else {
            let cpu = with.iter().copied().find(|word| word.starts_with("gfx")).unwrap_or(usual_cpu);
            let selector = if with.contains(&"greedy") { "greedy" } else { "egraph" };
            let list = functions.entry((cpu.to_owned(), selector)).or_default();
            let terms = line.split("  ").flat_map(choices).flat_map(|choice| term::parse(&choice));
            for (term, index) in terms.zip(1..) {
                let (modes, body) = (modes(&with), Function::body(&term, cpu == HLX, &abbreviations));
                let name = format!("{family}.{number}.{index}");
                let text = format!("---\nname: {name}\ntracksRegLiveness: true\n{modes}body: |\n{body}...\n");
                list.push((text, !with.contains(&"unchecked")));
            }
        }
    }
}

fn modes(with: &[&str]) -> String {
    let off = |mode: &str| match mode.strip_suffix("-denormals") {
        Some(floats) => {
            format!("    {floats}-input-denormals: false\n    {floats}-output-denormals: false\n")
        }
        None => format!("    {mode}: false\n"),
    };
    let lines: String = with.iter().filter_map(|word| word.strip_prefix("no-")).map(off).collect();
    if lines.is_empty() { lines } else { format!("machineFunctionInfo:\n  mode:\n{lines}") }
}

/// Runs `command` on every `stride`th function and on the files. The functions stay in the folder `name`.
fn run(command: &[&str], name: &str, stride: usize) -> Vec<Run> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let run_one = |((cpu, selector), list): ((String, &str), Vec<(String, bool)>)| {
        let wanted = list.into_iter().filter(|&(_, can_run)| can_run || command[0] != "check");
        let module: String = wanted.step_by(stride).map(|(text, _)| text).collect();
        let mut paths = vec![folder.join(format!("{cpu}-{selector}.mir"))];
        fs::write(&paths[0], format!("# cpu: {cpu}\n{module}")).unwrap();
        let own = FOLDERS.into_iter().filter(|&(_, own, _)| own == cpu && selector == "egraph");
        paths.extend(own.flat_map(|(folder, _, extension)| files(folder, extension)));
        let paths: Vec<_> = paths.iter().map(|path| path.to_str().unwrap()).collect();
        eggsel(&[command, &paths, &["--selector", selector]].concat(), "")
    };
    functions().into_iter().map(run_one).collect()
}

#[test]
fn every_rule_fires_or_has_a_reason() {
    let listing = |selector| eggsel(&["rules", "--csv", "--selector", selector], "").succeeded();
    let mut reports = vec![listing("egraph"), listing("greedy")];
    for report in run(&["rules", "--csv"], "witnesses", 1) {
        assert!(report.stderr.contains(" 0 not selected"), "{}", report.stderr);
        reports.push(report.succeeded());
    }
    let mut lines = BTreeMap::<&str, (Vec<&str>, bool)>::new();
    for row in reports.iter().flat_map(|report| report.lines().skip(1)) {
        let columns: Vec<_> = row.split(',').collect();
        let (names, has_fired) = lines.entry(columns[2]).or_default();
        names.push(columns[0]);
        *has_fired |= columns.get(3).is_some_and(|&fired| fired != "0");
    }
    lines.retain(|_, (_, has_fired)| !*has_fired);

    let mut faults = Vec::new();
    let rows = include_str!("exceptions.txt").lines().filter(|row| !row.is_empty() && !row.starts_with(';'));
    for row in rows {
        let [file, names, _reason] = row.split(" | ").collect::<Vec<_>>()[..] else { panic!("{row}") };
        for name in names.split(' ') {
            let is_named = |(place, (names, _)): &(&&str, &(Vec<&str>, bool))| {
                place.split(':').next() == Some(file) && names.contains(&name)
            };
            match lines.iter().find(is_named).map(|(&place, _)| place) {
                Some(place) => _ = lines.remove(place),
                None => {
                    faults.push(format!("{file}: `{name}` fires or is gone; take it out of exceptions.txt"))
                }
            }
        }
    }
    faults.extend(lines.iter().map(|(place, (names, _))| format!("{place}: `{}` has no witness", names[0])));
    assert!(faults.is_empty(), "see tests/witnesses/README.md\n{}", faults.join("\n"));
}

#[test]
fn a_sample_of_the_witnesses_runs_right() {
    let faults: String = run(&["check", "--trials", "3"], "witnesses-sample", STRIDE)
        .into_iter()
        .filter(|report| report.status != 0)
        .flat_map(|report| [report.stdout, report.stderr])
        .collect();
    assert!(faults.is_empty(), "{faults}");
}
