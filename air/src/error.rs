use std::fmt::Display;

/// Input that cannot be used. The caller knows the file, and adds its name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("line {line}: {cause}")]
    Line { line: usize, cause: String },
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Time(#[from] jiff::Error),
}

impl Error {
    pub(crate) fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }
}
