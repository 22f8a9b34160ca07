//! The folder of results: a journal while the run lasts, and three files at its end.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::compile::input::Input;
use crate::compile::output::{self, Outputs, cannot_write};
use crate::cli::overlap::{FileUses, is_same_file};
use crate::error::{Error, Result};
use crate::study::compare::{Comparison, Row, csv, read_rows, report, rows_as_table, write_rows};

const JSONL: &str = "results.jsonl";
const CSV: &str = "results.csv";
pub const REPORT: &str = "report.html";

/// The `I/N` of `--shard`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    pub count: usize,
    pub number: usize,
}

impl Shard {
    pub fn parse(text: &str) -> Result<Self, String> {
        let numbers =
            text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(number, count)| Self { count, number });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or("write I/N, with I from 1 to N".into())
    }

    pub fn folder(self) -> String {
        format!("shard-{}-of-{}", self.number, self.count)
    }

    fn of_folder(folder: &Path) -> Option<Self> {
        Self::parse(&folder.file_name()?.to_str()?.strip_prefix("shard-")?.replace("-of-", "/")).ok()
    }
}

/// Makes the folder, and refuses if a file that goes in it is one of the `inputs`.
pub fn prepare(folder: &Path, inputs: FileUses) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    inputs.writes("--out", [JSONL, CSV, REPORT].map(|name| folder.join(name))).prints().check()
}

/// `results.jsonl`, open for more rows.
pub struct Journal {
    path: PathBuf,
    file: Mutex<fs::File>,
    /// What earlier runs finished, by key.
    pub known: BTreeMap<String, Vec<Row>>,
}

impl Journal {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(JSONL);
        let mut known = BTreeMap::<_, Vec<_>>::new();
        for row in if path.exists() { read(&path)? } else { Vec::new() } {
            known.entry(row.key.clone()).or_default().push(row);
        }
        known.retain(|_, rows| rows.len() == rows[0].functions_in_file);
        // Written again, so that no half of a line or of a file is left to append to.
        let whole: String = known.values().map(|rows| write_rows(rows)).collect();
        output::write(&path, &whole)?;
        let file =
            fs::File::options().append(true).open(&path).map_err(|error| cannot_write(&path, &error))?;
        Ok(Self { path, file: Mutex::new(file), known })
    }

    /// From then on, the other two files would tell of another run.
    pub fn append(&self, rows: &[Row]) -> Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        [CSV, REPORT].iter().for_each(|name| _ = fs::remove_file(self.path.with_file_name(name)));
        file.write_all(write_rows(rows).as_bytes()).map_err(|error| cannot_write(&self.path, &error))
    }
}

fn read(path: &Path) -> Result<Vec<Row>> {
    let input = Input::read(path)?;
    read_rows(&input.name, &input.bytes)
}

pub fn write(folder: &Path, rows: &[Row], comparisons: &[Comparison<'_>]) -> Result<()> {
    let files = [(JSONL, write_rows(rows)), (CSV, csv(&rows_as_table(rows))), (REPORT, report(comparisons))];
    let files = files.map(|(name, text)| (folder.join(name), text));
    let mut outputs = Outputs::default();
    files.iter().try_for_each(|(path, text)| outputs.add(path, text.as_bytes()))?;
    outputs.commit()
}

/// The rows of each of `inputs`: a file of results, a folder with one, or a folder of shards.
/// Prepares `folder` for them.
pub fn merge(inputs: &[PathBuf], folder: &Path) -> Result<Vec<Row>> {
    let mut files = Vec::new();
    for input in inputs {
        let inside = fs::read_dir(input).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut shards: Vec<_> = inside.filter(|path| Shard::of_folder(path).is_some()).collect();
        shards.sort();
        match shards.is_empty() {
            true => files.push(if input.is_dir() { input.join(JSONL) } else { input.clone() }),
            false => files.extend(shards.iter().map(|shard| shard.join(JSONL))),
        }
    }
    check_shards_are_whole(&files)?;

    let (mut rows, mut seen, mut options) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    for path in &files {
        for row in read(path)? {
            let first = options.entry(row.variant.clone()).or_insert_with(|| row.options.clone());
            if *first != row.options {
                let message =
                    format!("the variant `{}` is both `{first}` and `{}`", row.variant, row.options);
                let error = Error::invalid(message).in_file(&path.display().to_string(), "");
                return Err(error.help("give every shard the same options, or the variants other names"));
            }
            let identity = [&row.file, &row.function, &row.cpu, &row.variant].map(String::clone);
            rows.extend(seen.insert(identity).then_some(row));
        }
    }
    if rows.is_empty() {
        return Err(
            Error::invalid("there are no results to merge").help("give the --out folder of each shard")
        );
    }
    // The merged rows include those of each input, so they may replace one.
    files.retain(|file| !is_same_file(file, &folder.join(JSONL)));
    prepare(folder, FileUses::default().reads(files))?;
    rows.sort_by(|a, b| a.file.cmp(&b.file));
    Ok(rows)
}

/// Means over part of a corpus must not pass for those over all of it.
fn check_shards_are_whole(files: &[PathBuf]) -> Result<()> {
    let shard_of = |file: &PathBuf| Shard::of_folder(file.parent()?);
    let finished: BTreeSet<_> =
        files.iter().filter(|file| file.with_file_name(CSV).exists()).filter_map(shard_of).collect();
    let mut expected = files
        .iter()
        .filter_map(shard_of)
        .flat_map(|Shard { count, .. }| (1..=count).map(move |number| Shard { count, number }));
    match expected.find(|shard| !finished.contains(shard)) {
        Some(Shard { count, number }) => {
            Err(Error::invalid(format!("shard {number}/{count} is missing or unfinished"))
                .help(format!("run it with `--shard {number}/{count}`; it goes on from where it stopped")))
        }
        None => Ok(()),
    }
}
