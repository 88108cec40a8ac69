//! Writers of samples, one draw at a time.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

/// The format of a file of draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A row of names, and then a row for each draw.
    Csv,
    /// A numpy array, in version 1.0 of its format.
    Npy,
}

impl Format {
    /// The format that the extension of a path names. With no extension it is CSV.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "npy" => Some(Self::Npy),
            Some(extension) if extension != "csv" => None,
            _ => Some(Self::Csv),
        }
    }
}

/// A type that draws are made of.
pub trait Entry: Copy + serde::Serialize {
    /// What numpy calls it.
    const TYPE: &str;

    /// Its bytes, least significant first.
    fn bytes(self) -> impl AsRef<[u8]>;
}

impl Entry for u32 {
    const TYPE: &str = "<u4";

    fn bytes(self) -> impl AsRef<[u8]> {
        self.to_le_bytes()
    }
}

impl Entry for f64 {
    const TYPE: &str = "<f8";

    fn bytes(self) -> impl AsRef<[u8]> {
        self.to_le_bytes()
    }
}

/// A file of draws that is being written.
pub struct DrawWriter<T, W: Write> {
    output: W,
    format: Format,
    /// The row that comes next, and room for one.
    next: u64,
    row: Vec<u8>,
    entry: std::marker::PhantomData<T>,
}

impl<T: Entry, W: Write + Seek> DrawWriter<T, W> {
    /// Starts a file. CSV needs only the names of the columns, and an array only its shape.
    pub fn new(
        mut output: W,
        format: Format,
        names: impl Iterator<Item = impl AsRef<str>>,
        shape: &[u64],
    ) -> io::Result<Self> {
        if format == Format::Npy {
            let shape: String = shape.iter().map(|length| format!("{length}, ")).collect();
            let header =
                format!("{{'descr': '{}', 'fortran_order': False, 'shape': ({shape}), }}", T::TYPE);
            // The data must start at a multiple of 64 bytes.
            let width = (header.len() + 11).next_multiple_of(64) - 11;
            output.write_all(
                &[&b"\x93NUMPY\x01\x00"[..], &(width as u16 + 1).to_le_bytes()].concat(),
            )?;
            writeln!(output, "{header:width$}")?;
        } else {
            let mut header = csv::Writer::from_writer(&mut output);
            header.write_record(names.map(|name| as_text(name.as_ref())))?;
            header.into_inner().map_err(|error| error.into_error())?;
        }
        Ok(Self { output, format, next: 0, row: Vec::new(), entry: std::marker::PhantomData })
    }

    /// Writes the draw after the last.
    pub fn push(&mut self, draw: &[T]) -> io::Result<()> {
        self.put(self.next, draw)
    }

    /// Writes a draw as a given row of an array. In CSV, rows stand in the order they come.
    pub fn put(&mut self, row: u64, draw: &[T]) -> io::Result<()> {
        self.row.clear();
        if self.format == Format::Csv {
            // A JSON list has the shortest digits that read back exactly, between commas.
            serde_json::to_writer(&mut self.row, draw)?;
            self.output.write_all(&self.row[1..self.row.len() - 1])?;
            return writeln!(self.output);
        }
        draw.iter().for_each(|entry| self.row.extend_from_slice(entry.bytes().as_ref()));
        if row != self.next {
            self.output
                .seek(SeekFrom::Current((row as i64 - self.next as i64) * self.row.len() as i64))?;
        }
        self.next = row + 1;
        self.output.write_all(&self.row)
    }
}

/// The name, after an apostrophe if a spreadsheet would take it for a formula.
fn as_text(name: &str) -> String {
    let is_formula =
        name.trim_start().starts_with(['=', '+', '-', '@']) && name.parse::<i64>().is_err();
    format!("{}{name}", if is_formula { "'" } else { "" })
}
