//! What is found, on drawn slides whose truth is known.

use std::fs;

use exine_hw::{Area, MicronsPerPixel, SimulatedSlide, write_pyramid};
use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage, Rgba, RgbaImage};

use crate::support::{Desk, Mined, area_of, number, small_slide, snapshot};

#[test]
fn touching_pale_and_shrunken_grains_are_found_and_measured_in_both_precisions() {
    let (desk, slide) = (Desk::new(), small_slide());
    slide.write(desk.path("slide.tif")).unwrap();
    for precision in ["int8", "fp32"] {
        let mined = desk.mine("slide.tif", &["--precision", precision]);
        for (truth, row) in mined.assert_finds(slide.grains()) {
            let microns = SimulatedSlide::um_per_px().microns(truth.width).0;
            assert!((number(&row, "diameter_um") / microns - 1.0).abs() < 0.06, "{row:?} for {microns} µm");
        }
        assert_eq!(mined.json("summary.json")["models"]["dino"]["precision"], precision);
    }
}

#[test]
fn a_slide_of_debris_alone_and_an_empty_one_give_no_grains() {
    let desk = Desk::new();
    for debris in [200, 0] {
        SimulatedSlide::new(1600, 1200, 0, debris, 4).write(desk.path("slide.tif")).unwrap();
        let mined = desk.mine("slide.tif", &[]);
        assert_eq!((mined.grains().len(), mined.rejects().is_empty()), (0, debris == 0));
        assert!(mined.text("report.html").contains("no grains were found"));
    }
}

#[test]
fn grains_on_the_seams_of_blocks_are_found_once() {
    // A block is 64 diameters, about 3,840 px. A diagonal of grains crosses both seams wherever they fall near that.
    let (desk, grain) = (Desk::new(), SimulatedSlide::exemplar());
    let corners: Vec<_> = (0..40).flat_map(|nth| [(3600 + 11 * nth, 90 * nth), (90 * nth, 3600 + 11 * nth)]).collect();
    let mut slide = RgbImage::from_pixel(4300, 4300, grain[(0, 0)]);
    corners.iter().for_each(|&(x, y)| imageops::replace(&mut slide, &grain, x.into(), y.into()));
    let paint = |x: u32, y: u32, tile: &mut RgbImage| imageops::replace(tile, &slide, -i64::from(x), -i64::from(y));
    write_pyramid(desk.path("slide.tif"), 4300, 4300, None, paint).unwrap();

    let mined = desk.mine("slide.tif", &[]);
    assert_eq!(mined.json("summary.json")["effort"]["blocks"], 4);
    mined.assert_finds(corners.iter().map(|&(x, y)| Area {
        x: f64::from(x) + 7.5,
        y: f64::from(y) + 7.5,
        width: 60.0,
        height: 60.0,
    }));
}

#[test]
fn a_run_that_learns_where_to_stop_misses_nothing_and_repeats_on_any_number_of_threads() {
    let (desk, slide) = (Desk::new(), SimulatedSlide::new(9000, 8000, 250, 2500, 5));
    slide.write(desk.path("slide.tif")).unwrap();
    let run = |threads| {
        let mined = desk.mine("slide.tif", &["--threads", threads]);
        mined.assert_finds(slide.grains());
        let summary = mined.json("summary.json");
        let effort = |key: &str| summary["effort"][key].as_u64().unwrap();
        assert!(
            summary["thresholds"]["stop"].is_f64() && effort("outlined") < effort("peaks") * 2 / 3,
            "{}",
            summary["effort"]
        );
        let mut files = snapshot(&mined.0);
        // These two hold times.
        files.retain(|(path, _)| !path.ends_with("summary.json") && !path.ends_with("report.html"));
        files
    };
    assert!(run("2") == run("3"));
}

