//! Errors, worded for whoever operates the station.

use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

/// Each message holds its cause, so none has a `source`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    File { action: &'static str, path: PathBuf, cause: io::Error },

    #[error(
        "{} is {state}, and downloads are turned off; run `exine fetch` on a machine with internet and copy its \
         models folder here",
        path.display()
    )]
    Offline { path: PathBuf, state: &'static str },

    #[error("cannot download {what}: {cause}")]
    Download { what: String, cause: String },

    #[error("{what} has SHA-256 {found}, not the pinned {expected}; it was discarded")]
    Checksum { what: String, expected: String, found: String },

    #[error("no build of {package} is pinned for this platform; name the library in `[models] {setting}`")]
    Platform { package: &'static str, setting: &'static str },

    #[error("cannot load ONNX Runtime from {}: {cause}", path.display())]
    Runtime { path: PathBuf, cause: String },

    #[error("ONNX Runtime failed on {network}: {cause}")]
    Inference { network: String, cause: String },

    #[error("{0}")]
    Input(String),
}

impl Error {
    /// For `map_err`: names the step and the file.
    pub(crate) fn file(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { action, path: path.to_owned(), cause }
    }
}
