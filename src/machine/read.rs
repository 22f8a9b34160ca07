//! Reads the text of a body. What it returns borrows from that text.

use smallvec::SmallVec;

use super::text::{Line, find_outside, is_plain, split_at_byte, split_outside, without_comment};
use super::{Block, Body, Instr, Label, Operand, OperandKind, RegisterFlags, Successor, Type};
use crate::error::{Error, Result};

/// What follows `%` and comes before a dot in the name of a stack object or another symbol of the function.
const SYMBOLS: [&str; 6] = ["stack", "fixed-stack", "const", "jump-table", "ir", "ir-block"];
const DEBUG_LOCATION: &str = "debug-location ";
/// These are printed like operands, after them. Selected code goes without them.
const ANNOTATIONS: [&str; 4] = ["debug-instr-number ", "mmra ", "pcsections ", "cfi-type "];

impl<'a> Body<'a> {
    pub fn read(lines: impl Iterator<Item = Line<'a>>) -> Result<Self> {
        let mut blocks: Vec<Block<'a>> = Vec::new();
        for line in lines {
            read_line(line, &mut blocks).map_err(|error| error.at_line(line.number))?;
        }
        Self::new(blocks)
    }
}

fn read_line<'a>(line: Line<'a>, blocks: &mut Vec<Block<'a>>) -> Result<()> {
    let text = line.text.trim_ascii_start();
    if text.is_empty() || text.starts_with([';', '#']) {
        return Ok(());
    }
    if text.starts_with("bb.") {
        let unreadable =
            || Error::invalid("cannot read this block label").help("one reads `bb.0:` or `bb.0.name:`");
        blocks.push(Block::new(Label::read(text).ok_or_else(unreadable)?, line.number));
        return Ok(());
    }
    let block = blocks.last_mut().ok_or_else(|| {
        Error::invalid("an instruction comes before the first block").help("put `bb.0:` above it")
    })?;
    if let Some(list) = text.strip_prefix("successors:") {
        let list = split_outside(without_comment(list), b',').map(successor);
        block.successors.get_or_insert_default().extend(list.collect::<Result<Vec<_>>>()?);
    } else if let Some(list) = text.strip_prefix("liveins:") {
        block.live_ins.extend(split_outside(without_comment(list), b','));
    } else {
        match Instr::read(text) {
            // A token's type has no bits, and so is never read.
            Err(_) if defines_token(text) => {}
            read => block.instrs.push(Instr { line: line.number, ..read? }),
        }
    }
    Ok(())
}

impl<'a> Label<&'a str> {
    /// `None` if the line is no label.
    pub fn read(line: &'a str) -> Option<Self> {
        let text = without_comment(line).strip_prefix("bb.")?;
        let (word, rest) = text.split_at(text.find(|letter| !is_plain(letter)).unwrap_or(text.len()));
        let (number, name) = word.split_once('.').map_or((word, None), |(number, name)| (number, Some(name)));
        let (number, rest) = (number.parse().ok()?, rest.trim_ascii());
        let attributes = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix("):"));
        if rest == ":" || attributes.is_some() {
            let mut listed = attributes.into_iter().flat_map(|list| split_outside(list, b','));
            let is_from_ir = name.is_some() || listed.any(|attribute| attribute.starts_with("%ir-block."));
            return Some(Self { number, name, attributes, is_from_ir });
        }
        // llc prints a name without quotes, whatever is in it, and then cannot read it. Such a name is left out.
        let has_odd_name = name.is_some() && (text.ends_with(':') || line.ends_with(':'));
        has_odd_name.then_some(Self { is_from_ir: true, ..Self::numbered(number) })
    }
}

/// Reads `%bb.2` or `%bb.2(0x40000000)`.
fn successor(text: &str) -> Result<Successor<&str>> {
    let probability = text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
    Ok(Successor { block: block_number(text)?, probability })
}

fn block_number(text: &str) -> Result<u32> {
    let number =
        text.strip_prefix("%bb.").and_then(|rest| rest.split(['.', '(', ' ', '\t']).next()?.parse().ok());
    number.ok_or_else(|| Error::invalid(format!("`{text}` is not a block")).help("one reads `%bb.2`"))
}

