//! Memory does not grow with the slide.

use std::process::Command;

use image::Rgb;

use crate::support::*;
use crate::tiff_file::*;

const IN_OWN_PROCESS: &str = "EXINE_TEST_IN_OWN_PROCESS";

fn peak_megabytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim().trim_end_matches(" kB").parse::<u64>().unwrap() / 1024
}

#[test]
fn huge_images_with_no_pyramid_are_shrunk_whole_in_bounded_memory() {
    // The peak is the process's, so other tests must not add to it.
    if std::env::var_os(IN_OWN_PROCESS).is_none() {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output = command.arg("memory::huge_images").env(IN_OWN_PROCESS, "1").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(output.status.success() && report.contains("1 passed"), "{report}");
    }
    // 16,384 px square is 805 MB of RGB. Each band of 512 rows has its own grey.
    const SIDE: usize = 16_384;
    let band = |width: usize, row: usize| compressed(vec![(7 * row) as u8; width * 512], width, DEFLATE);
    let claiming = |layout| Page::new(1, 1, 8, &[0], layout).with(WIDTH, &[SIDE as u64]).with(HEIGHT, &[SIDE as u64]);
    let mut tiled = claiming(Layout { tile_width: Some(512), rows: 512, ..tiles(DEFLATE) });
    tiled.chunks = (0..32).flat_map(|row| vec![band(512, row); 32]).collect();
    let mut stripped = claiming(Layout { rows: 512, ..strips(DEFLATE) });
    stripped.chunks = (0..32).map(|row| band(SIDE, row)).collect();

    for (page, side) in [(tiled, 1024), (stripped, 256)] {
        let slide = slide(&page.file());
        let overview = slide.read(slide.info().area(), side, side).unwrap().pixels;
        for row in 0..32 {
            assert_eq!(overview[(row * side / 32, (2 * row + 1) * side / 64)], Rgb([7 * row as u8; 3]));
        }
    }
    assert!(peak_megabytes() < 320, "{} MB", peak_megabytes());
}
