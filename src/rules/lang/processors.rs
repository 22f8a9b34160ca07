//! The processors that a target's `target.lisp` lists, read without the rest of its files.

use std::sync::{Mutex, PoisonError};

use super::form::Form;
use super::macros::Expander;
use super::source::SourceFile;

#[derive(Debug)]
pub struct ProcessorLine {
    pub name: String,
    pub features: Vec<String>,
}

/// The processors that the built-in files of `target` describe.
pub fn processor_lines(target: &str) -> &'static [ProcessorLine] {
    static READ: Mutex<Vec<(String, &[ProcessorLine])>> = Mutex::new(Vec::new());
    let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
    let known = read.iter().find(|(name, _)| name == target).map(|&(_, lines)| lines);
    known.unwrap_or_else(|| {
        let lines = &*read_lines(target).unwrap_or_default().leak();
        read.push((target.to_owned(), lines));
        lines
    })
}

/// `None` if the file has a mistake, which loading it reports.
fn read_lines(target: &str) -> Option<Vec<ProcessorLine>> {
    let forms = Form::read_all(&SourceFile::manifest(target)?.text, 0).ok()?;
    let is_a = |form: &Form, word: &str| form.as_call().is_some_and(|(own, _)| own == word);
    let last = forms.iter().rposition(|form| is_a(form, "processor"))?;
    let (mut expander, mut lines) = (Expander::default(), Vec::new());
    for form in forms[..=last].iter().filter(|form| is_a(form, "define") || is_a(form, "processor")) {
        for line in expander.expand_top(form).ok()? {
            let mut words = line.as_call()?.1.iter().filter_map(Form::as_atom).map(str::to_owned);
            lines.push(ProcessorLine { name: words.next()?, features: words.collect() });
        }
    }
    Some(lines)
}

pub fn processors(target: &str) -> Vec<String> {
    processor_lines(target).iter().map(|line| line.name.clone()).collect()
}

/// The first processor with the same features as `processor`. The built-in files say the same of both.
pub fn first_alike(target: &str, processor: &str) -> Option<&'static str> {
    let lines = processor_lines(target);
    let own = lines.iter().find(|line| line.name == processor)?;
    lines.iter().find(|line| line.features == own.features).map(|line| &*line.name)
}

/// One processor for each set of features.
pub fn distinct_processors(target: &str) -> Vec<String> {
    processors(target).into_iter().filter(|name| first_alike(target, name) == Some(name)).collect()
}
