//! Finding and reading the concentrations of earlier runs.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use exine_air::{Series, Source, read_rows};

use crate::config::Config;
use crate::failure::BadInput;
use crate::results::CONCENTRATIONS;
use crate::table_file;

/// Enough for results kept by year, month and drum.
const MOST_FOLDERS_DEEP: usize = 4;
/// Over three years of fifty taxa, in about 1 GB.
const MOST_ROWS: usize = 1_000_000;

pub struct Counted<'a> {
    pub series: Series<'a>,
    /// Every file that went in, the config's included.
    pub inputs: Vec<PathBuf>,
}

/// Each of `results` is a table of concentrations, a folder that holds one, or a folder of such folders.
pub fn read<'a>(results: &[PathBuf], config: &'a Config) -> anyhow::Result<Counted<'a>> {
    let mut files = Vec::new();
    for result in results {
        let found = if result.is_dir() { find(result, MOST_FOLDERS_DEEP)? } else { vec![result.clone()] };
        if found.is_empty() {
            return Err(BadInput::at(result, format!("no {CONCENTRATIONS} in this folder or below it")).into());
        }
        files.extend(found);
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));

    let (mut sources, mut total) = (Vec::new(), 0);
    for file in &files {
        let rows = read_rows(&table_file::read(file)?).map_err(|error| BadInput::at(file, error))?;
        if rows.is_empty() {
            return Err(BadInput::at(file, "it has a header and no rows").into());
        }
        total += rows.len();
        if total > MOST_ROWS {
            return Err(
                BadInput::at(file, format!("more than {MOST_ROWS} rows in all; take fewer years at a time")).into()
            );
        }
        sources.push(Source { name: file.display().to_string(), rows });
    }
    Ok(Counted { series: Series::new(sources, &config.taxa)?, inputs: [files, config.files.clone()].concat() })
}

fn find(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, BadInput> {
    // A folder that cannot be read must not pass for a day that was not counted.
    let unreadable = |error| BadInput::at(folder, error);
    let own = folder.join(CONCENTRATIONS);
    if own.try_exists().map_err(unreadable)? {
        return Ok(vec![own]);
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        // A run's unfinished result is in a hidden folder.
        if depth > 0 && !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.path().is_dir() {
            found.extend(find(&entry.path(), depth - 1)?);
        }
    }
    found.sort();
    Ok(found)
}
