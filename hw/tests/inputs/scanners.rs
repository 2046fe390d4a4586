//! The formats that go through OpenSlide, on files built here to their published structure.

use std::path::Path;

use exine_hw::{Cause, Format, Input, OpenOptions, write_pyramid};
use image::RgbImage;

use crate::support::*;
use crate::tiff_file::*;

fn refusal(path: &Path) -> Cause {
    open(path).err().unwrap().cause
}

fn element(tag: u32, kind: &str, value: &[u8]) -> Vec<u8> {
    let mut value = value.to_vec();
    value.resize(value.len().next_multiple_of(2), if kind == "UI" { 0 } else { b' ' });
    let length = match kind {
        "" => (value.len() as u32).to_le_bytes().to_vec(),
        "OB" | "SQ" => [&[0, 0], &(value.len() as u32).to_le_bytes()[..]].concat(),
        _ => (value.len() as u16).to_le_bytes().to_vec(),
    };
    [&tag.rotate_left(16).to_le_bytes(), kind.as_bytes(), &length, &value].concat()
}

/// One uncompressed level of a whole-slide series, as a single frame.
fn dicom(series: &str, instance: &str, image: &RgbImage, focal_planes: u32) -> Vec<u8> {
    let class = b"1.2.840.10008.5.1.4.1.1.77.1.6";
    let meta = [element(0x0002_0002, "UI", class), element(0x0002_0010, "UI", b"1.2.840.10008.1.2.1")].concat();
    let short = |tag, value: u32| element(tag, "US", &(value as u16).to_le_bytes());
    let long = |tag, value: u32| element(tag, "UL", &value.to_le_bytes());
    let sequence = |tag, content: Vec<u8>| element(tag, "SQ", &element(0xFFFE_E000, "", &content));
    let spacing = format!("{0}\\{0}", 0.016 / f64::from(image.width()));
    [
        [&[0; 128][..], b"DICM"].concat(),
        long(0x0002_0000, meta.len() as u32),
        meta,
        element(0x0008_0008, "CS", b"ORIGINAL\\PRIMARY\\VOLUME\\NONE"),
        element(0x0008_0016, "UI", class),
        element(0x0008_0018, "UI", instance.as_bytes()),
        element(0x0020_000E, "UI", series.as_bytes()),
        element(0x0020_9311, "CS", b"TILED_FULL"),
        short(0x0028_0002, 3),
        element(0x0028_0004, "CS", b"RGB"),
        short(0x0028_0006, 0),
        element(0x0028_0008, "IS", b"1"),
        short(0x0028_0010, image.height()),
        short(0x0028_0011, image.width()),
        short(0x0028_0100, 8),
        short(0x0028_0101, 8),
        short(0x0028_0102, 7),
        short(0x0028_0103, 0),
        long(0x0048_0006, image.width()),
        long(0x0048_0007, image.height()),
        long(0x0048_0303, focal_planes),
        sequence(0x5200_9229, sequence(0x0028_9110, element(0x0028_0030, "DS", spacing.as_bytes()))),
        element(0x7FE0_0010, "OB", image),
    ]
    .concat()
}

#[test]
fn each_dicom_series_in_a_folder_is_one_slide() {
    let folder = Folder::new();
    folder.write("a-coarse", dicom("1.1", "1.1.2", &noise(32, 32), 1));
    folder.write("b-fine", dicom("1.1", "1.1.1", &noise(64, 64), 1));
    folder.write("c-other", dicom("1.2", "1.2.1", &noise(16, 16), 1));
    let input = Input::open(folder.path(), &with_openslide()).unwrap();
    let frames: Vec<_> = input.frames().iter().map(|info| (&*info.name, info.format, &*info.downsamples)).collect();
    assert_eq!(frames, [("b-fine", Format::Dicom, &[1.0, 2.0][..]), ("c-other", Format::Dicom, &[1.0])]);
    assert!(input.skipped().is_empty());
    let slide = input.open_frame(0).unwrap();
    assert_eq!(slide.info().um_per_px.unwrap().get(), 0.25);
    assert!(whole(&*slide).unwrap() == noise(64, 64).into());
    assert!(slide.read(slide.info().area(), 32, 32).unwrap() == noise(32, 32).into());
}

#[test]
fn dicom_stacks_and_cut_series_are_refused() {
    let level = |instance, side, planes| dicom("1.1", instance, &noise(side, side), planes);
    assert_cause!(failure(&level("1.1.1", 16, 5)), Cause::FocalPlanes(5), "5 focal planes");
    let folder = Folder::new();
    let path = folder.write("a.dcm", level("1.1.1", 16, 1));
    folder.write("b.dcm", level("1.1.2", 16, 1));
    assert_cause!(refusal(&path), Cause::SeveralImages(_), "focal planes");
    folder.write("b.dcm", &level("1.1.2", 32, 1)[..2000]);
    assert_cause!(refusal(&path), Cause::Truncated(_), "b.dcm");
    folder.write("b.dcm", &level("1.1.2", 32, 1)[..250]);
    assert_cause!(refusal(&path), Cause::Corrupt(_), "b.dcm");
}

