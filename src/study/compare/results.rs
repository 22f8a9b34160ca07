//! `results.jsonl`: a line for each function and variant.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Table;
use crate::compile::Measures;
use crate::error::{Error, Result};
use crate::study::explain::RuleName;

/// Raised when a field is removed or changes its meaning.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub version: u32,
    pub file: String,
    pub function: String,
    pub cpu: String,
    pub variant: String,
    /// The variant's options, as on a command line.
    pub options: String,
    /// Why there is no code.
    pub error: Option<String>,
    #[serde(flatten)]
    pub measures: Measures,
    /// Spent in selection.
    pub seconds: Option<f64>,
    /// The rules that led to the chosen instructions.
    pub rules: Vec<RuleUse>,
    pub assembly: String,
    /// The lines of `assembly`, counted from 0, of the loop that weighs most in `loops`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hottest_loop: Vec<Range<usize>>,
    /// A digest of all that the row depends on, and the number of rows that share it.
    pub key: String,
    pub functions_in_file: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleUse {
    #[serde(flatten)]
    pub rule: RuleName,
    pub chosen: u64,
}

pub fn write_rows(rows: &[Row]) -> String {
    rows.iter().map(|row| serde_json::to_string(row).expect("plain data") + "\n").collect()
}

/// A last line that was cut short is left out, since a run may have been killed while writing it.
pub fn read_rows(name: &str, bytes: &[u8]) -> Result<Vec<Row>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let mut rows = Vec::new();
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
        let error = match (serde_json::from_slice(line), serde_json::from_slice(line)) {
            (Ok(Versioned { version }), _) if version != FORMAT_VERSION => Error::invalid(format!(
                "these results have version {version}, and this eggsel reads version {FORMAT_VERSION}"
            ))
            .help("use the eggsel that wrote them"),
            (_, Ok(row)) => {
                rows.push(row);
                continue;
            }
            (_, Err(error)) if line.trim_ascii().is_empty() || error.is_eof() && !line.ends_with(b"\n") => {
                continue;
            }
            (_, Err(error)) => Error::invalid(format!("this is not a row of results: {error}"))
                .help("delete the line, or choose another folder"),
        };
        return Err(error.at_line(number).in_file(name, &String::from_utf8_lossy(bytes)));
    }
    Ok(rows)
}

/// Without the rules and the assembly.
pub fn rows_as_table(rows: &[Row]) -> Table {
    let front = ["version", "file", "function", "cpu", "variant", "error"];
    let mut table = Table::new(front.iter().chain(Measures::NAMES).chain(&["seconds"]).copied(), front.len());
    for row in rows {
        let error = row.error.clone().unwrap_or_default();
        let texts = [&row.version.to_string(), &row.file, &row.function, &row.cpu, &row.variant, &error];
        let numbers =
            (0..Measures::NAMES.len()).map(|index| row.measures.get(index).map(|number| number.to_string()));
        let numbers = numbers.chain([row.seconds.map(|seconds| format!("{seconds:.6}"))]);
        table.rows.push(texts.into_iter().cloned().chain(numbers.map(Option::unwrap_or_default)).collect());
    }
    table
}
