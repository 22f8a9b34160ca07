//! The lines of a body. Whether a flag is dead, or a line needless, is known only after later lines.

use std::ops::Range;

use smallvec::SmallVec;

use super::Register;
use crate::extract::Slot;

#[derive(Debug, Default)]
pub struct Lines {
    text: String,
    lines: Vec<Line>,
    registers: u32,
}

#[derive(Debug, Default)]
struct Line {
    start: usize,
    slot: Option<Slot>,
    /// By result; a flag or an effect has no register.
    results: SmallVec<[Option<Register>; 2]>,
    /// Where `dead` goes if nothing reads the flag that this line sets.
    unread_flag: Option<usize>,
    is_read: bool,
    is_dropped: bool,
}

impl Lines {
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
        self.lines.push(Line { start: self.text.len(), ..Line::default() });
        self.lines.len() as u32 - 1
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
            match line.unread_flag {
                Some(at) => {
                    out.extend(["    ", &self.text[line.start..at], "dead ", &self.text[at..end], "\n"])
                }
                None => out.extend(["    ", &self.text[line.start..end], "\n"]),
            }
        };
        kept.map(write).fold(0, |count, ()| count + 1)
    }
}
