//! Reads a target's files, and then a user's, into [`Tables`].

use rustc_hash::FxHashSet;

use super::form::{Form, Mistake, Parsed};
use super::macros::Expander;
use super::source::SourceFile;
use super::{Tables, stored};
use crate::error::{Error, Result};

/// The newest version of the file format, which every file states in its first form.
const FORMAT_VERSION: u32 = 1;

/// Reads the files of `target` for `processor`, with the `variants` turned on, and then the `extra` files.
pub fn load(target: &str, processor: &str, variants: &[&str], extra: &[SourceFile]) -> Result<Tables> {
    if extra.is_empty()
        && let Some(tables) = stored::find(target, processor, variants)
    {
        return Ok(tables);
    }
    Loader::start(target, processor, variants)?.finish(extra)
}

#[derive(Clone)]
pub struct Loader {
    pub(super) tables: Tables,
    pub(super) expander: Expander,
    pub(super) sources: Vec<SourceFile>,
    /// The names that a user's files have declared, each with its kind.
    pub(super) users_names: FxHashSet<(&'static str, String)>,
}

impl Loader {
    /// Reads the built-in files.
    pub fn start(target: &str, processor: &str, variants: &[&str]) -> Result<Self> {
        let manifest = SourceFile::manifest(target)
            .ok_or_else(|| Error::invalid(format!("unknown target `{target}`")))?;
        let mut loader = Self {
            tables: Tables::new(target, processor),
            expander: Expander::default(),
            sources: Vec::new(),
            users_names: FxHashSet::default(),
        };
        loader.expander.features.extend(variants.iter().map(|&variant| variant.to_owned()));
        loader.read_whole(manifest).map(|()| loader)
    }

    pub fn finish(mut self, extra: &[SourceFile]) -> Result<Tables> {
        self.tables.builtin_files = self.sources.len() as u32;
        self.expander.first_user_file = Some(self.tables.builtin_files);
        extra.iter().try_for_each(|source| self.read_whole(source.clone()))?;
        self.tables.features = self.expander.features;
        self.tables.files = self.sources.into_iter().map(|source| source.name).collect();
        Ok(self.tables)
    }

    fn read_whole(&mut self, source: SourceFile) -> Result<()> {
        self.read(source).map_err(|Mistake { place, error }| {
            let source = &self.sources[place.file as usize];
            error.at_line(place.line).in_file(&source.name, &source.text)
        })
    }

    pub(super) fn read(&mut self, source: SourceFile) -> Parsed<()> {
        let file = self.sources.len() as u32;
        let forms = Form::read_all(&source.text, file);
        self.sources.push(source);
        let forms = forms?;
        match forms.first().and_then(Form::as_call) {
            Some(("version", [version])) if version.number::<u32>()? == FORMAT_VERSION => {}
            Some(("version", [version])) => {
                let message = format!(
                    "this file has version {version}, and this eggsel reads version {FORMAT_VERSION}"
                );
                return Err(version.place.mistake(message).help("use a newer eggsel"));
            }
            _ => {
                let place = forms.first().map_or(super::Place { file, line: 1 }, |form| form.place);
                return Err(place
                    .mistake("this file states no version")
                    .help(format!("start it with `(version {FORMAT_VERSION})`")));
            }
        }
        for form in &forms[1..] {
            for declaration in self.expander.expand_top(form)? {
                self.declare(&declaration)?;
            }
        }
        Ok(())
    }
}
