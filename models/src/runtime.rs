//! Loads ONNX Runtime, once per process.

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use ort::environment::Environment;

use crate::{Error, Result, Store};

const TELEMETRY_SWITCH: &str = "ORT_DISABLE_TELEMETRY";

pub struct Runtime {
    pub environment: Environment,
    pub version: String,
    path: PathBuf,
}

impl Runtime {
    /// The first library to load serves the whole process, since ONNX Runtime allows one environment.
    pub fn get(store: &Store) -> Result<&'static Self> {
        static RUNTIME: OnceLock<Runtime> = OnceLock::new();
        static LOADING: Mutex<()> = Mutex::new(());

        let path = store.runtime_library()?;
        let _loading = LOADING.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(runtime) = RUNTIME.get() {
            if runtime.path != path {
                tracing::debug!("keeping {}, which is already loaded", runtime.path.display());
            }
            return Ok(runtime);
        }
        let runtime = Self::load(&path).map_err(|cause| Error::Runtime { path, cause: with_sources(&*cause) })?;
        Ok(RUNTIME.get_or_init(|| runtime))
    }

    fn load(path: &Path) -> std::result::Result<Self, Box<dyn std::error::Error>> {
        disable_telemetry();
        // Opened here first, because ort's own error leaves out the dynamic loader's reason.
        let (_library, version) = open(path)?;
        let environment = ort::init_from(path)?.with_name("exine").with_telemetry(false).build()?;
        Ok(Self { environment, version, path: path.to_owned() })
    }
}

/// Turns off the telemetry that ONNX Runtime's Linux build sends by default.
///
/// Loading the models does this too. Call it at the top of `main`, so that the environment changes before any other
/// thread exists.
#[allow(unsafe_code)]
pub fn disable_telemetry() {
    if std::env::var_os(TELEMETRY_SWITCH).is_none_or(|value| value != "1") {
        // SAFETY: std locks the environment against other Rust code. Only C code reading it on another thread could
        // race with this one write, which the call at the top of `main` rules out.
        unsafe { std::env::set_var(TELEMETRY_SWITCH, "1") };
    }
}

#[allow(unsafe_code)]
fn open(path: &Path) -> std::result::Result<(libloading::Library, String), libloading::Error> {
    // SAFETY: the library is the pinned one or one that the operator named. The signature is that of ONNX Runtime's
    // C API, which returns pointers to static data, and the text is copied while the library is loaded.
    unsafe {
        let library = libloading::Library::new(path)?;
        let api_base = library.get::<unsafe extern "C" fn() -> *const ort::sys::OrtApiBase>(b"OrtGetApiBase")?;
        let version = CStr::from_ptr(((*api_base()).GetVersionString)()).to_string_lossy().into_owned();
        Ok((library, version))
    }
}

fn with_sources(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |source| format!("{error}: {}", with_sources(source)))
}
