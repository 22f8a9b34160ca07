//! What eggsel says when it cannot go on.

use std::fmt;

/// Why an input was turned down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or a setting is malformed.
    Invalid,
    /// The input is well formed, but eggsel has no code for it.
    Unsupported,
    /// A check or a proof found a fault.
    Refuted,
}

/// One or more problems, each with its place in a file and a way forward.
#[derive(Clone, Debug)]
pub struct Error {
    problems: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
struct Diagnostic {
    kind: ErrorKind,
    message: String,
    function: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    excerpt: Option<String>,
    /// The place in the source from which the line was compiled.
    source: Option<String>,
    help: Option<String>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A line of MIR can hold a whole constant table; the start is enough to find it.
const MAX_EXCERPT_CHARS: usize = 240;

impl Error {
    /// [`ErrorKind::Invalid`] if any of the problems is, and otherwise that of the first.
    pub fn kind(&self) -> ErrorKind {
        let invalid = self.problems.iter().any(|problem| problem.kind == ErrorKind::Invalid);
        if invalid { ErrorKind::Invalid } else { self.problems[0].kind }
    }

    /// The first problem, without its place.
    pub(crate) fn reason(&self) -> &str {
        &self.problems[0].message
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message.into())
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message.into())
    }

    pub(crate) fn refuted(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refuted, message.into())
    }

    fn new(kind: ErrorKind, message: String) -> Self {
        let problem = Diagnostic {
            kind,
            message,
            function: None,
            file: None,
            line: None,
            excerpt: None,
            source: None,
            help: None,
        };
        Self { problems: vec![problem] }
    }

    /// The same problems, as a limit of eggsel's and not a fault of the input.
    pub(crate) fn into_refusal(self) -> Self {
        self.each(|problem| problem.kind = ErrorKind::Unsupported)
    }

    /// All of `errors` as one, or `None` if there are none.
    pub(crate) fn join(errors: impl IntoIterator<Item = Error>) -> Option<Self> {
        let problems: Vec<_> = errors.into_iter().flat_map(|error| error.problems).collect();
        (!problems.is_empty()).then_some(Self { problems })
    }

    /// Each of these setters fills only what is still missing, so the innermost caller wins.
    pub(crate) fn at_line(self, line: u32) -> Self {
        self.each(|problem| _ = problem.line.get_or_insert(line))
    }

    pub(crate) fn in_function(self, name: &str) -> Self {
        self.each(|problem| _ = problem.function.get_or_insert_with(|| name.to_owned()))
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        let help = help.into();
        self.each(|problem| _ = problem.help.get_or_insert_with(|| help.clone()))
    }

    /// Suggests the one of `known` that is nearest to the misspelt `name`.
    pub(crate) fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match known.into_iter().map(|other| (strsim::levenshtein(name, other), other)).min() {
            Some((distance, nearest)) if distance <= name.len().div_ceil(3) => {
                self.help(format!("did you mean `{nearest}`?"))
            }
            _ => self,
        }
    }

    /// Names the file, and quotes the offending line from its `text`.
    pub(crate) fn in_file(self, name: &str, text: &str) -> Self {
        // The problems come in the order of their lines, so the text is walked once.
        let (mut lines, mut passed) = (text.lines(), 0);
        self.each(|problem| {
            if problem.file.is_none() {
                problem.file = Some(name.to_owned());
                let quoted = problem.line.and_then(|line| {
                    if line <= passed {
                        (lines, passed) = (text.lines(), 0);
                    }
                    let skipped = line.checked_sub(std::mem::replace(&mut passed, line) + 1)?;
                    lines.nth(skipped as usize)
                });
                problem.excerpt = quoted.map(|line| line.trim().chars().take(MAX_EXCERPT_CHARS).collect());
            }
        })
    }

    /// Moves the problems in the file `from` to the file `to`, whose `text` it was made from.
    pub(crate) fn traced_back(
        self,
        from: &str,
        to: &str,
        text: &str,
        origin: impl Fn(u32) -> Option<u32>,
    ) -> Self {
        let unplace = |problem: &mut Diagnostic| {
            if problem.file.take_if(|file| file == from).is_some() {
                problem.line = problem.line.and_then(&origin);
            }
        };
        self.each(unplace).in_file(to, text)
    }

    /// Adds the place in the source that `place_of` gives for each problem's line.
    pub(crate) fn compiled_from(self, place_of: impl Fn(u32) -> Option<String>) -> Self {
        self.each(|problem| problem.source = problem.line.and_then(&place_of))
    }

    fn each(mut self, change: impl FnMut(&mut Diagnostic)) -> Self {
        self.problems.iter_mut().for_each(change);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.problems.iter().enumerate() {
            write!(f, "{}error: {}", if index == 0 { "" } else { "\n\n" }, problem.message)?;
            if let Some(function) = &problem.function {
                write!(f, ", in function `{function}`")?;
            }
            match (&problem.file, problem.line) {
                (Some(file), Some(line)) => write!(f, "\n  --> {file}:{line}")?,
                (Some(file), None) => write!(f, "\n  --> {file}")?,
                (None, _) => {}
            }
            if let Some(excerpt) = &problem.excerpt {
                write!(f, "\n   | {excerpt}")?;
            }
            if let Some(source) = &problem.source {
                write!(f, "\n   = compiled from {source}")?;
            }
            if let Some(help) = &problem.help {
                write!(f, "\n   = help: {help}")?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
