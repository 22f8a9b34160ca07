//! Reads a file of AMDGPU assembly: its functions, its data, and what it tells the runtime about each kernel.

mod data;
mod expression;
mod metadata;
mod statement;

use rustc_hash::{FxHashMap, FxHashSet};

pub use data::Datum;
pub use expression::{Evaluator, symbols_in};
pub use metadata::KernelArgument;
pub use statement::{Bank, Operand, Statement, Value};

use crate::error::{Error, Result};
use crate::machine::text::{find_outside, split_outside};

/// The assembler would expand these, and the lines of the file would no longer be the lines that run.
const EXPANDED: [&str; 7] = [".macro", ".rept", ".irp", ".irpc", ".include", ".incbin", ".inst"];

#[derive(Default)]
pub struct AssemblyFile<'a> {
    pub functions: Vec<Function<'a>>,
    /// Each label of code: its function, and its offset in that.
    pub labels: FxHashMap<&'a str, (usize, u64)>,
    pub objects: FxHashMap<&'a str, Vec<Datum<'a>>>,
    /// The expression that `.set` gives each name. `None` if it gives several.
    definitions: FxHashMap<&'a str, Option<&'a str>>,
    /// The directives of each `.amdhsa_kernel`, without the prefix `.amdhsa_`.
    pub descriptors: FxHashMap<&'a str, Descriptor<'a>>,
    pub exported: FxHashSet<&'a str>,
    metadata: Vec<&'a str>,
    /// From `.amdgcn_target`.
    pub processor: Option<&'a str>,
}

pub type Descriptor<'a> = FxHashMap<&'a str, &'a str>;

#[derive(Default)]
pub struct Function<'a> {
    pub name: &'a str,
    pub lines: Vec<Line<'a>>,
    /// The offset after its last instruction.
    pub end: u64,
}

pub struct Line<'a> {
    pub number: u32,
    pub text: &'a str,
    /// Only the distance to a relocated literal is ever visible to the code, so all else counts as 4 bytes.
    pub offset: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Place<'a> {
    Code,
    /// After this label, if there has been one in the section.
    Data(Option<&'a str>),
    Descriptor(&'a str),
    /// Up to this directive.
    Skipped(&'static str),
}

struct Reader<'a> {
    file: AssemblyFile<'a>,
    place: Place<'a>,
    /// The place to go back to after a block of directives.
    outer: Place<'a>,
    /// The labels that start a function.
    entries: FxHashSet<&'a str>,
}

/// `name` without its quotes.
pub fn unquoted(name: &str) -> &str {
    name.trim().trim_matches('"')
}

/// The name in IR of the symbol `name`. A private one has a prefix.
pub fn name_in_ir(name: &str) -> &str {
    name.strip_prefix(".L").unwrap_or(name)
}

/// Each line that has code, with its number and without its comments.
fn code_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let mut is_in_comment = false;
    (1..).zip(text.lines()).filter_map(move |(number, mut line)| {
        loop {
            line = line.trim_start();
            if is_in_comment {
                (line, is_in_comment) = (line.split_once("*/")?.1, false);
            } else if let Some(rest) = line.strip_prefix("/*") {
                (line, is_in_comment) = (rest, true);
            } else {
                break;
            }
        }
        let (mut is_quoted, mut is_escaped) = (false, false);
        let comment = line.bytes().enumerate().position(|(at, byte)| {
            is_quoted ^= byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            let opens = |opening: &str| line.as_bytes()[at..].starts_with(opening.as_bytes());
            !is_quoted && (byte == b';' || opens("//") || opens("/*") || at == 0 && byte == b'#')
        });
        let (code, comment) = line.split_at(comment.unwrap_or(line.len()));
        is_in_comment = comment.starts_with("/*") && !comment.contains("*/");
        Some((number, code.trim_end())).filter(|(_, code)| !code.is_empty())
    })
}

fn first_word(code: &str) -> (&str, &str) {
    code.split_once(char::is_whitespace).map_or((code, ""), |(word, rest)| (word, rest.trim_start()))
}

impl<'a> AssemblyFile<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let entry = |(_, code): (u32, &'a str)| match first_word(code) {
            (".type", rest) => {
                rest.rsplit_once(',').filter(|(_, kind)| kind.ends_with("function")).map(|pair| pair.0)
            }
            (".amdhsa_kernel" | ".globl" | ".global", name) => Some(name),
            _ => None,
        };
        let entries = code_lines(text).filter_map(entry).map(unquoted).collect();
        let mut reader = Reader { file: Self::default(), place: Place::Code, outer: Place::Code, entries };
        let whole_lines: Vec<&str> = text.lines().collect();
        for (number, code) in code_lines(text) {
            if reader.place == Place::Skipped(".end_amdgpu_metadata") {
                reader.file.metadata.push(whole_lines[number as usize - 1]);
            }
            reader.line(number, code).map_err(|error| error.at_line(number))?;
        }
        match reader.place {
            Place::Descriptor(_) | Place::Skipped(_) => {
                Err(Error::invalid("the assembly ends inside a block of directives")
                    .at_line(whole_lines.len() as u32)
                    .help("the file may be cut short"))
            }
            _ if reader.file.functions.is_empty() => {
                Err(Error::invalid("this has no function in AMDGPU assembly")
                    .help("give what `llc` or `clang -S` writes"))
            }
            _ => Ok(reader.file),
        }
    }

    /// The function or the kernel that the IR calls `name`.
    pub fn function(&self, name: &str) -> Option<usize> {
        let label =
            |name: &str| self.labels.get(name).filter(|(_, offset)| *offset == 0).map(|label| label.0);
        let name = name.trim_start_matches('\u{1}');
        label(name).or_else(|| label(&format!(".L{name}")))
    }

    /// The expression that `name` stands for.
    pub fn definition(&self, name: &str) -> Option<&'a str> {
        *self.definitions.get(name)?
    }

    pub fn arguments_of(&self, kernel: &str) -> Option<Vec<KernelArgument<'a>>> {
        metadata::arguments_of(&self.metadata, kernel)
    }
}

