//! Bad input is refused with its file and cause, and costs no earlier result.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use exine_hw::{MicronsPerPixel, SimulatedSlide, write_pyramid};
use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage, RgbaImage};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Desk, small_slide, snapshot};

fn mine<'a>(input: &'a str, exemplar: &'a str, out: &'a str) -> [&'a str; 6] {
    ["mine", input, "--exemplar", exemplar, "--out", out]
}

/// A TIFF header for a million by a million pixels, and nothing else.
fn trillion_pixels() -> Vec<u8> {
    let tags: [(u16, u32); 8] =
        [(256, 1_000_000), (257, 1_000_000), (258, 8), (262, 1), (322, 512), (323, 512), (324, 8), (325, 8)];
    let entry = |(tag, value): (u16, u32)| [&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat();
    [b"II*\0\x08\0\0\0\x08\0".to_vec(), tags.map(entry).concat(), vec![0; 4]].concat()
}

#[test]
fn a_bad_slide_gives_its_cause_and_leaves_the_earlier_result() {
    let desk = Desk::new();
    small_slide().write(desk.path("slide.tif")).unwrap();
    let earlier = snapshot(&desk.mine("slide.tif", &[]).0);
    let sound = fs::read(desk.path("slide.tif")).unwrap();
    let mut corrupt = sound.clone();
    corrupt[5000..9000].fill(0);
    for (name, bytes) in [
        ("empty.tif", &[][..]),
        ("cut.tif", &sound[..sound.len() / 2]),
        ("holed.tif", &corrupt),
        ("huge.tif", &trillion_pixels()),
        ("text.tif", b"no picture"),
    ] {
        fs::write(desk.path(name), bytes).unwrap();
    }
    RgbaImage::new(200, 200).save(desk.path("clear.png")).unwrap();

    let causes = [
        ("empty.tif", "is empty"),
        ("cut.tif", "truncated"),
        ("holed.tif", "corrupt"),
        ("huge.tif", "too large"),
        ("text.tif", "not an image"),
        ("clear.png", "transparent"),
        ("absent.tif", "No such file"),
    ];
    for (name, cause) in causes {
        desk.refuses(&mine(name, "exemplar.png", "out"), &[name, cause]);
        assert!(snapshot(&desk.path("out")) == earlier, "{name} changed the earlier result");
        desk.refuses(&mine(name, "exemplar.png", "new/folder"), &[name]);
        assert!(!desk.path("new").exists(), "{name} left a folder");
    }
}

#[test]
fn an_exemplar_that_is_not_one_grain_is_refused() {
    let (desk, grain, mut rng) = (Desk::new(), SimulatedSlide::exemplar(), ChaCha8Rng::seed_from_u64(1));
    desk.save("slide.png", &small_slide().image());
    desk.save("white.png", &RgbImage::from_pixel(80, 80, Rgb([255; 3])));
    desk.save("glass.png", &SimulatedSlide::new(80, 80, 0, 0, 1).image());
    desk.save("noise.png", &RgbImage::from_fn(50, 50, |_, _| Rgb([(); 3].map(|()| rng.random_range(205..235)))));
    desk.save("slope.png", &RgbImage::from_fn(80, 80, |x, _| Rgb([170 + x as u8; 3])));
    desk.save("dot.png", &RgbImage::new(1, 1));
    desk.save("tiny.png", &imageops::resize(&grain, 10, 10, FilterType::Triangle));
    desk.save("huge.png", &imageops::resize(&grain, 300, 300, FilterType::Triangle));

    let causes = [
        ("white.png", "blank"),
        ("glass.png", "blank"),
        ("noise.png", "crop one whole grain"),
        ("slope.png", "no grain"),
        ("dot.png", "crop one whole grain"),
        ("tiny.png", "px across"),
        ("slide.png", "crop one whole grain"),
    ];
    for (name, cause) in causes {
        desk.refuses(&mine("slide.png", name, "out"), &[name, cause]);
    }
    desk.refuses(
        &["mine", "slide.png", "--exemplar", "exemplar.png", "huge.png", "--out", "out"],
        &["huge.png", "times the size"],
    );
    assert!(!desk.path("out").exists());
}

#[test]
fn an_output_folder_that_cannot_take_the_result_is_refused() {
    let desk = Desk::new();
    desk.save("slide.png", &small_slide().image());
    // Below a file, since permissions do not stop root.
    desk.refuses(&mine("slide.png", "exemplar.png", "slide.png/out"), &["slide.png/out", "cannot write"]);
    desk.save("mine/crops/keep.png", &SimulatedSlide::exemplar());
    desk.refuses(&mine("slide.png", "exemplar.png", "mine"), &["mine/crops", "not part of an Exine result"]);
    assert_eq!(snapshot(&desk.path("mine")).len(), 1);
}

#[test]
fn a_rerun_does_not_replace_its_own_sources_or_files_that_users_added() {
    let desk = Desk::new();
    desk.save("slide.png", &SimulatedSlide::new(300, 300, 2, 0, 1).image());
    desk.mine("slide.png", &[]);
    desk.refuses(&mine("slide.png", "out/crops/000001.png", "out"), &["000001.png", "would replace"]);
    desk.refuses(&mine("out/crops", "exemplar.png", "out"), &["out/crops", "would replace"]);
    fs::write(desk.path("out/crops/best.txt"), "000002").unwrap();
    desk.refuses(&mine("slide.png", "exemplar.png", "out"), &["best.txt", "would be lost"]);
}

#[test]
fn a_killed_run_leaves_the_earlier_result_and_does_not_block_the_next() {
    let desk = Desk::new();
    desk.save("few.png", &SimulatedSlide::new(300, 300, 2, 0, 1).image());
    desk.save("many.png", &small_slide().image());
    let mined = desk.mine("few.png", &[]);
    let mut run = desk.command(&mine("many.png", "exemplar.png", "out")).stdout(Stdio::null()).spawn().unwrap();
    while !desk.path("out/.exine-work/partial").exists() {
        assert!(run.try_wait().unwrap().is_none(), "the run ended before it could be killed");
        std::thread::sleep(Duration::from_millis(1));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(mined.grains().len(), 2);
    assert_eq!(desk.mine("many.png", &[]).grains().len(), 12);
    assert!(!desk.path("out/.exine-work").exists());
}

#[test]
fn mixed_magnifications_and_bad_settings_are_refused() {
    let desk = Desk::new();
    fs::create_dir(desk.path("frames")).unwrap();
    for (name, um_per_px) in [("frames/20x.tif", 0.5), ("frames/40x.tif", 0.25)] {
        write_pyramid(desk.path(name), 64, 64, MicronsPerPixel::new(um_per_px).ok(), |_, _, tile| tile.fill(230))
            .unwrap();
    }
    let job = mine("frames", "exemplar.png", "out");
    desk.refuses(&job, &["20x.tif", "40x.tif", "each magnification"]);
    desk.refuses(&[&job[..], &["--um-per-px", "0"]].concat(), &["not a pixel size"]);
    fs::write(desk.path("typo.toml"), "[models]\nprecison = 'fp32'\n").unwrap();
    desk.refuses(&[&job[..], &["--config", "typo.toml"]].concat(), &["typo.toml", "precison"]);
}
