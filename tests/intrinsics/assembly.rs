//! Reads assembly in a way that does not depend on register allocation: each half of a register is named
//! after the argument that was moved into it.

use std::collections::HashMap;

/// What a half holds if an instruction computed it.
const UNKNOWN: &str = "?";
/// These read their first operand.
const READ_FIRST: [&str; 11] = [
    "store",
    "atomic",
    "dpp",
    "permlane16",
    "permlanex16",
    "smfmac",
    "swmmac",
    "gws",
    "setreg",
    "prefetch",
    "nortn",
];

#[derive(Default)]
struct Origins(HashMap<String, String>);

/// The halves of the registers that `operand` names, if it names any.
fn halves(operand: &str) -> Option<Vec<String>> {
    let (bank, numbers) = operand.split_at_checked(1).filter(|(bank, _)| ["v", "s", "a"].contains(bank))?;
    if let Some((number, "l" | "h")) = numbers.split_once('.') {
        return number.parse::<u16>().ok().map(|_| vec![operand.to_owned()]);
    }
    let range = numbers.trim_matches(['[', ']']);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let numbers = first.parse::<u16>().ok()?..=last.parse().ok()?;
    Some(numbers.flat_map(|number| ["l", "h"].map(|half| format!("{bank}{number}.{half}"))).collect())
}

impl Origins {
    fn read(&self, operand: &str) -> Vec<String> {
        let origin = |half: String| self.0.get(&half).cloned().unwrap_or(half);
        halves(operand).map_or(vec![operand.to_owned(); 2], |halves| halves.into_iter().map(origin).collect())
    }

    /// The halves that an instruction writes, with their origins.
    fn effect(&self, mnemonic: &str, operands: &[&str]) -> Vec<(String, String)> {
        let moves =
            ["_mov_b", "v_accvgpr"].iter().any(|name| mnemonic.contains(name)) && !mnemonic.contains("dpp");
        let moved = match operands {
            [to, from, "dst_sel:WORD_1", "dst_unused:UNUSED_PRESERVE", "src0_sel:DWORD"] if moves => {
                vec![self.read(to).remove(0), self.read(from).remove(0)]
            }
            [_, from, ..] if moves && !mnemonic.ends_with("sdwa") => self.read(from),
            [_, high, low, picks] if mnemonic == "v_perm_b32" && self.read(picks)[0] == "0x5040100" => {
                vec![self.read(low).remove(0), self.read(high).remove(0)]
            }
            _ => Vec::new(),
        };
        let written =
            operands.first().filter(|_| !mnemonic.contains("store")).and_then(|first| halves(first));
        written
            .unwrap_or_default()
            .into_iter()
            .zip(moved.into_iter().chain(std::iter::repeat(UNKNOWN.into())))
            .collect()
    }
}

/// The words of each instruction of `function` whose mnemonic starts with `wanted`.
pub fn instructions(text: &str, function: &str, wanted: &str) -> Vec<Vec<String>> {
    let body = text.split_once(&format!("\n{function}:")).unwrap().1.split(".Lfunc_end").next().unwrap();
    let (mut origins, mut found) = (Origins::default(), Vec::new());
    for line in body.lines().filter_map(|line| line.strip_prefix('\t')) {
        // There `a16` is a modifier, and no register.
        let line = if line.starts_with("image") { line.replace(" a16", " A16") } else { line.to_owned() };
        let mut effects = Vec::new();
        // A list of registers is as good as a range.
        for instruction in line.trim_start_matches("; ").split(';').next().unwrap().split(" :: ") {
            let words = instruction.split([' ', ',']).filter(|word| !word.is_empty());
            let words = words.map(|word| word.trim_start_matches('[')).map(|word| {
                match word.matches(']').count() > word.matches('[').count() {
                    true => &word[..word.len() - 1],
                    false => word,
                }
            });
            let [mnemonic, ref operands @ ..] = words.collect::<Vec<_>>()[..] else { continue };
            let mnemonic = mnemonic.trim_end_matches("_e32").trim_end_matches("_e64");
            if mnemonic.starts_with(wanted) {
                let reads_first =
                    READ_FIRST.iter().any(|name| mnemonic.contains(name)) || instruction.ends_with(" lds");
                let word = |(index, operand): (usize, &&str)| match halves(operand) {
                    Some(halves) if index == 0 && !reads_first => vec![UNKNOWN.to_owned(); halves.len()],
                    _ => origins.read(operand),
                };
                found.push(
                    [mnemonic.to_owned()]
                        .into_iter()
                        .chain(operands.iter().enumerate().flat_map(word))
                        .collect(),
                );
            }
            effects.extend(origins.effect(mnemonic, operands));
        }
        origins.0.extend(effects);
    }
    found
}

/// Whether each of `ours` has a twin in `theirs`, and the other way round.
pub fn agree(ours: &[Vec<String>], theirs: &[Vec<String>]) -> bool {
    let are_twins = |a: &Vec<String>, b: &Vec<String>| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| may_equal(a, b) || may_equal(b, a))
    };
    let covers = |these: &[Vec<String>], those: &[Vec<String>]| {
        these.iter().all(|a| those.iter().any(|b| are_twins(a, b)))
    };
    ours.len() == theirs.len() && covers(ours, theirs) && covers(theirs, ours)
}

/// The high half beside a 16-bit operand may hold anything. The low half tells a word from another.
fn may_equal(a: &str, b: &str) -> bool {
    a == b || a == UNKNOWN || (a == "0" || a.ends_with(".h")) && b.ends_with(".h")
}
