//! A table that reads well both in a terminal and as Markdown.

use std::fmt;

pub struct Table {
    title: String,
    rows: Vec<Vec<String>>,
    notes: Vec<String>,
}

impl Table {
    pub fn new<T: ToString>(title: &str, header: impl IntoIterator<Item = T>) -> Self {
        let mut table = Self { title: title.into(), rows: Vec::new(), notes: Vec::new() };
        table.row(header);
        table
    }

    pub fn row<T: ToString>(&mut self, cells: impl IntoIterator<Item = T>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    pub fn without_empty_columns(mut self) -> Self {
        let is_used = |column: usize| self.rows[1..].iter().any(|row| !row[column].is_empty());
        let used: Vec<_> = (0..self.rows[0].len()).filter(|column| is_used(*column)).collect();
        for row in &mut self.rows {
            *row = used.iter().map(|column| row[*column].clone()).collect();
        }
        self
    }

    /// Adds a paragraph below the table.
    pub fn note(&mut self, text: impl Into<String>) {
        self.notes.push(text.into());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count()).fold(3, usize::max)
        };
        let widths: Vec<usize> = (0..self.rows[0].len()).map(width).collect();
        let mut rule: Vec<String> =
            widths.iter().map(|width| "-".repeat(width - 1) + ":").collect();
        rule[0] = "-".repeat(widths[0]);

        writeln!(out, "### {}\n", self.title)?;
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (column, &width) in widths.iter().enumerate() {
                let cell = row.get(column).map_or("", String::as_str);
                match column {
                    0 => write!(out, "| {cell:<width$} ")?,
                    _ => write!(out, "| {cell:>width$} ")?,
                }
            }
            writeln!(out, "|")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "\n{note}"))
    }
}
