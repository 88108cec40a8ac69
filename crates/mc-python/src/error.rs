//! The exceptions, which Python defines, and the ways to them.

use std::fmt::Display;
use std::io;
use std::path::Path;

use mc_core::outcome::{Ending, Failure, Status};
use mc_formats::ReadError;
use pyo3::exceptions::PyOSError;
use pyo3::import_exception;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

import_exception!(rapidmix._errors, ClusterError);
import_exception!(rapidmix._errors, EmptyError);
import_exception!(rapidmix._errors, FormatError);
import_exception!(rapidmix._errors, InputError);
import_exception!(rapidmix._errors, UnboundedError);
import_exception!(rapidmix._errors, UnconvergedError);

/// What is known, and why that is less than was asked.
pub(crate) type Outcome<T> = PyResult<(T, Option<String>)>;

pub(crate) fn invalid(cause: impl Display) -> PyErr {
    InputError::new_err(cause.to_string())
}

/// The exception for a request that was not met.
pub(crate) fn unmet(ending: Ending) -> PyErr {
    let message = ending.message.unwrap_or_default();
    match ending.status {
        Status::Empty => EmptyError::new_err((message, ending.conflict.unwrap_or_default())),
        Status::Unbounded => UnboundedError::new_err((message, ending.escapes)),
        Status::Unconverged | Status::Ok => UnconvergedError::new_err(message),
    }
}

/// The exception for an error of a library, which says what kind it is.
pub(crate) fn failed(error: impl Failure) -> PyErr {
    error.ending().map_or_else(|| invalid(&error), unmet)
}

pub(crate) fn unreadable(error: ReadError) -> PyErr {
    match error {
        ReadError::Io { path, error } => refused(&path, &error),
        _ => FormatError::new_err(error.to_string()),
    }
}

/// Given the system's code, Python picks the subclass, such as `FileNotFoundError`.
pub(crate) fn refused(path: &Path, error: &io::Error) -> PyErr {
    match error.raw_os_error() {
        Some(code) => {
            PyOSError::new_err((code, error.kind().to_string(), path.as_os_str().to_owned()))
        }
        None => PyOSError::new_err(format!("{}: {error}", path.display())),
    }
}

/// The choice with a name, as the command line spells it or with underscores.
pub(crate) fn choice<T: DeserializeOwned>(argument: &str, name: &str) -> PyResult<T> {
    T::deserialize(StrDeserializer::<Error>::new(&name.to_lowercase().replace('_', "-")))
        .map_err(|error| invalid(format_args!("{argument}: {error}")))
}