#[test]
fn a_vendors_tiff_is_read_by_openslide_with_absent_tiles_unscanned() {
    let image = noise(640, 64);
    let mut page = Page::rgb(&image, tiles(DEFLATE)).text(305, "Philips");
    page.chunks[9].clear();
    let path = Folder::new();
    let input = Input::open(path.write("slide", write(&[page.clone()], 4, true)), &with_openslide()).unwrap();
    assert_eq!(input.frames()[0].format, Format::VendorTiff("Philips"));
    let region = whole(&*input.open_frame(0).unwrap()).unwrap();
    assert!(region.scanned.is_some() && region == decoded(&page.text(305, "other").file()));
}

#[test]
fn openslide_reads_a_written_pyramid() {
    let (image, folder) = (waves(700, 600), Folder::new());
    let path = folder.path().join("slide.tif");
    let size = "0.25".parse().ok();
    let draw = |x, y, tile: &mut RgbImage| image::imageops::replace(tile, &image, -i64::from(x), -i64::from(y));
    write_pyramid(&path, 700, 600, size, draw).unwrap();
    // The only way to OpenSlide is to need it, so the planar configuration, at its default, becomes a vendor's name.
    let mut bytes = std::fs::read(&path).unwrap();
    let entry = bytes.windows(4).rposition(|entry| entry == [0x1C, 0x01, 3, 0]).unwrap();
    bytes[entry..entry + 20].copy_from_slice(b"\x31\x01\x02\0\x08\0\0\0\0\0\0\0Philips\0");
    let slide = Input::open(folder.write("vendor.tif", bytes), &with_openslide()).unwrap().open_frame(0).unwrap();
    assert_eq!(slide.info().format, Format::VendorTiff("Philips"));
    assert_eq!((slide.info().um_per_px, &*slide.info().downsamples), (size, &[1.0, 2.0][..]));
    assert!(mean_difference(&whole(&*slide).unwrap().pixels, &image) < 2.0);
}

#[test]
fn a_missing_library_and_openslides_own_errors_are_explained() {
    let folder = Folder::new();
    let page = Page::rgb(&noise(64, 32), tiles(RAW)).with(COMPRESSION, &[33005]);
    let path = folder.write("slide.svs", write(&[page.text(DESCRIPTION, "Aperio Image Library")], 4, true));
    let cause = |options| Input::open(&path, &options).and_then(|i| whole(&*i.open_frame(0)?)).unwrap_err().cause;
    let offline = OpenOptions { openslide: Box::new(|| Err("no network".into())) };
    assert_cause!(cause(offline), Cause::OpenSlideMissing(_), "no network");
    let library = folder.write("libopenslide.so.1", "not a library");
    let broken = OpenOptions { openslide: Box::new(move || Ok(library.clone())) };
    assert_cause!(cause(broken), Cause::OpenSlideMissing(_), "libopenslide.so.1");
    // The tile is not JPEG 2000, which shows only when it is read.
    assert_cause!(cause(with_openslide()), Cause::OpenSlide(_), "OpenJPEG");
}

#[test]
fn ndpi_with_several_z_offsets_is_refused() {
    let page = |magnification: f32, z: i32| {
        let page = Page::rgb(&noise(16, 16), strips(JPEG)).with(65420, &[1]);
        page.typed(65421, 11, &[magnification.to_bits().into()]).typed(65424, 9, &[(z as u32).into()])
    };
    let ndpi = |pages: &[Page]| failure(&write(pages, 4, true));
    assert_cause!(ndpi(&[page(40.0, -2000), page(40.0, 0), page(10.0, 0)]), Cause::FocalPlanes(2), "focal");
    assert_cause!(ndpi(&[page(40.0, 500), page(10.0, 500), page(-1.0, 0)]), Cause::OpenSlideMissing(_), "OpenSlide");
}

#[test]
fn an_mrxs_is_its_folder_and_never_its_preview() {
    let folder = Folder::new();
    let path = folder.write("day.1.mrxs", jpeg(&noise(16, 16)));
    assert_cause!(refusal(&path), Cause::Truncated(_), "Slidedat.ini is missing");
    let index = |kind: &str, planes: u32| {
        let focus = format!("HIER_2_NAME = Microscope focus level\r\nHIER_2_COUNT = {planes}");
        folder.write("day.1/Slidedat.ini", format!("\u{feff}[GENERAL]\r\nSLIDE_TYPE = SLIDE_TYPE_{kind}\r\n{focus}"))
    };
    index("BRIGHTFIELD", 1);
    assert_cause!(refusal(&path), Cause::OpenSlideMissing(_), "OpenSlide");
    index("FLUORESCENCE", 1);
    assert_cause!(refusal(&path), Cause::NotBrightField(_), "fluorescence");
    index("BRIGHTFIELD", 9);
    for way_in in [&path, folder.path(), &folder.path().join("day.1")] {
        assert_cause!(refusal(way_in), Cause::FocalPlanes(9), "9 focal planes");
    }
}

#[test]
fn the_jpeg_files_of_a_vms_slide_are_not_frames() {
    let folder = Folder::new();
    // Taken for a frame, this part would fail first, for it is cut.
    folder.write("a.jpg", &jpeg(&noise(64, 64))[..1000]);
    folder.write("slide.vms", "[Virtual Microscope Specimen]\nNoLayers=3\nImageFile=a.jpg\n");
    assert_cause!(refusal(folder.path()), Cause::FocalPlanes(3), "3 focal planes");
}
