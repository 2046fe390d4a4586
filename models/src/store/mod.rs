//! The folder of weights, native libraries and built graphs.
//!
//! A file gets its final name only when whole, so readers take no lock and a read-only folder serves as well as any.
//! Writers hold a lock on the file they make. Every file is checked as it is read.

mod checksum;
mod hub;
mod pins;
#[cfg(test)]
mod tests;
mod wheel;

pub use checksum::sha256;
use std::env;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use hub::Hub;
pub use pins::Checkpoint;
use pins::{NativeLibrary, ONNX_RUNTIME, OPENSLIDE};

use crate::{Error, ModelOptions, Result, SamSize, graph, models};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoreOptions {
    pub folder: PathBuf,
    /// Never download. `HF_HUB_OFFLINE` sets this too.
    pub offline: bool,
    /// An ONNX Runtime library to use in place of the pinned one.
    pub runtime: Option<PathBuf>,
    /// An OpenSlide library to use in place of the pinned one.
    pub openslide: Option<PathBuf>,
}

impl Default for StoreOptions {
    fn default() -> Self {
        Self { folder: Store::default_folder(), offline: false, runtime: None, openslide: None }
    }
}

#[derive(Clone)]
pub struct Store {
    options: StoreOptions,
    hub: Hub,
}

impl Store {
    /// Touches neither disk nor network.
    pub fn new(mut options: StoreOptions) -> Self {
        let is_true = |value: String| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str());
        options.offline |= variable("HF_HUB_OFFLINE").is_some_and(is_true);
        Self { options, hub: Hub::from_environment() }
    }

    /// `$EXINE_MODELS`, or else `exine` in the user's cache folder.
    pub fn default_folder() -> PathBuf {
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        path("EXINE_MODELS").unwrap_or_else(|| {
            let cache = path("XDG_CACHE_HOME").filter(|cache| cache.is_absolute());
            cache.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache")).join("exine")
        })
    }

    pub fn folder(&self) -> &Path {
        &self.options.folder
    }

    pub fn runtime_library(&self) -> Result<PathBuf> {
        self.library(&ONNX_RUNTIME, self.options.runtime.as_deref())
    }

    pub fn openslide_library(&self) -> Result<PathBuf> {
        self.library(&OPENSLIDE, self.options.openslide.as_deref())
    }

    /// Fills and verifies the folder, so that a copy of it serves an x86-64 or aarch64 station with no internet.
    pub fn fetch_all(&self, sam: SamSize) -> Result<()> {
        for (library, named) in [(&ONNX_RUNTIME, &self.options.runtime), (&OPENSLIDE, &self.options.openslide)] {
            if named.is_none() {
                library.builds.iter().try_for_each(|build| self.library_build(library, build).map(drop))?;
            }
        }
        self.read_weights(Checkpoint::dino())?;
        self.read_weights(Checkpoint::sam(sam))?;
        models::build_graphs(self, ModelOptions { sam, ..ModelOptions::default() })
    }

    /// Fetches the weights unless a file of their length is there. Hashing is left to whoever reads them, which a
    /// warm start never does.
    pub(crate) fn require_weights(&self, checkpoint: &Checkpoint) -> Result<()> {
        let has_length = |path: &Path| fs::metadata(path).is_ok_and(|file| file.len() == checkpoint.bytes);
        self.obtain(&self.weights_path(checkpoint), has_length, |partial| self.hub.download(checkpoint, partial))
    }

    pub(crate) fn read_weights(&self, checkpoint: &Checkpoint) -> Result<Vec<u8>> {
        let path = self.weights_path(checkpoint);
        self.obtain(&path, has_checksum(checkpoint.sha256), |partial| self.hub.download(checkpoint, partial))?;
        fs::read(&path).map_err(Error::file("read", &path))
    }

    pub(crate) fn read_graph(&self, name: &str) -> Option<Vec<u8>> {
        let path = self.graph_path(name);
        let onnx = fs::read(&path).ok()?;
        if !graph::is_intact(&onnx) {
            tracing::warn!("{} is damaged; building it again", path.display());
            return None;
        }
        Some(onnx)
    }

    pub(crate) fn write_graph(&self, name: &str, onnx: &[u8]) -> Result<()> {
        let path = self.graph_path(name);
        let _lock = lock(&path)?;
        let partial = path.with_added_extension("part");
        // Not synced: a graph lost to a power cut fails its checksum and is built again.
        fs::write(&partial, onnx).and_then(|()| fs::rename(&partial, &path)).map_err(|cause| {
            let _ = fs::remove_file(&partial);
            Error::file("write", &path)(cause)
        })
    }

    fn weights_path(&self, checkpoint: &Checkpoint) -> PathBuf {
        self.folder().join("weights").join(format!("{}-{}.safetensors", checkpoint.name(), &checkpoint.sha256[..12]))
    }

    fn graph_path(&self, name: &str) -> PathBuf {
        self.folder().join("graphs").join(format!("{name}.onnx"))
    }

    /// The path is absolute, since the dynamic loader would search for a relative one elsewhere.
    fn library(&self, library: &NativeLibrary, named: Option<&Path>) -> Result<PathBuf> {
        let build = library.builds.iter().find(|build| build.architecture == env::consts::ARCH);
        let path = match (named, build) {
            (Some(path), _) => path.to_owned(),
            (None, Some(build)) if cfg!(target_os = "linux") => self.library_build(library, build)?,
            _ => return Err(Error::Platform { package: library.package, setting: library.setting }),
        };
        fs::canonicalize(&path).map_err(Error::file("find the library", &path))
    }

    fn library_build(&self, library: &NativeLibrary, build: &pins::Build) -> Result<PathBuf> {
        let name = format!("{}-{}-{}.so", library.package, library.version, build.architecture);
        let path = self.folder().join("libraries").join(name);
        self.obtain(&path, has_checksum(build.library_sha256), |partial| wheel::fetch(library, build, partial))?;
        Ok(path)
    }

    /// Makes `path` good. `fetch` leaves a verified file at the path that it is given.
    fn obtain(
        &self,
        path: &Path,
        is_good: impl Fn(&Path) -> bool,
        fetch: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        if is_good(path) {
            return Ok(());
        }
        let exists = match File::open(path) {
            Ok(_) => true,
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => false,
            Err(cause) => return Err(Error::file("read", path)(cause)),
        };
        if self.options.offline {
            return Err(Error::Offline { path: path.to_owned(), state: if exists { "damaged" } else { "missing" } });
        }
        let _lock = lock(path)?;
        // Whoever held the lock may have done the work.
        if is_good(path) {
            return Ok(());
        }
        if exists {
            tracing::warn!("{} is damaged; fetching it again", path.display());
        }
        let partial = path.with_added_extension("part");
        fetch(&partial)?;
        let publish = || File::open(&partial)?.sync_all().and_then(|()| fs::rename(&partial, path));
        publish().map_err(Error::file("write", path))
    }
}

fn has_checksum(sha256: &str) -> impl Fn(&Path) -> bool {
    move |path| checksum::of_file(path).is_ok_and(|found| found == sha256)
}

/// Waits for the right to write `path`. The system releases the lock if the process dies. The lock file stays, since
/// removing it would let two processes hold different ones.
fn lock(path: &Path) -> Result<File> {
    let lock_path = path.with_added_extension("lock");
    let acquire = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = File::options().create(true).append(true).open(&lock_path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                tracing::info!("waiting for another process to finish {}", path.display());
                file.lock()?;
            }
            outcome => outcome?,
        }
        Ok(file)
    };
    acquire().map_err(Error::file("write", path))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
