//! The config file, and the flags that override it, resolved once into checked settings.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use exine_air::export::EbasMetadata;
use exine_air::{Taxa, Trap};
use exine_models::{ModelOptions, Precision, SamSize, Store, StoreOptions};
use serde::Deserialize;

use crate::failure::BadInput;
use crate::site::{ScaleTables, Site, SiteTable};
use crate::table_file;

/// Each thread holds its own copies of the networks, about 130 MB. This many fit in 2 GB.
const MOST_THREADS_BY_DEFAULT: usize = 8;

/// All that a command needs which runs no model.
#[derive(Default, clap::Args)]
#[command(next_help_heading = "Config")]
pub struct FileFlags {
    /// A TOML config file; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Your own taxon table, laid over the built-in one that `exine taxa` prints
    #[arg(long, value_name = "FILE")]
    taxa: Option<PathBuf>,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Models")]
pub struct Flags {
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
    #[command(flatten)]
    files: FileFlags,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    taxa: Option<PathBuf>,
    models: ModelsTable,
    site: SiteTable,
    trap: Trap,
    scales: ScaleTables,
    ebas: EbasMetadata,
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
    pub taxa: Taxa,
    /// As the file has it; a command's own flags are laid over it.
    pub site: Site,
    pub ebas: EbasMetadata,
    /// The files that these settings came from, which no result may replace.
    pub files: Vec<PathBuf>,
}

impl FileFlags {
    pub fn resolve(self) -> Result<Config, BadInput> {
        Flags { files: self, ..Flags::default() }.resolve()
    }
}

impl Flags {
    pub fn resolve(self) -> Result<Config, BadInput> {
        let path = self.files.config.as_deref();
        let file = path.map(read).transpose()?.unwrap_or_default();
        let table = file.models;
        let base = path.and_then(Path::parent).unwrap_or(Path::new(""));
        let beside_file = |path: Option<PathBuf>| path.map(|path| base.join(path));
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let taxa_path = self.files.taxa.or(beside_file(file.taxa));
        let taxa = taxa_path.as_deref().map_or_else(|| Ok(Taxa::builtin()), read_taxa)?;
        let site = Site::new(file.site, file.trap, file.scales, &taxa)
            .map_err(|error| BadInput::at(path.unwrap_or(base), error))?;
        Ok(Config {
            taxa,
            site,
            ebas: file.ebas,
            files: path.map(Path::to_owned).into_iter().chain(taxa_path).collect(),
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

fn read_taxa(path: &Path) -> Result<Taxa, BadInput> {
    Taxa::builtin().extended(&table_file::read(path)?).map_err(|error| BadInput::at(path, error))
}

fn read(path: &Path) -> Result<File, BadInput> {
    let text = fs::read_to_string(path).map_err(|error| BadInput::at(path, error))?;
    toml::from_str(&text).map_err(|error| BadInput::at(path, error))
}
