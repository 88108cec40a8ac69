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
pub trait Entry: Copy {
    /// What numpy calls it.
    const TYPE: &str;

    /// Appends its bytes, least significant first.
    fn push_bytes(self, row: &mut Vec<u8>);

    /// Appends the shortest digits that read back exactly.
    fn push_digits(self, row: &mut Vec<u8>);
}

impl Entry for u32 {
    const TYPE: &str = "<u4";

    #[inline]
    fn push_bytes(self, row: &mut Vec<u8>) {
        row.extend_from_slice(&self.to_le_bytes());
    }

    #[inline]
    fn push_digits(self, row: &mut Vec<u8>) {
        row.extend_from_slice(itoa::Buffer::new().format(self).as_bytes());
    }
}

impl Entry for f64 {
    const TYPE: &str = "<f8";

    #[inline]
    fn push_bytes(self, row: &mut Vec<u8>) {
        row.extend_from_slice(&self.to_le_bytes());
    }

    #[inline]
    fn push_digits(self, row: &mut Vec<u8>) {
        row.extend_from_slice(zmij::Buffer::new().format(self).as_bytes());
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
            write_npy_header(&mut output, T::TYPE, shape)?;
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
            // Numbers need no quotes.
            for (column, entry) in draw.iter().enumerate() {
                if column > 0 {
                    self.row.push(b',');
                }
                entry.push_digits(&mut self.row);
            }
            self.row.push(b'\n');
            return self.output.write_all(&self.row);
        }
        draw.iter().for_each(|entry| entry.push_bytes(&mut self.row));
        if row != self.next {
            self.output
                .seek(SeekFrom::Current((row as i64 - self.next as i64) * self.row.len() as i64))?;
        }
        self.next = row + 1;
        self.output.write_all(&self.row)
    }
}

/// The header of an array, in version 1.0 of the format that `numpy.lib.format` documents.
///
/// The crate npyz could write this and no more, since it takes entries only in order. That does not repay
/// the parser generator and the C compiler that it needs.
fn write_npy_header(mut output: impl Write, entry_type: &str, shape: &[u64]) -> io::Result<()> {
    const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";
    /// The data start at a multiple of this many bytes.
    const ALIGNMENT: usize = 64;
    let shape: String = shape.iter().map(|length| format!("{length}, ")).collect();
    let text = format!("{{'descr': '{entry_type}', 'fortran_order': False, 'shape': ({shape}), }}");
    let before_text = MAGIC_AND_VERSION.len() + size_of::<u16>();
    let length = (before_text + text.len() + 1).next_multiple_of(ALIGNMENT) - before_text;
    output.write_all(MAGIC_AND_VERSION)?;
    output.write_all(&(length as u16).to_le_bytes())?;
    writeln!(output, "{text:width$}", width = length - 1)
}

/// The name, after an apostrophe if a spreadsheet would take it for a formula.
fn as_text(name: &str) -> String {
    let is_formula =
        name.trim_start().starts_with(['=', '+', '-', '@']) && name.parse::<i64>().is_err();
    format!("{}{name}", if is_formula { "'" } else { "" })
}
