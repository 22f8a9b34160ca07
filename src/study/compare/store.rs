//! The folder of results: a journal while the run lasts, and three files at its end.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use super::{Comparison, Row, csv, read_rows, report, rows_as_table, write_rows};
use crate::compile::{Input, Outputs, cannot_write, write_file};
use crate::error::{Error, Result};

const JSONL: &str = "results.jsonl";
const CSV: &str = "results.csv";
const REPORT: &str = "report.html";

/// The `I/N` of `--shard`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shard {
    count: usize,
    number: usize,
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

    /// The `items` that `shard` takes: all, if there is none.
    pub fn part_of<T>(shard: Option<Self>, items: Vec<T>) -> Vec<T> {
        let Self { count, number } = shard.unwrap_or(Self { count: 1, number: 1 });
        items.into_iter().skip(number - 1).step_by(count).collect()
    }

    fn folder(self) -> String {
        format!("shard-{}-of-{}", self.number, self.count)
    }

    fn of_folder(folder: &Path) -> Option<Self> {
        Self::parse(&folder.file_name()?.to_str()?.strip_prefix("shard-")?.replace("-of-", "/")).ok()
    }
}

/// The `paths` that one run measures, sorted by name. A sample goes by a hash of the name, so it is always the same.
pub fn choose_files(
    mut paths: Vec<PathBuf>,
    sample: Option<NonZeroUsize>,
    shard: Option<Shard>,
) -> Vec<PathBuf> {
    let in_order = |paths: &mut Vec<PathBuf>| paths.sort_by_cached_key(|path| path.display().to_string());
    in_order(&mut paths);
    paths.dedup();
    if let Some(sample) = sample {
        let digest = |path: &PathBuf| Sha256::digest(path.file_name().unwrap_or_default().as_encoded_bytes());
        paths.sort_by_cached_key(|path| digest(path).to_vec());
        paths.truncate(sample.get());
        in_order(&mut paths);
    }
    Shard::part_of(shard, paths)
}

/// Where one run, or one shard of it, keeps its results.
pub struct ResultsFolder(PathBuf);

impl ResultsFolder {
    pub fn new(out: &Path, shard: Option<Shard>) -> Self {
        Self(shard.map_or(out.to_owned(), |shard| out.join(shard.folder())))
    }

    pub fn create(&self) -> Result<()> {
        fs::create_dir_all(&self.0).map_err(|error| cannot_write(&self.0, &error))
    }

    /// The paths of the journal, the CSV file and the report.
    pub fn files(&self) -> [PathBuf; 3] {
        [JSONL, CSV, REPORT].map(|name| self.0.join(name))
    }

    /// Writes all three files, or none.
    pub fn write(&self, rows: &[Row], comparisons: &[Comparison<'_>]) -> Result<()> {
        let (paths, texts) =
            (self.files(), [write_rows(rows), csv(&rows_as_table(rows)), report(comparisons)]);
        let mut outputs = Outputs::default();
        paths.iter().zip(&texts).try_for_each(|(path, text)| outputs.add(path, text.as_bytes()))?;
        outputs.commit()
    }
}

/// `results.jsonl`, open for more rows.
pub struct Journal {
    path: PathBuf,
    file: Mutex<fs::File>,
    /// What earlier runs finished, by key.
    pub known: BTreeMap<String, Vec<Row>>,
}

impl Journal {
    pub fn open(folder: &ResultsFolder) -> Result<Self> {
        let [path, ..] = folder.files();
        let mut known = BTreeMap::<_, Vec<_>>::new();
        for row in if path.exists() { read(&path)? } else { Vec::new() } {
            known.entry(row.key.clone()).or_default().push(row);
        }
        known.retain(|_, rows| rows.len() == rows[0].functions_in_file);
        // Rewrite the journal without what an interrupted run left incomplete.
        let whole: String = known.values().map(|rows| write_rows(rows)).collect();
        write_file(&path, &whole)?;
        let file =
            fs::File::options().append(true).open(&path).map_err(|error| cannot_write(&path, &error))?;
        Ok(Self { path, file: Mutex::new(file), known })
    }

    /// Also removes the CSV file and the report, which are now out of date.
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

/// Joins the rows of `inputs`, and returns them with the files that were read. An input is a file of results, a folder
/// with one, or a folder of shards.
pub fn merge(inputs: &[PathBuf]) -> Result<(Vec<Row>, Vec<PathBuf>)> {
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
    rows.sort_by(|a, b| a.file.cmp(&b.file));
    Ok((rows, files))
}

/// Refuses to merge if a shard is missing, since the means would look like those of the whole corpus.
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
