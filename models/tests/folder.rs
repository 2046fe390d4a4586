//! A models folder as a station with no internet uses it.

use std::fs;
use std::path::Path;

use exine_models::{Error, ModelOptions, Models, SamSize, Store, StoreOptions, Tokens};
use image::{Rgb, RgbImage};
use tempfile::TempDir;

fn offline(folder: &Path) -> Store {
    Store::new(StoreOptions { folder: folder.to_owned(), offline: true, ..StoreOptions::default() })
}

/// A folder with the default store's weights and libraries, and no graphs.
fn station_folder() -> TempDir {
    let source = Store::new(StoreOptions::default());
    Models::load(&source, ModelOptions::default()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for part in ["weights", "libraries"] {
        std::os::unix::fs::symlink(source.folder().join(part).canonicalize().unwrap(), folder.path().join(part))
            .unwrap();
    }
    folder
}

fn embed(folder: &Path) -> Vec<Tokens> {
    let models = Models::load(&offline(folder), ModelOptions::default()).unwrap();
    models.dino().embed_early(&[RgbImage::from_pixel(28, 28, Rgb([200, 90, 160]))]).unwrap()
}

#[test]
fn a_graph_is_kept_while_intact_and_built_again_when_damaged() {
    let folder = station_folder();
    let expected = embed(folder.path());
    let mut files = fs::read_dir(folder.path().join("graphs")).unwrap().map(|entry| entry.unwrap().path());
    let graph = files.find(|path| path.extension().is_some_and(|extension| extension == "onnx")).unwrap();
    let modified = || fs::metadata(&graph).unwrap().modified().unwrap();
    let (intact, built) = (fs::read(&graph).unwrap(), modified());
    assert!(embed(folder.path()) == expected && modified() == built);

    let mut flipped = intact.clone();
    flipped[intact.len() / 2] ^= 0x40;
    for damaged in [&flipped[..], &intact[..intact.len() / 2], &[]] {
        fs::write(&graph, damaged).unwrap();
        assert!(embed(folder.path()) == expected);
        assert!(fs::read(&graph).unwrap() == intact);
    }
}

#[test]
fn a_graph_that_cannot_be_saved_still_runs() {
    let folder = station_folder();
    // A file in the folder's place stops root as well, which permissions would not.
    fs::write(folder.path().join("graphs"), b"").unwrap();
    assert!(embed(folder.path()) == embed(&Store::default_folder()));
}

#[test]
fn missing_weights_are_reported_at_load() {
    let folder = station_folder();
    fs::remove_file(folder.path().join("weights")).unwrap();
    assert!(matches!(Models::load(&offline(folder.path()), ModelOptions::default()), Err(Error::Offline { .. })));
}

#[test]
#[ignore = "downloads everything afresh"]
fn a_fetched_folder_serves_offline_after_a_move() {
    let parent = tempfile::tempdir().unwrap();
    let (fetched, moved) = (parent.path().join("fetched"), parent.path().join("moved"));
    Store::new(StoreOptions { folder: fetched.clone(), ..StoreOptions::default() }).fetch_all(SamSize::Tiny).unwrap();
    fs::rename(fetched, &moved).unwrap();

    let count_graphs = || fs::read_dir(moved.join("graphs")).unwrap().count();
    let (store, graphs) = (offline(&moved), count_graphs());
    store.openslide_library().unwrap();
    let models = Models::load(&store, ModelOptions::default()).unwrap();
    assert_eq!(models.describe().runtime_version, "1.32.0");
    models.dino().embed(&[RgbImage::new(28, 28)]).unwrap();
    models.sam().encode(&RgbImage::new(32, 32)).unwrap();
    assert_eq!(count_graphs(), graphs);
}