/// Convergence tokens limit how the optimizer may move an instruction. eggsel moves none that has one, so the reader
/// leaves out the tokens and their uses.
fn defines_token(line: &str) -> bool {
    line.contains("(s0) = ") && line.contains("CONVERGENCECTRL_")
}

fn is_token(operand: &str) -> bool {
    operand.starts_with("implicit ") && operand.ends_with("(s0)")
}

impl<'a> Instr<'a> {
    /// Its virtual registers have their names, and are not yet numbered.
    pub fn read(text: &'a str) -> Result<Self> {
        let (mut equals, mut colons, mut commas) = (None, None, SmallVec::<[usize; 16]>::new());
        let comment = find_outside(text, |at, byte| {
            match byte {
                b'=' if equals.is_none() => equals = Some(at),
                b':' if colons.is_none() && text[at..].starts_with("::") => colons = Some(at),
                b',' => commas.push(at),
                _ => {}
            }
            byte == b';' || byte == b'#' && text[..at].ends_with([' ', '\t'])
        });
        let text = text[..comment.unwrap_or(text.len())].trim_ascii_end();
        let (code, mut memory) = colons.map_or((text, ""), |at| (&text[..at], text[at + 2..].trim_ascii()));
        let equals = equals.filter(|&at| at < code.len());
        let (defs, rest) = equals.map_or(("", code), |at| (&code[..at], &code[at + 1..]));
        let (flags, opcode, mut uses) = split_at_opcode(rest.trim_ascii_start())?;
        if matches!(opcode, "G_FRAME_INDEX" | "LIFETIME_START" | "LIFETIME_END")
            && let Some(object) = without_odd_name(uses)
        {
            (uses, memory) = (object, "");
        }

        let mut operands = Vec::with_capacity(commas.len() + 1 + usize::from(!defs.is_empty()));
        for def in items(defs, text, &commas) {
            operands.push(Operand::read(def)?);
        }
        let (def_count, mut location) = (operands.len() as u32, "");
        for operand in items(uses, text, &commas) {
            let is_word = operand.starts_with(|first: char| first.is_ascii_lowercase());
            if is_word && operand.starts_with(DEBUG_LOCATION) {
                location = operand;
            } else if !(is_word
                && (is_token(operand) || ANNOTATIONS.iter().any(|word| operand.starts_with(word))))
            {
                operands.push(Operand::read(operand)?);
            }
        }
        Ok(Self { line: 0, flags, opcode, operands, def_count, memory, location })
    }
}

/// Like [`split_outside`], for a `list` that is part of a `line` whose `commas` are known.
fn items<'a>(list: &'a str, line: &str, commas: &[usize]) -> impl Iterator<Item = &'a str> {
    let (offset, mut start) = (list.as_ptr().addr().wrapping_sub(line.as_ptr().addr()), 0);
    let inside = commas.iter().map(move |at| at.wrapping_sub(offset)).filter(|&at| at < list.len());
    let items = inside
        .chain([list.len()])
        .map(move |end| list[std::mem::replace(&mut start, end + 1)..end].trim_ascii());
    items.filter(|item| !item.is_empty())
}

/// Returns the flags, the opcode and the rest. Flags start with a small letter, and opcodes with a capital.
fn split_at_opcode(text: &str) -> Result<(&str, &str, &str)> {
    let mut rest = text;
    loop {
        let (word, after) = split_at_byte(rest, [b' ', b'\t']).unwrap_or((rest, ""));
        match word.bytes().next() {
            Some(b'a'..=b'z') => rest = after.trim_ascii_start(),
            Some(b'A'..=b'Z') => {
                return Ok((
                    text[..text.len() - rest.len()].trim_ascii_end(),
                    word,
                    after.trim_ascii_start(),
                ));
            }
            _ => {
                return Err(
                    Error::invalid("expected an instruction").help("one reads `%2:_(s32) = G_ADD %0, %1`")
                );
            }
        }
    }
}

