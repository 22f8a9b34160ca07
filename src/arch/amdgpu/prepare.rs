//! Edits the IR before llc sees it, where one of llc's passes would make wrong code or none, and no flag helps.

use crate::compile::{BfloatIntrinsic, name_and_value};
use crate::llvm::mir::{IrModule, IrType, Token, tokens};

/// `None` if nothing changes.
pub fn prepare_ir(module: &str, llc_arguments: &[String]) -> Option<String> {
    let preload_count = llc_arguments.iter().rev().find_map(|argument| match name_and_value(argument) {
        ("amdgpu-kernarg-preload-count", count) => count?.parse().ok(),
        _ => None,
    });
    let marked = preload_count.map(|count| mark_preloaded_arguments(module, count));
    hide_fract_patterns(marked.as_deref().unwrap_or(module)).or(marked)
}

/// Gives `inreg` to the first `count` arguments of each kernel. llc's pass for that is off, since it also adds hidden
/// arguments, on which the translator fails.
fn mark_preloaded_arguments(text: &str, count: usize) -> String {
    let (module, mut places) = (IrModule::parse(text), Vec::new());
    for (_, kernel) in module.functions().filter(|(_, function)| function.has_keyword("amdgpu_kernel")) {
        let after_type = |mut parameter: &str| {
            let is_plain =
                matches!(IrType::parse(&mut parameter, &module)?, IrType::Leaf(_) | IrType::Vector(..));
            (is_plain && !parameter.contains("byref("))
                .then(|| parameter.as_ptr().addr() - text.as_ptr().addr())
        };
        places.extend(kernel.parameters().take(count).map_while(after_type));
    }
    places.sort_unstable();
    let (starts, ends) = ([0].into_iter().chain(places.clone()), places.into_iter().chain([text.len()]));
    Vec::from_iter(starts.zip(ends).map(|(start, end)| &text[start..end])).join(" inreg ")
}

pub fn bfloat_intrinsic(name: &str) -> BfloatIntrinsic {
    const MOVES: [&str; 16] = [
        "readfirstlane",
        "readlane",
        "writelane",
        "permlane",
        "dpp",
        "shuffle",
        "inactive",
        "wqm",
        "softwqm",
        "wwm",
        "dead",
        "load",
        "store",
        "read",
        "swap",
        "cmpswap",
    ];
    let mut words = name.strip_prefix("llvm.amdgcn.").unwrap_or("").split('.');
    match words.clone().collect::<Vec<_>>()[..] {
        ["fdot2" | "fdot2c", "f32", "bf16"] => BfloatIntrinsic::HasTwin("llvm.amdgcn.fdot2".into()),
        ["fdot2" | "mfma" | "smfmac" | "cvt", ..] => BfloatIntrinsic::HasTwin(name.replace("bf16", "f16")),
        _ if words.any(|word| MOVES.iter().any(|start| word.starts_with(start))) => BfloatIntrinsic::Moves,
        _ => BfloatIntrinsic::Computes,
    }
}

/// Puts the constant first in each `minnum` and `minimumnum` of a module that has a `floor`. `None` if nothing changes.
///
/// llc takes `minnum(x - floor(x), 0.99999994)` for `V_FRACT`. That is wrong for an infinite `x`: the minimum is then
/// the constant, and the instruction gives a NaN. llc looks for the constant only in the second place.
fn hide_fract_patterns(module: &str) -> Option<String> {
    memchr::memmem::find(module.as_bytes(), b"llvm.floor")?;
    let is_minimum = |token: &Token<'_>| {
        let name = token.text.strip_prefix("@llvm.").and_then(|rest| rest.split('.').next());
        matches!(name, Some("minnum" | "minimumnum"))
    };
    let (mut tokens, mut edited, mut copied) = (tokens(module), String::new(), 0);
    while let Some(callee) = tokens.find(is_minimum) {
        let inside: Vec<_> = tokens.by_ref().skip(1).take_while(|token| token.depth > callee.depth).collect();
        let mut arguments = inside.split(|token| token.text == "," && token.depth == callee.depth + 1);
        if let (Some([first, .., variable]), Some([second, .., constant])) =
            (arguments.next(), arguments.next())
            && variable.text.starts_with('%')
            && !constant.text.starts_with('%')
        {
            edited += &module[copied..first.start];
            edited += &module[second.start..constant.end()];
            edited += &module[variable.end()..second.start];
            edited += &module[first.start..variable.end()];
            copied = constant.end();
        }
    }
    (copied > 0).then(|| edited + &module[copied..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_constant_second_operand_of_a_minimum_moves() {
        let with_floor = |text: &str| format!("declare float @llvm.floor.f32(float)\n{text} ; end\n");
        for (before, after) in [
            (
                "@llvm.minnum.f32(float noundef %\"a, b\", float 0.5)",
                "@llvm.minnum.f32(float 0.5, float noundef %\"a, b\")",
            ),
            (
                "@llvm.minimumnum(<2 x half> %a,\n <2 x half> <half 0xH3BFF, half poison>)",
                "@llvm.minimumnum(<2 x half> <half 0xH3BFF, half poison>,\n <2 x half> %a)",
            ),
        ] {
            assert_eq!(hide_fract_patterns(&with_floor(before)), Some(with_floor(after)));
            assert_eq!(hide_fract_patterns(&with_floor(after)), None);
            assert_eq!(hide_fract_patterns(before), None);
        }
        for other in [
            "declare float @llvm.minnum.f32(float, float)",
            "@llvm.minnum.f32(float %a, float %b)",
            "@llvm.minimum.f32(float %a, float 0.5)",
            "; @llvm.minnum.f32(float %a, float 0.5)",
            "@llvm.minnum.f32(float %a,",
        ] {
            assert_eq!(hide_fract_patterns(&with_floor(other)), None, "{other}");
        }
    }
}
