//! The table in `lowering.txt`: each row is short enough, and right.

use crate::{TYPES, hlx, passes, with_words};

/// `statement`, with its splat written out.
fn with_splat(statement: &str) -> String {
    let Some((before, rest)) = statement.split_once("K(") else { return statement.to_owned() };
    let (value, after) = rest.split_once(')').unwrap();
    let (ty, count, bits) =
        before.split([' ', '(']).find_map(|word| TYPES.into_iter().find(|it| it.0 == word)).unwrap();
    if !value.starts_with('%') {
        return format!("{before}splat (i{bits} {value}){after}");
    }
    format!(
        "%i = insertelement {ty} poison, i{bits} {value}, i64 0
         %k = shufflevector {ty} %i, {ty} poison, <{count} x i32> zeroinitializer
         {before}%k{after}"
    )
}

/// The function for each row and type, and the most words that it may take.
fn functions() -> Vec<(String, usize)> {
    let mut functions = Vec::new();
    for line in include_str!("lowering.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let [name, columns, signature, body] = line.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        for (ty, words) in columns.split(' ').map(|column| column.split_once(':').unwrap()) {
            let (_, count, bits) = TYPES.into_iter().find(|it| it.0 == ty).unwrap();
            let typed = |text: &str| {
                with_words(text, |word| match word {
                    "T" => Some(ty.to_owned()),
                    "E" => Some(format!("i{bits}")),
                    "M" => Some(format!("<{count} x i1>")),
                    _ => None,
                })
            };
            let (signature, body) = (typed(signature), typed(body));
            let (result, arguments) = signature.split_once(' ').unwrap();
            let body = body.split("; ").map(with_splat).collect::<Vec<_>>().join("\n");
            let value = if result == "void" { "" } else { " %r" };
            let text =
                format!("define {result} @{name}_{ty}{arguments} {{\n{body}\nret {result}{value}\n}}\n");
            functions.push((text, words.parse().unwrap()));
        }
    }
    functions
}

fn module() -> String {
    functions().into_iter().map(|(text, _)| text).collect()
}

#[test]
fn no_row_takes_more_words() {
    let mir = hlx(&["compile", "--emit", "mir"], &module()).succeeded();
    let (selected, functions) = (mir.split("\nname: ").skip(1).collect::<Vec<_>>(), functions());
    assert_eq!(selected.len(), functions.len());
    for (code, (_, most)) in selected.into_iter().zip(functions) {
        let words = code.matches(" LX_").count() + code.matches("16b_pseudo").count();
        assert!(words <= most, "{words} words in place of {most}: {code}");
    }
}

#[test]
fn every_row_is_right_with_each_selector() {
    for options in [["--effort", "default"], ["--effort", "fast"], ["--selector", "greedy"]] {
        passes(&[&options[..], &["--trials", "2"]].concat(), &module());
    }
}
