//! Writers of samples, one draw at a time.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use npyz::{AutoSerialize, NpyWriter, WriteOptions, WriterBuilder};

/// The format of a file of draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A row of names, and then a row for each draw.
    Csv,
    /// A numpy array.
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

/// A file of draws that is being written.
pub struct DrawWriter<T: AutoSerialize, W: Write>(Sink<T, W>);

enum Sink<T: AutoSerialize, W: Write> {
    Csv(W),
    Npy(Box<NpyWriter<T, W>>),
}

impl<T: AutoSerialize + Display, W: Write> DrawWriter<T, W> {
    /// Starts a file. CSV needs only the names of the columns, and an array only its shape.
    pub fn new(
        mut output: W,
        format: Format,
        names: impl Iterator<Item = impl AsRef<str>>,
        shape: &[u64],
    ) -> io::Result<Self> {
        if format == Format::Npy {
            return Ok(Self(Sink::Npy(Box::new(
                WriteOptions::new().default_dtype().shape(shape).writer(output).begin_nd()?,
            ))));
        }
        let mut header = csv::Writer::from_writer(&mut output);
        header.write_record(names.map(|name| as_text(name.as_ref())))?;
        header.into_inner().map_err(|error| error.into_error())?;
        Ok(Self(Sink::Csv(output)))
    }

    /// Writes one draw.
    pub fn push(&mut self, draw: &[T]) -> io::Result<()> {
        match &mut self.0 {
            Sink::Npy(array) => draw.iter().try_for_each(|value| array.push(value)),
            Sink::Csv(output) => {
                for (column, value) in draw.iter().enumerate() {
                    write!(output, "{}{value}", if column > 0 { "," } else { "" })?;
                }
                writeln!(output)
            }
        }
    }

    /// Ends the file. An array must have been given all of its entries.
    pub fn finish(self) -> io::Result<()> {
        match self.0 {
            Sink::Npy(array) => array.finish(),
            Sink::Csv(mut output) => output.flush(),
        }
    }
}

/// The name, after an apostrophe if a spreadsheet would take it for a formula.
fn as_text(name: &str) -> String {
    let is_formula =
        name.trim_start().starts_with(['=', '+', '-', '@']) && name.parse::<i64>().is_err();
    format!("{}{name}", if is_formula { "'" } else { "" })
}
