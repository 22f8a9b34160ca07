//! Makes a failing program small: first its bytes, then its instructions.

use super::program;
use crate::verify::generate::shrink_bytes;

/// The smallest program found that still `fails`, given that the one from `bytes` does.
pub fn shrink(bytes: &[u8], lanes: u16, fails: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<String> =
        shrink_bytes(bytes, |bytes| program(bytes, lanes), &fails).lines().map(str::to_owned).collect();
    loop {
        let before = lines.len();
        for index in (0..lines.len()).rev() {
            let smaller = simpler_lines(&lines, index)
                .into_iter()
                .map(without_dead_code)
                .find(|lines| fails(&joined(lines)));
            lines = smaller.unwrap_or(lines);
        }
        if lines.len() == before {
            return joined(&lines);
        }
    }
}

fn joined(lines: &[String]) -> String {
    lines.join("\n") + "\n"
}

/// The register and the type that a line defines, if it defines exactly one.
fn definition(line: &str) -> Option<(&str, &str)> {
    line.trim().split_once(" = ")?.0.split_once(":_").filter(|(_, ty)| !ty.contains('%'))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive([' ', ',', ':'])
}

fn mentions(line: &str, register: &str) -> bool {
    words(line).any(|word| word.trim_end_matches([' ', ',', ':']) == register)
}

/// The program without a store, or with the users of a value reading one of its operands or an argument.
fn simpler_lines(lines: &[String], index: usize) -> Vec<Vec<String>> {
    let Some(line) = lines.get(index) else { return Vec::new() };
    let others = || lines[..index].iter().chain(&lines[index + 1..]);
    // Replacing any of these could break the structure of control flow, or make an access unsafe.
    let is_structural = ["G_PHI", "amdgcn.if", "amdgcn.loop", "(p1)", "COPY $", "G_CONSTANT"]
        .iter()
        .any(|word| line.contains(word));
    let Some((register, ty)) = definition(line).filter(|_| !is_structural) else {
        return if line.contains("G_STORE") { vec![others().cloned().collect()] } else { Vec::new() };
    };
    let stands_in = |earlier: &'_ String| {
        let (other, other_ty) = definition(earlier)?;
        (other_ty == ty && (mentions(line, other) || earlier.contains("COPY $"))).then(|| other.to_owned())
    };
    let replaced = |other: String| {
        let swap = |word: &str| {
            if mentions(word, register) { word.replace(register, &other) } else { word.to_owned() }
        };
        others().map(|line| words(line).map(swap).collect()).collect()
    };
    lines[..index].iter().filter_map(stands_in).map(replaced).collect()
}

fn without_dead_code(mut lines: Vec<String>) -> Vec<String> {
    for index in (0..lines.len()).rev() {
        let is_read = |register: &str| {
            lines.iter().enumerate().any(|(at, line)| at != index && mentions(line, register))
        };
        if definition(&lines[index]).is_some_and(|(register, _)| !is_read(register)) {
            lines.remove(index);
        }
    }
    lines
}
