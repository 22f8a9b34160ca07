//! The lines of a body. Whether a flag is dead, or a line needless, is known only after later lines.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Register;
use crate::llvm::mir::{Body, find_outside};
use crate::select::extract::Slot;

#[derive(Debug, Default)]
pub struct Lines<'s> {
    /// The line of the input that is being written, and the debug location of each line that has one.
    pub source_line: u32,
    locations: FxHashMap<u32, &'s str>,
    text: String,
    lines: Vec<Line>,
    registers: u32,
}

#[derive(Debug, Default)]
struct Line {
    start: usize,
    source_line: u32,
    is_note: bool,
    slot: Option<Slot>,
    /// By result; a flag or an effect has no register.
    results: SmallVec<[Option<Register>; 2]>,
    /// Where `dead` goes if nothing reads the flag that this line sets.
    unread_flag: Option<usize>,
    is_read: bool,
    is_dropped: bool,
}

impl<'s> Lines<'s> {
    pub fn new(source: &Body<'s>) -> Self {
        let located = source.instrs().filter(|instr| !instr.location.is_empty());
        Self { locations: located.map(|instr| (instr.line, instr.location)).collect(), ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.lines.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// The text, which ends with the current line.
    pub fn text(&mut self) -> &mut String {
        &mut self.text
    }

    pub fn start(&mut self) -> u32 {
        self.lines.push(Line { start: self.text.len(), source_line: self.source_line, ..Line::default() });
        self.lines.len() as u32 - 1
    }

    pub fn has_locations(&self) -> bool {
        !self.locations.is_empty()
    }

    /// Says that the current line comes from `source_line`.
    pub fn credit(&mut self, source_line: u32) {
        self.current().source_line = source_line;
    }

    /// Starts a line of debug information, which does not count as an instruction.
    pub fn start_note(&mut self, source_line: u32) {
        self.lines.push(Line { start: self.text.len(), source_line, is_note: true, ..Line::default() });
    }

    fn current(&mut self) -> &mut Line {
        self.lines.last_mut().expect("a line was started")
    }

    /// Says that the current line is the one that fills `slot`.
    pub fn fills(&mut self, slot: Slot) {
        self.current().slot = Some(slot);
    }

    pub fn new_register(&mut self) -> Register {
        self.registers += 1;
        Register(self.registers - 1)
    }

    /// Adds a result to the current line, in a new register if it has a `class`.
    pub fn define(&mut self, class: Option<&str>) {
        match class {
            Some(class) => {
                let register = self.new_register();
                self.define_as(register, class);
            }
            None => self.current().results.push(None),
        }
    }

    pub fn define_as(&mut self, register: Register, class: &str) {
        if self.current().start < self.text.len() {
            self.text.push_str(", ");
        }
        self.write_register(register);
        self.text.extend([":", class]);
        self.current().results.push(Some(register));
    }

    pub fn end_definitions(&mut self) {
        if self.current().start < self.text.len() {
            self.text.push_str(" = ");
        }
    }

    pub fn write_register(&mut self, register: Register) {
        self.text.extend(["%", itoa::Buffer::new().format(register.0)]);
    }

    /// Appends the implicit operands for the flags that the current line writes and reads.
    pub fn set_flags(&mut self, written: Option<&str>, read: Option<&str>) {
        if let Some(flag) = written {
            self.text.push_str(", implicit-def ");
            self.current().unread_flag = Some(self.text.len());
            self.text.push_str(flag);
        }
        if let Some(flag) = read {
            self.text.extend([", implicit ", flag]);
        }
    }

    pub fn read(&mut self, line: u32, result: u8) -> Register {
        let line = &mut self.lines[line as usize];
        line.is_read = true;
        line.results[usize::from(result)].expect("only a flag or an effect has no register")
    }

    /// Like [`Self::read`], without keeping the line. One that sets a flag may yet be dropped.
    pub fn peek(&self, line: u32, result: u8) -> Option<Register> {
        let line = &self.lines[line as usize];
        line.results[usize::from(result)].filter(|_| line.is_read || line.unread_flag.is_none())
    }

    pub fn read_flag(&mut self, line: u32) {
        let line = &mut self.lines[line as usize];
        (line.is_read, line.unread_flag) = (true, None);
    }

    pub fn drop_if_unread(&mut self, line: u32) {
        let line = &mut self.lines[line as usize];
        line.is_dropped = !line.is_read;
    }

    /// Returns the number of lines written.
    pub fn write(&self, range: Range<usize>, out: &mut String, mut note: impl FnMut(usize, Slot)) -> usize {
        let kept = range.filter(|&index| !self.lines[index].is_dropped);
        let write = |index: usize| {
            let line = &self.lines[index];
            let end = self.lines.get(index + 1).map_or(self.text.len(), |next| next.start);
            line.slot.into_iter().for_each(|slot| note(out.len(), slot));
            let start = out.len();
            match line.unread_flag {
                Some(at) => out.extend(["    ", &self.text[line.start..at], "dead ", &self.text[at..end]]),
                None => out.extend(["    ", &self.text[line.start..end]]),
            }
            if let Some(location) = self.locations.get(&line.source_line) {
                add_location(out, start, location);
            }
            out.push('\n');
            usize::from(!line.is_note)
        };
        kept.map(write).sum()
    }
}

/// Puts `location` after the operands of the line that `out` has from `start` on.
fn add_location(out: &mut String, start: usize, location: &str) {
    let line = &out[start..];
    if ["bb.", "successors:"].iter().any(|label| line.trim_start().starts_with(label)) {
        return;
    }
    let end =
        find_outside(line, |at, byte| byte == b' ' && line[at..].starts_with(" :: ")).unwrap_or(line.len());
    let ends_in_opcode = line[..end].rsplit(' ').next().is_some_and(|word| {
        word.starts_with(|first: char| first.is_ascii_uppercase()) && !word.contains(['(', ')', ','])
    });
    out.insert_str(start + end, &format!("{} {location}", if ends_in_opcode { "" } else { "," }));
}
