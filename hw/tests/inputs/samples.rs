//! Real files from other projects' test suites, in `$EXINE_TEST_DATA/formats`. They are not part of this project.

use std::io::Write;
use std::path::PathBuf;

use exine_hw::{Cause, Format, Input, read_image};
use image::RgbImage;

use crate::support::*;

fn formats() -> Option<PathBuf> {
    let folder = std::env::var_os("EXINE_TEST_DATA").map(|data| PathBuf::from(data).join("formats"));
    if folder.is_none() {
        // Not `eprintln!`, which the test harness hides when a test passes.
        std::io::stderr().write_all(b"skipped a test on sample files: EXINE_TEST_DATA is not set\n").unwrap();
    }
    folder
}

/// The mean colour of each quarter, in reading order.
fn quarters(image: &RgbImage) -> [[f64; 3]; 4] {
    let (width, height) = (image.width() / 2, image.height() / 2);
    [(0, 0), (width, 0), (0, height), (width, height)].map(|(x, y)| {
        let quarter = image::imageops::crop_imm(image, x, y, width, height).to_image();
        [0, 1, 2]
            .map(|channel| quarter.pixels().map(|p| f64::from(p[channel])).sum::<f64>() / f64::from(width * height))
    })
}

#[test]
fn the_tiled_tiff_equals_its_png() {
    let Some(folder) = formats() else { return };
    let expected = image::open(folder.join("boxes.png")).unwrap().into_rgb8();
    for name in ["boxes.png", "boxes.tiff"] {
        assert!(read_image(folder.join(name)).unwrap() == (expected.clone().into(), None), "{name}");
    }
    assert_eq!(open(&folder.join("boxes.tiff")).unwrap().info().downsamples, [1.0, 2.0, 4.0, 8.0]);
}

#[test]
fn svs_and_the_old_encodings_agree_with_libtiff() {
    let Some(folder) = formats() else { return };
    // From libtiff's `tiff2rgba`. For old-style JPEG it repeats chroma and truncates; we interpolate and round.
    let svs = [[232.2, 220.3, 226.9], [207.0, 193.0, 205.6], [219.5, 197.2, 210.9], [197.4, 168.7, 188.2]];
    let old_jpeg = [[94.3, 86.1, 77.6], [15.0, 18.4, 26.3], [79.6, 68.9, 55.0], [42.5, 58.4, 72.5]];
    let subsampled = [[40.8, 46.6, 48.3], [48.6, 57.2, 53.8], [55.3, 69.1, 61.0], [70.3, 90.2, 78.4]];
    for (name, size, um_per_px, expected, tolerance) in [
        ("CMU-1-Small-Region.svs", (2220, 2967), Some(0.499), svs, 0.1),
        ("ojpeg-tile.tif", (234, 213), None, old_jpeg, 1.5),
        ("subsampled.tif", (250, 325), None, subsampled, 0.1),
    ] {
        let (region, stated) = read_image(folder.join(name)).unwrap();
        assert_eq!((region.pixels.dimensions(), stated.map(|size| size.get())), (size, um_per_px));
        let means = quarters(&region.pixels);
        let mut pairs = means.as_flattened().iter().zip(expected.as_flattened());
        assert!(pairs.all(|(ours, theirs)| (ours - theirs).abs() < tolerance), "{name}: {means:?}");
    }
}

#[test]
fn the_dicom_series_is_one_slide_and_equals_the_svs_it_was_converted_from() {
    let Some(folder) = formats() else { return };
    let series = Folder::new();
    for name in ["boxes_0.dcm", "boxes_1.dcm"] {
        series.write(name, std::fs::read(folder.join(name)).unwrap());
    }
    let svs = read_image(folder.join("small.svs")).unwrap();
    for path in [series.path(), &folder.join("boxes_0.dcm"), &folder.join("boxes_1.dcm")] {
        let input = Input::open(path, &with_openslide()).unwrap();
        let [info] = input.frames() else { panic!("{:?}", input.frames()) };
        assert_eq!(info.format, Format::Dicom);
        assert_eq!((whole(&*input.open_frame(0).unwrap()).unwrap(), info.um_per_px), svs);
    }
}

#[test]
fn the_multi_channel_file_is_refused() {
    let Some(folder) = formats() else { return };
    let error = read_image(folder.join("multi-channel.ome.tif")).unwrap_err();
    assert_cause!(error.cause, Cause::NotBrightField(_), "3 separate channels");
}
