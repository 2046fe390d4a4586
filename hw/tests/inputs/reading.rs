//! What `Slide::read` promises.

use exine_hw::{Area, Cause, MemorySlide, MicronsPerPixel, Region, Slide, write_pyramid};
use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};
use rand::Rng;

use crate::support::*;
use crate::tiff_file::*;

fn memory(image: impl Into<Region>) -> MemorySlide {
    MemorySlide::new("memory", image, None)
}

/// From a strong enlargement to a shrink that is binned, often reaching outside the slide.
fn random_read(rng: &mut impl Rng, slide: &dyn Slide) -> (Area, u32, u32) {
    let mut axis = |side: u32| {
        let pixels: u32 = rng.random_range(1..60);
        let (start, step) = (rng.random_range(-0.2..1.05) * f64::from(side), rng.random_range(-3.0..7.0f64).exp2());
        let (start, step) = if rng.random_bool(0.4) { (start.round(), 1.0) } else { (start, step) };
        (start, step * f64::from(pixels), pixels)
    };
    let (across, down) = (axis(slide.info().width), axis(slide.info().height));
    (area(across.0, down.0, across.1, down.1), across.2, down.2)
}

#[test]
fn any_read_of_a_file_equals_that_of_a_copy_in_memory_on_any_thread() {
    let image = noise(1100, 300);
    let copy = memory(image.clone());
    for layout in [tiles(DEFLATE), strips(LZW), strips(RAW)] {
        let file = slide(&Page::rgb(&image, layout).file());
        let compare = |seed| {
            let mut rng = rng(seed);
            for _ in 0..100 {
                let (area, width, height) = random_read(&mut rng, &copy);
                let (ours, theirs) = (file.read(area, width, height).unwrap(), copy.read(area, width, height).unwrap());
                assert!(ours == theirs, "{layout:?} {area:?} {width} x {height}");
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|seed| drop(scope.spawn(move || compare(seed)))));
    }
}

#[test]
fn a_whole_pixel_area_is_a_plain_copy() {
    let image = noise(300, 200);
    let region = memory(image.clone()).read(area(37.0, 21.0, 100.0, 90.0), 100, 90).unwrap();
    assert!(region == imageops::crop_imm(&image, 37, 21, 100, 90).to_image().into());
}

#[test]
fn pixels_are_scanned_exactly_where_their_centres_are_and_never_tinted() {
    let colour = Rgb([90, 140, 60]);
    let slide = memory(RgbImage::from_pixel(333, 217, colour));
    let mut rng = rng(1);
    for _ in 0..500 {
        let (area, width, height) = random_read(&mut rng, &slide);
        let region = slide.read(area, width, height).unwrap();
        let mut all = true;
        for (x, y, &pixel) in region.pixels.enumerate_pixels() {
            let inside = (0.0..333.0).contains(&(area.x + (f64::from(x) + 0.5) * area.width / f64::from(width)))
                && (0.0..217.0).contains(&(area.y + (f64::from(y) + 0.5) * area.height / f64::from(height)));
            assert_eq!((region.is_scanned(x, y), pixel), (inside, if inside { colour } else { Rgb([255; 3]) }));
            all &= inside;
        }
        assert_eq!(region.scanned.is_none(), all);
    }
}

#[test]
fn an_absent_tile_is_unscanned_and_leaves_no_fringe() {
    let colour = Rgb([90, 140, 60]);
    let mut page = Page::rgb(&RgbImage::from_pixel(192, 96, colour), tiles(LZW));
    page.chunks[4].clear();
    let slide = slide(&page.file());
    for (width, height) in [(192, 96), (501, 249), (51, 27), (3, 3)] {
        let region = slide.read(slide.info().area(), width, height).unwrap();
        for (x, y, &pixel) in region.pixels.enumerate_pixels() {
            let in_hole = 3 * x / width == 1 && 3 * y / height == 1;
            assert_eq!((region.is_scanned(x, y), pixel), (!in_hole, if in_hole { Rgb([255; 3]) } else { colour }));
        }
    }
}