#[test]
fn grey_grains_and_grains_brighter_than_their_ground_are_found() {
    let (desk, slide) = (Desk::new(), small_slide());
    let changes: [fn(Rgb<u8>) -> Rgb<u8>; 2] =
        [|pixel| Rgb([pixel[1]; 3]), |pixel| Rgb(pixel.0.map(|level| 255 - level))];
    for change in changes {
        for (name, mut image) in [("slide.png", slide.image()), ("exemplar.png", SimulatedSlide::exemplar())] {
            image.pixels_mut().for_each(|pixel| *pixel = change(*pixel));
            desk.save(name, &image);
        }
        desk.mine("slide.png", &[]).assert_finds(slide.grains());
    }
}

#[test]
fn exemplars_may_be_several_loosely_cropped_or_from_another_scanner() {
    let (desk, slide, grain) = (Desk::new(), small_slide(), SimulatedSlide::exemplar());
    slide.write(desk.path("slide.tif")).unwrap();
    let mut loose = RgbImage::from_pixel(170, 140, grain[(0, 0)]);
    imageops::replace(&mut loose, &grain, 40, 38);
    desk.save("loose.png", &loose);
    let finer = imageops::resize(&grain, 150, 150, FilterType::CatmullRom);
    write_pyramid(desk.path("finer.tif"), 150, 150, MicronsPerPixel::new(0.2).ok(), |_, _, tile| *tile = finer.clone())
        .unwrap();

    desk.succeeds(&["mine", "slide.tif", "--exemplar", "loose.png", "finer.tif", "--out", "out"]);
    let mined = Mined(desk.path("out"));
    mined.assert_finds(slide.grains());
    let exemplars = mined.json("summary.json")["exemplars"].as_array().unwrap().clone();
    assert!(
        exemplars.len() == 2 && exemplars.iter().all(|it| (it["diameter_px"].as_f64().unwrap() - 60.0).abs() < 2.0),
        "{exemplars:?}"
    );
}

#[test]
fn transparent_area_is_not_examined_and_a_grain_that_it_cuts_is_not_measured() {
    let (desk, grain) = (Desk::new(), SimulatedSlide::exemplar());
    let mut slide = RgbImage::from_pixel(600, 400, grain[(0, 0)]);
    for (x, y) in [(100, 100), (248, 200), (450, 100)] {
        imageops::replace(&mut slide, &grain, x, y);
    }
    let half = |x, y| if x < 300 { image::Pixel::to_rgba(&slide[(x, y)]) } else { Rgba([0; 4]) };
    RgbaImage::from_fn(600, 400, half).save(desk.path("slide.png")).unwrap();

    let mined = desk.mine("slide.png", &[]);
    let mut grains = mined.grains();
    grains.sort_by(|a, b| area_of(a).x.total_cmp(&area_of(b).x));
    let seen: Vec<_> = grains.iter().map(|row| (row["at_edge"].as_str(), row["diameter_px"].is_empty())).collect();
    assert_eq!(seen, [("false", false), ("true", true)]);
    assert!((mined.json("summary.json")["input"]["scanned_px"].as_f64().unwrap() / 120_000.0 - 1.0).abs() < 0.02);
}

#[test]
fn a_folder_may_hold_strays_odd_names_and_tiny_frames() {
    let (desk, slide) = (Desk::new(), small_slide());
    desk.save("frames/a.png", &slide.image());
    fs::rename(desk.path("frames/a.png"), desk.path("frames/Böhmeria ü.JPG")).unwrap();
    for (width, height) in [(1, 1), (2, 300), (300, 3)] {
        desk.save(&format!("frames/{width}.png"), &RgbImage::from_pixel(width, height, Rgb([230; 3])));
    }
    desk.save(&format!("frames/{}.png", "ü".repeat(125)), &RgbImage::from_pixel(9, 9, Rgb([230; 3])));
    fs::write(desk.path("frames/notes.txt"), "stained on Monday").unwrap();

    let mined = desk.mine("frames", &[]);
    assert!(mined.assert_finds(slide.grains()).iter().all(|(_, row)| row["image"] == "Böhmeria ü.JPG"));
    assert!(mined.json("summary.json")["input"]["skipped"]["notes.txt"].is_string());
    let features = |frame: &str| mined.json(&format!("geojson/{frame}.geojson"))["features"].as_array().unwrap().len();
    assert_eq!((features("0004-Böhmeria ü.JPG"), features("0001-1.png")), (12, 0));
}