impl<'a> Reader<'a> {
    fn line(&mut self, number: u32, mut code: &'a str) -> Result<()> {
        match (self.place, first_word(code)) {
            (Place::Skipped(end), (word, _)) => {
                self.place = if word == end { self.outer } else { self.place };
                return Ok(());
            }
            (Place::Descriptor(_), (".end_amdhsa_kernel", _)) => {
                self.place = self.outer;
                return Ok(());
            }
            (Place::Descriptor(kernel), (word, value)) => {
                self.file
                    .descriptors
                    .entry(kernel)
                    .or_default()
                    .insert(word.trim_start_matches(".amdhsa_"), value);
                return Ok(());
            }
            _ => {}
        }
        while let Some(end) = find_outside(code, |_, byte| byte == b':' || byte.is_ascii_whitespace())
            && code.as_bytes()[end] == b':'
        {
            self.label(unquoted(&code[..end]))?;
            code = code[end + 1..].trim_start();
        }
        match first_word(code) {
            ("", _) => {}
            (name, rest) if rest.starts_with('=') => self.define(name, &rest[1..]),
            (word, rest) if word.starts_with('.') => self.directive(number, word, rest, code)?,
            _ => self.instruction(number, code),
        }
        Ok(())
    }

    fn label(&mut self, name: &'a str) -> Result<()> {
        let file = &mut self.file;
        if file.labels.contains_key(name) || file.objects.contains_key(name) {
            return Err(
                Error::invalid(format!("the label `{name}` is defined twice")).help("rename one of them")
            );
        }
        if self.place != Place::Code {
            self.place = Place::Data(Some(name));
            file.objects.insert(name, Vec::new());
            return Ok(());
        }
        if self.entries.contains(name) || file.functions.is_empty() && !name.starts_with(".L") {
            file.functions.push(Function { name, ..Function::default() });
        }
        if let Some(function) = file.functions.last() {
            file.labels.insert(name, (file.functions.len() - 1, function.end));
        }
        Ok(())
    }

    fn instruction(&mut self, number: u32, text: &'a str) {
        if let Some(function) = self.file.functions.last_mut().filter(|_| self.place == Place::Code) {
            function.lines.push(Line { number, text, offset: function.end });
            function.end += if text.contains('@') { 8 } else { 4 };
        }
    }

    fn define(&mut self, name: &'a str, expression: &'a str) {
        let known = self.file.definitions.entry(unquoted(name)).or_insert(Some(expression));
        *known = known.filter(|&earlier| earlier == expression);
    }

    fn directive(&mut self, number: u32, word: &'a str, rest: &'a str, whole: &'a str) -> Result<()> {
        let mut items = split_outside(rest, b',');
        let first = unquoted(items.next().unwrap_or(""));
        let mut skip_to = |end| (self.outer, self.place) = (self.place, Place::Skipped(end));
        match word {
            _ if EXPANDED.contains(&word) || word.starts_with(".if") => {
                return Err(Error::invalid(format!("eggsel does not expand `{word}`")).help(
                    "have `llvm-mc-22 -triple amdgcn-amd-amdhsa -mcpu=CPU FILE` write the file out first",
                ));
            }
            ".amdgpu_metadata" => skip_to(".end_amdgpu_metadata"),
            ".amdgpu_pal_metadata" => skip_to(".end_amdgpu_pal_metadata"),
            ".amd_kernel_code_t" => skip_to(".end_amd_kernel_code_t"),
            ".amdhsa_kernel" => {
                (self.outer, self.place) = (self.place, Place::Descriptor(first));
                self.file.descriptors.entry(first).or_default();
            }
            ".amdgcn_target" => {
                self.file.processor =
                    first.split(':').next().and_then(|id| id.find("gfx").map(|at| &id[at..]))
            }
            ".text" => self.place = Place::Code,
            ".section"
                if first.starts_with(".text") || items.next().is_some_and(|flags| flags.contains('x')) =>
            {
                self.place = Place::Code;
            }
            ".section" | ".data" | ".bss" | ".rodata" => self.place = Place::Data(None),
            ".globl" | ".global" | ".weak" => _ = self.file.exported.insert(first),
            ".set" | ".equ" => self.define(first, items.next().unwrap_or("")),
            ".comm" | ".lcomm" => {
                _ = self.file.objects.insert(first, vec![Datum::Repeated(items.next().unwrap_or(""), "0")])
            }
            ".p2align" if self.place == Place::Code => {
                let bits = first.parse::<u32>().map_or(0, |bits| bits.min(16));
                self.file
                    .functions
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.end = last.end.next_multiple_of(1 << bits));
            }
            _ => match (self.place, data::read(word, rest)?) {
                (Place::Data(Some(label)), data) => self.file.objects.entry(label).or_default().extend(data),
                // Words among the code cannot be run, which matters only if control gets there.
                (Place::Code, data) if !data.is_empty() => self.instruction(number, whole),
                _ => {}
            },
        }
        Ok(())
    }
}
