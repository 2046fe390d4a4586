//! Which entries of a folder are frames.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::file::SharedFile;
use crate::frame::file_name;
use crate::openslide::{dicom, index_file};
use crate::sniff::{Kind, is_named_as_image, sniff};
use crate::{Cause, Result};

/// An entry of a folder that is not an image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

/// One file for each frame, and the strays, both sorted by name. The other files of a slide are in neither.
pub(crate) fn list(folder: &Path) -> Result<(Vec<PathBuf>, Vec<Skipped>)> {
    if let Some(slide) = index_file::mrxs_that_owns(folder) {
        return Ok((vec![slide], Vec::new()));
    }
    let mut frames = Vec::new();
    let mut strays = Vec::new();
    let mut instances = Vec::new();
    let mut parts_of_slides = HashSet::new();
    for path in entries(folder).map_err(|error| Cause::from(error).at(folder))? {
        let at_path = |cause: Cause| cause.at(&path);
        match classify(&path).map_err(at_path)? {
            Entry::Stray(reason) => strays.push((path, reason)),
            Entry::Image(Kind::Dicom) => match dicom::Instance::read(&path).map_err(at_path)? {
                Some(instance) => instances.push(instance),
                None => strays.push((path, "a DICOM file that is not a whole-slide image".into())),
            },
            Entry::Image(kind) => {
                match kind {
                    Kind::Mrxs => parts_of_slides.extend([index_file::mrxs_folder(&path)]),
                    Kind::Vms => parts_of_slides.extend(index_file::vms_parts(&path).map_err(at_path)?),
                    _ => {}
                }
                frames.push(path);
            }
        }
    }
    frames.extend(dicom::one_file_per_series(instances));
    frames.retain(|path| !parts_of_slides.contains(path));
    frames.sort();
    if frames.is_empty() {
        return Err(Cause::NoImages.at(folder));
    }
    let strays = strays.into_iter().filter(|(path, _)| !parts_of_slides.contains(path));
    Ok((frames, strays.map(|(path, reason)| Skipped { name: file_name(&path), reason }).collect()))
}

/// Sorted by name.
pub(crate) fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

enum Entry {
    Image(Kind),
    Stray(String),
}

fn classify(path: &Path) -> Result<Entry, Cause> {
    // By name alone, since macOS writes a `._x.jpg` that is no image beside every `x.jpg`.
    if file_name(path).starts_with('.') {
        return Ok(Entry::Stray("a hidden file".into()));
    }
    if path.is_dir() {
        return Ok(Entry::Stray("a subfolder".into()));
    }
    match SharedFile::open(path).and_then(|file| sniff(path, &file)) {
        Ok(kind) => Ok(Entry::Image(kind)),
        Err(cause) if is_named_as_image(path) => Err(cause),
        Err(Cause::NotAnImage | Cause::Empty) => Ok(Entry::Stray("not an image".into())),
        Err(cause) => Ok(Entry::Stray(cause.to_string())),
    }
}
