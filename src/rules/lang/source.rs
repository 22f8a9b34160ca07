//! Where the text of rule and target files comes from.

use std::borrow::Cow;

/// The text of a rule or target file.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: Cow<'static, str>,
}

impl SourceFile {
    pub fn builtin(path: &str) -> Option<Self> {
        Some(Self { name: path.to_owned(), text: builtin_text(path)? })
    }

    /// The costs of `target` in bytes. Without a file of them, its instructions are taken to be of one size.
    pub fn sizes(target: &str) -> Self {
        let name = format!("targets/{target}/size.lisp");
        Self::builtin(&name).unwrap_or(Self { name, text: "(version 1) (loop-weight 1)".into() })
    }

    pub(super) fn manifest(target: &str) -> Option<Self> {
        Self::builtin(&format!("targets/{target}/target.lisp"))
    }
}

#[cfg(embedded)]
fn builtin_text(path: &str) -> Option<Cow<'static, str>> {
    use include_dir::{Dir, include_dir};

    static REWRITES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/rewrites");
    static TARGETS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/targets");

    let file = match path.split_once('/')? {
        ("rewrites", rest) => REWRITES.get_file(rest),
        ("targets", rest) => TARGETS.get_file(rest),
        _ => None,
    };
    file?.contents_utf8().map(Cow::from)
}

#[cfg(not(embedded))]
fn builtin_text(path: &str) -> Option<Cow<'static, str>> {
    path.split_once('/').filter(|(folder, _)| ["rewrites", "targets"].contains(folder))?;
    std::fs::read_to_string(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).ok().map(Cow::from)
}
