//! Alone in its process, because the first runtime to load serves all later callers.

use exine_models::{Error, ModelOptions, Models, Store, StoreOptions};

#[test]
fn a_file_that_is_not_the_runtime_is_named_and_does_not_block_the_real_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let store = Store::new(StoreOptions { runtime: Some(file.path().to_owned()), ..StoreOptions::default() });
    let Err(error @ Error::Runtime { .. }) = Models::load(&store, ModelOptions::default()) else {
        panic!("an empty file was not refused as a runtime");
    };
    println!("{error}");
    assert!(error.to_string().contains(file.path().file_name().unwrap().to_str().unwrap()));
    Models::load(&Store::new(StoreOptions::default()), ModelOptions::default()).unwrap();
}
