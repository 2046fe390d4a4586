//! Telling the user's mistakes from the machine's, for the exit status.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

/// Something that the user gave cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(String);

impl BadInput {
    /// For a flag, where no file is at fault.
    pub fn flag(flag: &str, cause: impl Display) -> Self {
        Self(format!("{flag}: {cause}"))
    }

    pub fn at(path: &Path, cause: impl Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}

/// 2 for bad input, as for a bad flag, and 1 for anything else, such as a failed download or a full disk.
pub fn exit_code(error: &anyhow::Error) -> ExitCode {
    use exine_mining::Error::{Model, Spool};
    let is_bad_input = error.is::<BadInput>()
        || error.is::<exine_air::Error>()
        || error.is::<exine_hw::Error>()
        || error.downcast_ref::<exine_mining::Error>().is_some_and(|error| !matches!(error, Model(_) | Spool(_)));
    if is_bad_input { ExitCode::from(2) } else { ExitCode::FAILURE }
}
