//! Rows of text, for a terminal or a spreadsheet.

use std::fmt;

pub struct Table {
    /// The first is the heading.
    pub rows: Vec<Vec<String>>,
    /// The columns after this many hold numbers.
    pub text_columns: usize,
}

impl Table {
    pub fn new(heading: impl IntoIterator<Item = impl Into<String>>, text_columns: usize) -> Self {
        Self { rows: vec![heading.into_iter().map(Into::into).collect()], text_columns }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width =
            |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.rows[0].len()).map(width).collect();
        for row in &self.rows {
            let cell = |(column, (text, &width)): (usize, (&String, &usize))| match column < self.text_columns
            {
                true => format!("{text:width$}"),
                false => format!("{text:>width$}"),
            };
            let cells: Vec<_> = row.iter().zip(&widths).enumerate().map(cell).collect();
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// Text that a spreadsheet would run as a formula gets a `'` in front.
pub fn csv(table: &Table) -> String {
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    let inert = |cell: &String| match cell.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        true => format!("'{cell}"),
        false => cell.clone(),
    };
    for row in &table.rows {
        writer.write_record(row.iter().map(inert)).expect("rows of one length, in memory");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("in memory")).into_owned()
}