#[test]
fn resampling_is_exact_to_a_fraction_of_a_pixel() {
    // Steep ramps: an error of a tenth of a pixel is a whole grey level.
    let slide = memory(RgbImage::from_fn(25, 25, |x, y| Rgb([10 * x as u8, 10 * y as u8, 0])));
    for (area, side) in [(area(8.3, 7.6, 9.0, 9.0), 9), (area(8.3, 7.6, 5.5, 6.1), 23), (area(7.2, 6.9, 10.0, 11.0), 5)]
    {
        for (x, y, pixel) in slide.read(area, side, side).unwrap().pixels.enumerate_pixels() {
            let expected = |start, length, n| 10.0 * (start + (f64::from(n) + 0.5) * length / f64::from(side) - 0.5);
            assert!((f64::from(pixel[0]) - expected(area.x, area.width, x)).abs() < 0.7, "{area:?}");
            assert!((f64::from(pixel[1]) - expected(area.y, area.height, y)).abs() < 0.7, "{area:?}");
        }
    }
}

#[test]
fn shrinking_agrees_with_another_library_across_patches_and_bins() {
    // Stripes one pixel wide would alias without a filter.
    let image = RgbImage::from_fn(6000, 200, |x, y| Rgb([(x % 2 * 255) as u8, (x / 24) as u8, (y / 2) as u8]));
    let slide = memory(image.clone());
    for (width, height) in [(2222, 77), (301, 10), (150, 5), (7, 90)] {
        let ours = slide.read(slide.info().area(), width, height).unwrap().pixels;
        let theirs = imageops::resize(&image, width, height, FilterType::CatmullRom);
        let mut most = [0; 3];
        differences(&ours, &theirs).zip((0..3).cycle()).for_each(|(by, channel)| most[channel] = by.max(most[channel]));
        // A bin of an odd width holds one stripe more of one colour, which shows where the filter is cut short.
        assert!(most[0] <= 8 && most[1] <= 2 && most[2] <= 2, "{width} x {height}: {most:?}");
    }
}

#[test]
fn the_coarsest_level_with_enough_detail_is_read_up_to_the_slides_edge() {
    let level = |side, grey| Page::rgb(&RgbImage::from_pixel(side, side, Rgb([grey; 3])), tiles(DEFLATE));
    let slide = slide(&tiff(&[level(403, 10), level(25, 30).reduced(), level(100, 20).reduced()]));
    assert_eq!(slide.info().downsamples, [1.0, 4.0, 16.0]);
    for (downsample, grey) in [(0.5, 10), (3.0, 10), (3.1, 20), (4.0, 20), (12.0, 20), (12.5, 30), (100.0, 30)] {
        let (start, length) = (403.0 - 4.0 * downsample, 4.0 * downsample);
        let region = slide.read(area(start, start, length, length), 4, 4).unwrap();
        assert_eq!(region, RgbImage::from_pixel(4, 4, Rgb([grey; 3])).into(), "{downsample}");
    }
}

#[test]
fn a_senseless_request_is_an_error() {
    let slide = memory(noise(8, 8));
    let unit = area(0.0, 0.0, 1.0, 1.0);
    let areas = [area(f64::NAN, 0.0, 1.0, 1.0), area(0.0, 0.0, -1.0, 1.0), area(0.0, 0.0, 1.0, f64::INFINITY)];
    for (area, side) in areas.map(|area| (area, 1)).into_iter().chain([(unit, 0), (unit, u32::MAX)]) {
        assert_cause!(slide.read(area, side, side).unwrap_err().cause, Cause::InvalidRequest(_), "cannot read");
    }
}

#[test]
fn a_written_pyramid_reads_back_at_every_level() {
    let (image, folder) = (waves(1300, 700), Folder::new());
    let (path, size) = (folder.path().join("slide.tif"), MicronsPerPixel::new(0.243).unwrap());
    write_pyramid(&path, 1300, 700, Some(size), |x, y, tile| {
        imageops::replace(tile, &image, -i64::from(x), -i64::from(y));
    })
    .unwrap();
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    let slide = open(&path).unwrap();
    assert_eq!(slide.info().downsamples, [1.0, 2.0, 4.0]);
    assert!((slide.info().um_per_px.unwrap().get() - 0.243).abs() < 1e-12);
    for shrink in [1, 2, 4] {
        let read = |slide: &dyn Slide| slide.read(slide.info().area(), 1300 / shrink, 700 / shrink).unwrap().pixels;
        assert!(mean_difference(&read(&*slide), &read(&memory(image.clone()))) < 2.0, "{shrink}");
    }
    let error = write_pyramid(folder.path().join("none/slide.tif"), 8, 8, None, |_, _, _| {}).unwrap_err();
    assert!(matches!(error.cause, Cause::Io(_)));
}
