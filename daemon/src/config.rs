//! The config file, and the flags that override it, resolved once into checked settings.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use exine_models::{ModelOptions, Precision, SamSize, Store, StoreOptions};
use serde::Deserialize;

use crate::failure::BadInput;

/// Each thread holds its own copies of the networks, about 130 MB. This many fit in 2 GB.
const MOST_THREADS_BY_DEFAULT: usize = 8;

#[derive(clap::Args)]
#[command(next_help_heading = "Models")]
pub struct Flags {
    /// A TOML config file; the flags below override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The folder of weights and libraries [default: $EXINE_MODELS, or ~/.cache/exine]
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
    /// Never download
    #[arg(long)]
    offline: bool,
    /// int8 or fp32 [default: int8]
    #[arg(long)]
    precision: Option<Precision>,
    /// SAM 2.1's size: tiny, small, base-plus or large [default: tiny]
    #[arg(long, value_name = "SIZE")]
    sam: Option<SamSize>,
    /// Worker threads; they change the speed and not the result [default: one a core, at most 8]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    models: ModelsTable,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ModelsTable {
    folder: Option<PathBuf>,
    offline: bool,
    precision: Precision,
    sam: SamSize,
    threads: Option<NonZeroUsize>,
    runtime: Option<PathBuf>,
    openslide: Option<PathBuf>,
}

pub struct Config {
    pub store: Store,
    pub models: ModelOptions,
    pub threads: usize,
}

impl Flags {
    pub fn resolve(self) -> Result<Config, BadInput> {
        let table = self.config.as_deref().map(read).transpose()?.unwrap_or_default().models;
        let base = self.config.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let beside_file = |path: Option<PathBuf>| path.map(|path| base.join(path));
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Config {
            store: Store::new(StoreOptions {
                folder: self.models.or(beside_file(table.folder)).unwrap_or_else(Store::default_folder),
                offline: self.offline || table.offline,
                runtime: beside_file(table.runtime),
                openslide: beside_file(table.openslide),
            }),
            models: ModelOptions {
                precision: self.precision.unwrap_or(table.precision),
                sam: self.sam.unwrap_or(table.sam),
            },
            threads: self.threads.or(table.threads).map_or(cores.min(MOST_THREADS_BY_DEFAULT), usize::from),
        })
    }
}

fn read(path: &Path) -> Result<File, BadInput> {
    let text = fs::read_to_string(path).map_err(|error| BadInput::at(path, error))?;
    toml::from_str(&text).map_err(|error| BadInput::at(path, error))
}