/// `%stack.0`, if the name after it is one that llc prints without quotes and cannot read back.
fn without_odd_name(operands: &str) -> Option<&str> {
    let name_start = operands.match_indices('.').nth(1)?.0;
    let rest = operands[name_start..].trim_start_matches(is_plain);
    (!rest.is_empty() && !rest.starts_with(", debug-location ")).then(|| &operands[..name_start])
}

impl<'a> Operand<'a> {
    pub fn read(whole: &'a str) -> Result<Self> {
        let (mut text, mut flags, mut target_flags) = (whole, RegisterFlags::NONE, None);
        while text.starts_with(|first: char| first.is_ascii_lowercase()) {
            if let Some((word, rest)) = split_at_byte(text, [b' ', b'\t'])
                && let Some(flag) = RegisterFlags::named(word)
            {
                (flags, text) = (flags | flag, rest.trim_ascii_start());
            } else if let Some((list, rest)) =
                text.strip_prefix("target-flags(").and_then(|rest| rest.split_once(')'))
            {
                (target_flags, text) = (Some(list), rest.trim_ascii_start());
            } else {
                break;
            }
        }
        let operand = match text.as_bytes().first() {
            Some(b'%' | b'$') => reference(text)?,
            Some(b'@' | b'&') => OperandKind::Symbol(text).into(),
            _ => text.parse().map_or(OperandKind::Literal(text), OperandKind::Immediate).into(),
        };
        Ok(Self { flags, target_flags, ..operand })
    }
}

/// Reads an operand that starts with `%` or `$`.
fn reference(text: &str) -> Result<Operand<'_>> {
    let mut rest = &text[1..];
    let name = take_name(&mut rest);
    if let Some(after_dot) = rest.strip_prefix('.').filter(|_| text.starts_with('%')) {
        match name {
            "bb" => return Ok(OperandKind::Block(block_number(text)?).into()),
            "subreg" => return Ok(OperandKind::SubregisterIndex(after_dot).into()),
            _ if SYMBOLS.contains(&name) => return Ok(OperandKind::Symbol(text).into()),
            _ => {}
        }
    }
    let unreadable = || {
        Error::invalid(format!("cannot read the register `{text}`"))
            .help("one reads `%2`, `%sum:_(s32)` or `$vgpr0`")
    };
    let mut operand = Operand::from(match text.starts_with('$') {
        _ if name.is_empty() => return Err(unreadable()),
        true => OperandKind::Physical(&text[..=name.len()]),
        false => OperandKind::Virtual { index: 0, name },
    });
    loop {
        rest = rest.trim_ascii_start();
        let Some((sign, after)) = rest.split_at_checked(1).filter(|_| !rest.starts_with("/*")) else {
            return if rest.is_ascii() || rest.starts_with("/*") { Ok(operand) } else { Err(unreadable()) };
        };
        rest = after.trim_ascii_start();
        match sign {
            "." if operand.subregister.is_none() => operand.subregister = Some(take_name(&mut rest)),
            ":" => operand.class = Some(take_name(&mut rest)),
            "(" => {
                let (inside, after) = split_at_byte(rest, [b')']).ok_or_else(|| unreadable_type(text))?;
                match inside.strip_prefix("tied-def") {
                    Some(position) => {
                        operand.tied_to = Some(position.trim_ascii().parse().map_err(|_| unreadable())?)
                    }
                    None => operand.ty = Some(Type::parse(inside).ok_or_else(|| unreadable_type(text))?),
                }
                rest = after;
            }
            _ => return Err(unreadable()),
        }
    }
}

/// Takes the name of a register, a subregister or a class from the front of `text`.
fn take_name<'a>(text: &mut &'a str) -> &'a str {
    let end = text.bytes().position(|byte| matches!(byte, b'.' | b':' | b'(' | b' ' | b'\t'));
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    *text = rest;
    name
}

fn unreadable_type(register: &str) -> Error {
    Error::invalid(format!("cannot read the type of `{register}`"))
        .help("types read `s32`, `p1` or `<4 x s16>`, and have at most 16384 bits")
}
