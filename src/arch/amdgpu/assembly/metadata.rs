//! A kernel's arguments, from the YAML that tells the runtime how to pass them.

/// One entry of `.args`.
#[derive(Clone, Copy, Debug, Default)]
pub struct KernelArgument<'a> {
    pub name: Option<&'a str>,
    pub offset: u64,
    pub size: u64,
    /// Such as `global_buffer`, `by_value` or `hidden_group_size_x`.
    pub kind: &'a str,
}

/// The items of the outermost list in `lines`.
fn items<'l, 'a>(lines: &'l [&'a str]) -> Vec<&'l [&'a str]> {
    let dash = |line: &str| line.trim_start().starts_with("- ").then(|| line.len() - line.trim_start().len());
    let outermost = lines.iter().filter_map(|line| dash(line)).min();
    let items = lines.chunk_by(|_, next| dash(next).is_none() || dash(next) != outermost);
    items.filter(|item| dash(item[0]).is_some()).collect()
}

/// The value of the first `key` in `lines`.
fn value<'a>(lines: &[&'a str], key: &str) -> Option<&'a str> {
    let in_line = |line: &&'a str| line.trim_start_matches([' ', '-']).strip_prefix(key)?.strip_prefix(':');
    lines.iter().find_map(in_line).map(|value| value.trim().trim_matches(['\'', '"']))
}

pub fn arguments_of<'a>(metadata: &[&'a str], kernel: &str) -> Option<Vec<KernelArgument<'a>>> {
    let is_wanted =
        |item: &&[&str]| value(item, ".symbol").and_then(|symbol| symbol.strip_suffix(".kd")) == Some(kernel);
    let own = items(metadata).into_iter().find(is_wanted)?;
    let Some(start) = own.iter().position(|line| line.trim_end().ends_with(".args:")) else {
        return Some(Vec::new());
    };
    let column = own[start].find('.')?;
    let is_inside = |line: &&&str| line.find('.').is_none_or(|at| at > column);
    let list = &own[start + 1..][..own[start + 1..].iter().take_while(is_inside).count()];
    let argument = |item: &[&'a str]| {
        let number = |key| value(item, key)?.parse().ok();
        let (name, kind) = (value(item, ".name"), value(item, ".value_kind")?);
        Some(KernelArgument { name, offset: number(".offset")?, size: number(".size")?, kind })
    };
    items(list).into_iter().map(argument).collect()
}
