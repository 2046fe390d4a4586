//! Takes a shared library out of its maker's wheel.
//!
//! pip does the downloading, so the user's own index, proxy and certificate settings apply.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};

use super::checksum;
use super::pins::{Build, NativeLibrary};
use crate::{Error, Result};

/// Writes the verified library to `target`.
pub fn fetch(library: &NativeLibrary, build: &Build, target: &Path) -> Result<()> {
    // Beside the target and under its lock, so that the next run clears what a killed one left.
    let folder = target.with_added_extension("wheel");
    let _ = fs::remove_dir_all(&folder);
    let outcome = download(library, build, &folder).and_then(|wheel| unpack(&wheel, library, build, target));
    let _ = fs::remove_dir_all(&folder);
    outcome
}

fn download(library: &NativeLibrary, build: &Build, folder: &Path) -> Result<PathBuf> {
    let requirement = format!("{}=={}", library.package, library.version);
    tracing::info!("downloading {requirement} with pip");
    let spinner = ProgressBar::new_spinner().with_message(requirement.clone()).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    let failed = |cause: &str| Error::Download {
        what: format!("{requirement} with `python3 -m pip`"),
        cause: format!("{cause}; a copy of the library can be named in `[models] {}` instead", library.setting),
    };

    let output = Command::new("python3")
        // `-m` would prefer a `pip` in the working folder to the installed one.
        .env("PYTHONSAFEPATH", "1")
        .args(["-m", "pip", "download", "--quiet", "--no-input", "--disable-pip-version-check", "--no-deps"])
        // Fixed tags select the pinned wheel whichever Python is installed.
        .args(["--only-binary=:all:", "--implementation=cp", "--python-version=3.12"])
        .arg(format!("--platform=manylinux_2_28_{}", build.architecture))
        .arg("--dest")
        .arg(folder)
        .arg(&requirement)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| failed(&format!("cannot start python3: {error}")))?;
    if !output.status.success() {
        return Err(failed(String::from_utf8_lossy(&output.stderr).trim().lines().last().unwrap_or("pip failed")));
    }
    let wheel = fs::read_dir(folder).map_err(Error::file("list", folder))?.flatten().next();
    wheel.map(|entry| entry.path()).ok_or_else(|| failed("pip saved no wheel"))
}

fn unpack(wheel: &Path, library: &NativeLibrary, build: &Build, target: &Path) -> Result<()> {
    checksum::verify(wheel, build.wheel_sha256, &format!("the wheel of {} {}", library.package, library.version))?;
    let extract = || -> io::Result<u64> {
        let mut archive = zip::ZipArchive::new(File::open(wheel)?)?;
        io::copy(&mut archive.by_name(library.member)?, &mut File::create(target)?)
    };
    extract().map_err(Error::file("unpack", target))?;
    checksum::verify(target, build.library_sha256, library.member)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::store::pins::ONNX_RUNTIME;

    #[test]
    fn only_the_pinned_wheel_is_unpacked() {
        let folder = tempfile::tempdir().unwrap();
        let (wheel, target) = (folder.path().join("a.whl"), folder.path().join("a.so"));
        let mut archive = zip::ZipWriter::new(File::create(&wheel).unwrap());
        archive.start_file(ONNX_RUNTIME.member, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(b"library").unwrap();
        archive.finish().unwrap();

        let refused = unpack(&wheel, &ONNX_RUNTIME, &ONNX_RUNTIME.builds[0], &target);
        assert!(matches!(refused, Err(Error::Checksum { .. })) && !target.exists());

        let build = Build {
            architecture: "any",
            wheel_sha256: checksum::of_file(&wheel).unwrap().leak(),
            library_sha256: checksum::of_reader(&b"library"[..]).unwrap().leak(),
        };
        unpack(&wheel, &ONNX_RUNTIME, &build, &target).unwrap();
        assert_eq!(fs::read(&target).unwrap(), b"library");
    }
}
