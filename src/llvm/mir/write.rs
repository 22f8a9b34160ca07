//! Writes a function's fields back, changing only those that are named.

use super::Fields;

/// New values for some fields of a mapping, and of the mappings under it.
#[derive(Debug, Default)]
pub struct Edits {
    list: Vec<(&'static str, Edit)>,
}

#[derive(Debug)]
enum Edit {
    /// The text after the colon.
    Set(String),
    Nested(Edits),
    Remove,
}

/// LLVM pads each key to this column.
const VALUE_COLUMN: usize = 17;

impl Edits {
    /// Gives the field at `path` a new value, adding the field if it is missing. A value of several
    /// lines carries its own indentation.
    pub fn set(&mut self, path: &[&'static str], value: impl Into<String>) {
        let Some((&key, rest)) = path.split_first() else { return };
        if rest.is_empty() {
            self.list.retain(|(other, _)| *other != key);
            return self.list.push((key, Edit::Set(value.into())));
        }
        if !self.list.iter().any(|(other, _)| *other == key) {
            self.list.push((key, Edit::Nested(Edits::default())));
        }
        if let Some((_, Edit::Nested(nested))) = self.list.iter_mut().find(|(other, _)| *other == key) {
            nested.set(rest, value);
        }
    }

    pub fn remove(&mut self, key: &'static str) {
        self.list.push((key, Edit::Remove));
    }

    /// For a new body, which gives each virtual register its class. The live-ins keep only their physical registers.
    pub fn forget_registers<'r>(&mut self, live_ins: impl Iterator<Item = &'r str>) {
        let text: String = live_ins.flat_map(|register| ["\n  - { reg: '", register, "' }"]).collect();
        self.set(&["registers"], "[]");
        self.set(&["liveins"], if text.is_empty() { "[]".into() } else { text });
    }

    pub fn apply(&self, fields: &Fields<'_>, out: &mut String) {
        self.apply_at(fields, 0, out);
    }

    fn apply_at(&self, fields: &Fields<'_>, default_indent: usize, out: &mut String) {
        let indent =
            fields.list.first().map_or(default_indent, |field| field.text.find(field.key).unwrap_or(0));
        out.push_str(fields.preamble);
        let mut added = self.list.iter().filter(|(key, _)| fields.get(key).is_none());
        let mut write_added = |out: &mut String| {
            added.by_ref().for_each(|(key, edit)| edit.write(key, &Fields::default(), indent, out));
        };
        for field in &fields.list {
            // As llc has it, the body stays last.
            if field.key == "body" {
                write_added(out);
            }
            match self.list.iter().find(|(key, _)| *key == field.key) {
                Some((key, edit @ Edit::Nested(_))) => edit.write(key, &field.nested(), indent, out),
                Some((key, edit)) => {
                    edit.write(key, &Fields::default(), indent, out);
                    let remarks = memchr::memmem::find_iter(field.text.as_bytes(), "\n#");
                    out.extend(remarks.filter_map(|at| field.text[at + 1..].split_inclusive('\n').next()));
                }
                None => out.push_str(field.text),
            }
        }
        write_added(out);
    }
}

impl Edit {
    fn write(&self, key: &str, old: &Fields<'_>, indent: usize, out: &mut String) {
        if matches!(self, Edit::Remove) {
            return;
        }
        if !out.is_empty() && !out.ends_with('\n') {
            out.push('\n');
        }
        out.extend(std::iter::repeat_n(' ', indent).chain(key.chars()).chain([':']));
        match self {
            Edit::Set(value) => {
                if !value.starts_with('\n') {
                    out.extend(std::iter::repeat_n(' ', VALUE_COLUMN.saturating_sub(key.len() + 1).max(1)));
                }
                out.push_str(value);
                if !value.ends_with('\n') {
                    out.push('\n');
                }
            }
            Edit::Remove => {}
            Edit::Nested(edits) => {
                out.push('\n');
                edits.apply_at(old, indent + 2, out);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llvm::mir::Module;

    #[test]
    fn a_module_with_no_edits_is_written_as_it_was_read() {
        let saxpy = include_str!("../../../examples/saxpy.mir");
        for text in [
            saxpy.to_owned(),
            saxpy.replace('\n', "\r\n"),
            format!("# RUN: x\n{saxpy}\n---\n# why\nname: g\n"),
        ] {
            let (module, mut written) = (Module::parse(&text).unwrap(), String::new());
            for document in &module.functions {
                written.push_str(document.leader);
                Edits::default().apply(&document.fields(), &mut written);
            }
            assert_eq!(written + module.trailer, text);
        }
    }
}
