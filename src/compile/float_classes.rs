//! Carries `nofpclass(nan)` through the IR translator, which drops it, as the flag `nnan` on minima and maxima.

use rustc_hash::FxHashSet;

use crate::llvm::mir::{Token, tokens};

/// Each gives a number if both operands are numbers, and is shorter if they are known to be.
const EXTREMA: [&str; 6] = ["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"];

/// `None` if nothing changes. Lines keep their numbers.
pub fn flag_numbers(ir: &str) -> Option<String> {
    memchr::memmem::find(ir.as_bytes(), b"nofpclass")?;
    // The values of the current function that are no NaN.
    let (mut numbers, mut edited) = (FxHashSet::default(), String::new());
    for line in ir.split_inclusive('\n') {
        let all: Vec<Token<'_>> = tokens(line).collect();
        if all.iter().any(|token| token.text == "define") {
            let parameters = operands(&all).filter(|parameter| excludes_nan(parameter));
            numbers = parameters
                .filter_map(|parameter| Some(parameter.last()?.text))
                .filter(|name| name.starts_with('%'))
                .collect();
        }
        let mut flag_at = None;
        if let (Some(call), [result, equals, ..]) =
            (all.iter().position(|token| token.text == "call"), &all[..])
            && equals.text == "="
        {
            let prefix = all[call..].split(|token| token.text.starts_with(['@', '%'])).next().unwrap_or(&[]);
            let callee = all.get(call + prefix.len()).and_then(|token| token.text.strip_prefix("@llvm."));
            let is_number = |operand: &&[Token<'_>]| {
                // LLVM writes a NaN in hexadecimal. The sign of an exponent starts another token.
                let is_decimal = |token: &Token<'_>| {
                    let digits = token.text.trim_end_matches('e');
                    token.depth == 1 && digits.contains('.') && digits.parse::<f64>().is_ok()
                };
                let value = operand.last().map_or("", |token| token.text);
                excludes_nan(operand) || numbers.contains(value) || operand.iter().any(is_decimal)
            };
            let is_extremum =
                callee.and_then(|name| name.split('.').next()).is_some_and(|name| EXTREMA.contains(&name));
            flag_at = (is_extremum && operands(&all).filter(is_number).count() == 2).then(|| all[call].end());
            if flag_at.is_some() || excludes_nan(prefix) {
                numbers.insert(result.text);
            }
        }
        match flag_at {
            Some(at) => edited.extend([&line[..at], " nnan", &line[at..]]),
            None => edited += line,
        }
    }
    (edited.len() > ir.len()).then_some(edited)
}

/// The parameters or arguments in the brackets after the first global name.
fn operands<'l, 't>(line: &'l [Token<'t>]) -> impl Iterator<Item = &'l [Token<'t>]> {
    let list = line.iter().position(|token| token.text.starts_with('@')).and_then(|at| line.get(at + 2..));
    let list = list.and_then(|rest| rest.split(|token| token.depth == 0).next()).unwrap_or(&[]);
    list.split(|token| token.depth == 1 && token.text == ",")
}

fn excludes_nan(attributes: &[Token<'_>]) -> bool {
    let classes =
        attributes.iter().skip_while(|token| token.text != "nofpclass").take_while(|token| token.text != ")");
    classes.map(|token| token.text).any(|class| class == "nan" || class == "all")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_extremum_of_two_numbers_gets_the_flag() {
        let function = |body: &str| {
            format!(
                "define float @f(float nofpclass(nan inf) %a, float nofpclass(snan) %b, float %c) {{\n\
                 %d = call nofpclass(nan) float @g(float %c)\n%e = call float @g(float nofpclass(nan) %a)\n%r = {body}\n}}\n"
            )
        };
        let call =
            |name: &str, x: &str, y: &str| format!("call float @llvm.{name}.f32(float {x}, float {y})");
        for (x, y) in [("%a", "%d"), ("%a", "-2.5e+00"), ("nofpclass(inf nan) %c", "%a")] {
            let plain = call("maximum", x, y);
            assert_eq!(flag_numbers(&function(&plain)), Some(function(&plain.replace("call", "call nnan"))));
        }
        for y in ["%b", "%c", "%e", "0x7FF8000000000000"] {
            assert_eq!(flag_numbers(&function(&call("maximum", "%a", y))), None, "{y}");
        }
        assert_eq!(flag_numbers(&function(&call("pow", "%a", "%a"))), None);
        let next = format!(
            "{}define float @h(float %a) {{\n%r = {}\n}}",
            function("fneg float %a"),
            call("minimum", "%a", "%a")
        );
        assert_eq!(flag_numbers(&next), None);
    }
}
