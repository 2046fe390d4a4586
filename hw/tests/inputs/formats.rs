//! Layouts, sample formats, orientation, pixel size, and the files that are refused.

use exine_hw::{Cause, Format, read_image};
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageBuffer, ImageEncoder, Luma, Rgb, RgbImage, Rgba, RgbaImage};

use crate::support::*;
use crate::tiff_file::*;

fn small() -> Page {
    Page::rgb(&noise(70, 40), tiles(RAW))
}

fn ome(attributes: &str) -> String {
    let pixels = format!(r#"<Image><Pixels SizeX="70" SizeY="40" {attributes}/></Image>"#);
    format!(r#"<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">{pixels}</OME>"#)
}

fn greys(bytes: &[u8]) -> Vec<u8> {
    decoded(bytes).pixels.pixels().map(|pixel| pixel[1]).collect()
}

#[test]
fn every_lossless_layout_gives_the_same_pixels() {
    let image = noise(150, 70);
    for compression in [RAW, LZW, DEFLATE, PACKBITS] {
        for layout in [tiles(compression), strips(compression)] {
            for (planar, word, little_endian) in
                [(false, 4, true), (true, 4, false), (false, 8, false), (true, 8, true)]
            {
                let layout =
                    Layout { planar, differences: little_endian && matches!(compression, LZW | DEFLATE), ..layout };
                let bytes = write(&[Page::rgb(&image, layout)], word, little_endian);
                assert!(decoded(&bytes) == image.clone().into(), "{layout:?} {word} {little_endian}");
            }
        }
    }
}

#[test]
fn jpeg_is_read_as_a_file_and_in_tiles_and_strips_with_or_without_shared_tables() {
    let image = waves(150, 70);
    let mut shared = Page::rgb(&image, tiles(JPEG));
    let mut tables = Vec::new();
    for chunk in &mut shared.chunks {
        tables = vec![0xFF, 0xD8];
        let mut at = 2;
        while chunk[at + 1] != 0xDA {
            let end = at + 2 + usize::from(u16::from_be_bytes([chunk[at + 2], chunk[at + 3]]));
            match chunk[at + 1] {
                0xDB | 0xC4 => tables.extend(chunk.drain(at..end)),
                0xE0 => drop(chunk.drain(at..end)),
                _ => at = end,
            }
        }
    }
    let tables: Vec<u64> = tables.into_iter().chain([0xFF, 0xD9]).map(u64::from).collect();
    let shared = shared.typed(347, 7, &tables);
    let pages = [Page::rgb(&image, tiles(JPEG)), Page::rgb(&image, strips(JPEG)), shared.clone()];
    for bytes in pages.map(Page::file).into_iter().chain([jpeg(&image)]) {
        assert!(mean_difference(&decoded(&bytes).pixels, &image) < 1.5);
    }
    // Called RGB, as Aperio's tiles are, the components come back untransformed: the first is luma.
    let untransformed = decoded(&shared.with(PHOTOMETRIC, &[2]).file()).pixels;
    for (ours, Rgb([r, g, b])) in untransformed.pixels().zip(image.pixels()) {
        let luma = 0.299 * f32::from(*r) + 0.587 * f32::from(*g) + 0.114 * f32::from(*b);
        assert!((f32::from(ours[0]) - luma).abs() < 4.0);
    }
}

#[test]
fn subsampled_ycbcr_shares_chroma_within_a_block() {
    let mut page = Page::rgb(&noise(3, 2), strips(RAW)).with(PHOTOMETRIC, &[6]).with(530, &[2, 2]);
    page.chunks = vec![vec![10, 20, 30, 40, 128, 128, 76, 0, 76, 0, 85, 255]];
    let red = [254, 0, 0];
    assert_eq!(*decoded(&page.file()).pixels, [[10; 3], [20; 3], red, [30; 3], [40; 3], red].concat());
}

#[test]
fn grey_inverted_palette_and_packed_samples() {
    let page = |bits, samples: &[u16]| Page::new(3, 1, bits, samples, strips(RAW));
    assert_eq!(greys(&page(8, &[0, 100, 255]).file()), [0, 100, 255]);
    assert_eq!(greys(&page(8, &[0, 100, 255]).with(PHOTOMETRIC, &[0]).file()), [255, 155, 0]);
    assert_eq!(greys(&page(1, &[1, 0, 1, 0, 1, 1]).file()), [255, 0, 255, 0, 255, 255]);
    assert_eq!(greys(&page(12, &[0, 2048, 4095, 4095, 16, 0]).file()), [0, 128, 255, 255, 1, 0]);
    let map: Vec<u64> = (1..=12).map(|entry| entry * 257).collect();
    let palette = page(2, &[0, 3, 1]).with(PHOTOMETRIC, &[3]).with(320, &map);
    assert_eq!(*decoded(&palette.file()).pixels, [1, 5, 9, 4, 8, 12, 2, 6, 10]);
    assert_eq!(greys(&png(GrayImage::from_raw(3, 1, vec![0, 100, 255]).unwrap())), [0, 100, 255]);
}

#[test]
fn a_cameras_depth_is_found_in_a_16_bit_container_and_holds_for_every_tile() {
    for bits in [8, 10, 12, 14, 16] {
        // The left tile is so dark that, taken alone, it would pass for a lesser depth.
        let expected: Vec<u8> = (0..128).map(|x| if x < 64 { 20 } else { 220 }).collect();
        let samples: Vec<u16> =
            expected.iter().map(|&grey| (u32::from(grey) * ((1 << bits) - 1) / 255) as u16).collect();
        let page = Page::new(128, 1, 16, &samples, Layout { differences: true, ..tiles(LZW) });
        assert_eq!(greys(&page.file()), expected, "{bits}");
        assert_eq!(greys(&png(ImageBuffer::<Luma<u16>, _>::from_raw(128, 1, samples).unwrap())), expected, "{bits}");
    }
    let with_alpha = ImageBuffer::from_pixel(1, 1, Rgba([4095u16, 2048, 0, 65535]));
    assert_eq!(decoded(&png(with_alpha)), RgbImage::from_pixel(1, 1, Rgb([255, 128, 0])).into());
}

#[test]
fn transparent_pixels_are_unscanned_and_white() {
    let straight = [0, 0, 0, 0, 100, 150, 200, 204, 1, 2, 3, 255];
    let premultiplied = [0, 0, 0, 0, 80, 120, 160, 204, 1, 2, 3, 255];
    let page =
        |samples: [u8; 12], kind| Page::new(3, 4, 8, &samples.map(u16::from), tiles(RAW)).with(EXTRA_SAMPLES, &[kind]);
    let as_png = png(RgbaImage::from_raw(3, 1, straight.into()).unwrap());
    for bytes in [as_png, page(straight, 2).file(), page(premultiplied, 1).file()] {
        let region = decoded(&bytes);
        assert_eq!(*region.pixels, [255, 255, 255, 100, 150, 200, 1, 2, 3]);
        assert_eq!(region.scanned, Some(vec![false, true, true]));
    }
    assert_eq!(decoded(&page(straight, 0).file()).scanned, None);
}

#[test]
fn every_orientation_comes_out_upright() {
    let image = waves(70, 40);
    for tag in 1..=8 {
        let mut upright = DynamicImage::from(image.clone());
        upright.apply_orientation(Orientation::from_exif(tag).unwrap());
        let expected = upright.crop_imm(3, 5, 30, 20).into_rgb8();
        let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(), &[tag], &[0; 7]].concat();
        let (mut as_jpeg, mut as_png) = (Vec::new(), Vec::new());
        fn encode(mut encoder: impl ImageEncoder, image: &RgbImage, exif: &[u8]) {
            encoder.set_exif_metadata(exif.into()).unwrap();
            encoder.write_image(image, 70, 40, image::ExtendedColorType::Rgb8).unwrap();
        }
        encode(image::codecs::jpeg::JpegEncoder::new_with_quality(&mut as_jpeg, 95), &image, &exif);
        encode(image::codecs::png::PngEncoder::new(&mut as_png), &image, &exif);
        let as_tiff = Page::rgb(&image, tiles(RAW)).with(ORIENTATION, &[tag.into()]).file();
        for (bytes, tolerance) in [(as_tiff, 0.0), (as_png, 0.0), (as_jpeg, 1.5)] {
            let slide = slide(&bytes);
            assert_eq!((slide.info().width, slide.info().height), (upright.width(), upright.height()));
            let region = slide.read(area(3.0, 5.0, 30.0, 20.0), 30, 20).unwrap();
            assert!(mean_difference(&region.pixels, &expected) <= tolerance, "{tag}");
        }
    }
}

#[test]
fn the_pixel_size_is_what_the_file_states_and_never_a_print_density() {
    let described = |text: &str| small().text(DESCRIPTION, text);
    let cases = [
        (small(), None),
        (small().resolution(40_000, 40_000, 3), Some(0.25)),
        (small().resolution(50_800, 50_800, 2), Some(0.5)),
        (small().resolution(40_000, 40_000, 1), None),
        (small().resolution(40_000, 30_000, 3), None),
        (small().resolution(72, 72, 2), None),
        (small().resolution(600, 600, 2), None),
        (small().resolution(0, 0, 3), None),
        (described("Aperio Image Library\n70x40|AppMag = 20|MPP = 0.4990").resolution(96, 96, 2), Some(0.499)),
        (described("ImageJ=1.54f\nunit=\\u00B5m\n").resolution(4, 4, 1), Some(0.25)),
        (described("ImageJ=1.54f\nunit=inch\n").resolution(600, 600, 2), None),
        (described(&ome(r#"PhysicalSizeX="0.3" PhysicalSizeY="0.3""#)), Some(0.3)),
        (described(&ome(r#"PhysicalSizeX="250" PhysicalSizeXUnit="nm""#)), Some(0.25)),
        (described(&ome(r#"PhysicalSizeX="1" PhysicalSizeXUnit="pixel""#)), None),
        (described(&ome(r#"PhysicalSizeX="352.78" PhysicalSizeY="352.78""#)), None),
    ];
    let with_density = |xppu| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
        encoder.set_pixel_dims(Some(png::PixelDimensions { xppu, yppu: xppu, unit: png::Unit::Meter }));
        encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
        bytes
    };
    let pngs = [(with_density(4_000_000), Some(0.25)), (with_density(2835), None)];
    for (index, (bytes, expected)) in cases.map(|(page, size)| (page.file(), size)).into_iter().chain(pngs).enumerate()
    {
        let (_, size) = read_image(Folder::new().write("exemplar", bytes)).unwrap();
        assert_eq!(size.map(|size| (size.get() * 1e6).round() / 1e6), expected, "case {index}");
    }
}

#[test]
fn sub_directories_are_levels_and_labels_and_thumbnails_are_not() {
    let page = |width, height, layout| Page::rgb(&noise(width, height), layout);
    let mut with_children = small().text(DESCRIPTION, &ome(r#"SizeC="3""#));
    with_children.children = vec![page(35, 20, tiles(RAW)).reduced()];
    let ome = slide(&tiff(&[with_children, page(20, 20, strips(RAW))]));
    assert_eq!((ome.info().format, &*ome.info().downsamples), (Format::OmeTiff, &[1.0, 2.0][..]));

    let svs = slide(&tiff(&[
        page(280, 160, tiles(RAW)).text(DESCRIPTION, "Aperio Image Library"),
        page(140, 80, strips(RAW)),
        page(70, 40, tiles(RAW)),
        page(35, 20, tiles(RAW)).reduced().text(DESCRIPTION, "Aperio Image Library\nmacro 35x20"),
    ]));
    assert_eq!((svs.info().format, &*svs.info().downsamples), (Format::Svs, &[1.0, 4.0][..]));
    assert!(svs.read(svs.info().area(), 70, 40).unwrap() == noise(70, 40).into());

    let thumbnail_first = tiff(&[page(7, 4, strips(RAW)).reduced(), small()]);
    assert!(decoded(&thumbnail_first) == noise(70, 40).into());
}

#[test]
fn several_planes_are_never_read_as_one() {
    let described = |text: &str| small().text(DESCRIPTION, text);
    let stacks = [
        described(&ome(r#"SizeZ="3" SizeC="3""#)).file(),
        described("ImageJ=1.54f\nimages=3\nslices=3\n").file(),
        described("ImageJ=1.54f\nimages=3\n").file(),
        small().with(32997, &[3]).file(),
        tiff(&[described("Aperio Image Library"), small(), small()]),
    ];
    for bytes in stacks {
        assert_cause!(failure(&bytes), Cause::FocalPlanes(3), "3 focal planes");
    }
    assert_cause!(failure(&tiff(&[small(), small()])), Cause::SeveralImages(_), "focal planes");
    assert_cause!(failure(&described(&ome(r#"SizeT="2""#)).file()), Cause::SeveralImages(_), "2 time points");
    let two_scenes = tiff(&[small(), Page::rgb(&noise(50, 60), tiles(RAW))]);
    assert_cause!(failure(&two_scenes), Cause::SeveralImages(_), "2 separate images");
}

#[test]
fn what_is_not_bright_field_or_not_supported_says_so() {
    let grey = || Page::new(70, 1, 8, &[0; 2800], strips(RAW));
    let channels = [
        grey().text(DESCRIPTION, &ome(r#"SizeC="3""#)),
        grey().text(DESCRIPTION, "ImageJ=1.54f\nimages=3\nchannels=3\n"),
        small().with(PHOTOMETRIC, &[1]),
    ];
    for page in channels {
        assert_cause!(failure(&page.file()), Cause::NotBrightField(_), "3 separate channels");
    }
    assert_cause!(failure(&grey().with(339, &[3]).file()), Cause::Unsupported(_), "floating-point");
    assert_cause!(failure(&small().with(COMPRESSION, &[50001]).file()), Cause::Unsupported(_), "compression 50001");
    assert_cause!(failure(b"GIF89a and so on"), Cause::Unsupported(_), "GIF");
    assert_cause!(failure(b"some notes"), Cause::NotAnImage, "not an image");
}
