//! A damaged file gives an error, never a panic or made-up pixels.

use std::time::{Duration, Instant};

use exine_hw::{Cause, Input, OpenOptions};
use rand::Rng;

use crate::support::*;
use crate::tiff_file::*;

fn sound_files() -> Vec<Vec<u8>> {
    let image = waves(100, 50);
    let layouts = [tiles(JPEG), strips(JPEG), tiles(DEFLATE), strips(LZW), strips(RAW), tiles(PACKBITS)];
    let mut files = layouts.map(|layout| Page::rgb(&image, layout).file()).to_vec();
    let deep = Page::new(20, 4, 16, &[999; 800], Layout { planar: true, differences: true, ..tiles(LZW) });
    let mut pyramid = Page::rgb(&image, tiles(JPEG)).resolution(40_000, 40_000, 3).with(ORIENTATION, &[6]);
    pyramid.children = vec![Page::rgb(&waves(50, 25), tiles(JPEG)).reduced()];
    files.extend([deep.file(), write(&[pyramid], 8, true), jpeg(&image), png(image)]);
    files
}

#[test]
fn a_file_cut_anywhere_is_refused_before_any_pixel_is_read() {
    let (mut rng, folder) = (rng(2), Folder::new());
    assert_cause!(failure(&[]), Cause::Empty, "empty");
    for bytes in sound_files() {
        for _ in 0..60 {
            let path = folder.write("cut", &bytes[..rng.random_range(8..bytes.len() - 8)]);
            let error = Input::open(path, &OpenOptions::default()).err().unwrap();
            assert_cause!(error.cause, Cause::Truncated(_), "truncated");
        }
    }
}

#[test]
fn a_tile_past_the_end_is_found_at_opening() {
    let bytes = Page::rgb(&noise(100, 30), tiles(LZW)).with(324, &[16, 900_000]).file();
    assert_cause!(try_slide(&bytes).err().unwrap().cause, Cause::Truncated(_), "tile 1 ends at byte");
}

#[test]
fn flipped_bytes_never_panic_or_hang() {
    let (mut rng, folder) = (rng(3), Folder::new());
    let mut refused = 0;
    for sound in sound_files() {
        for _ in 0..400 {
            let mut bytes = sound.clone();
            for _ in 0..rng.random_range(1..4) {
                // Headers and directories, where a flip does most harm, are at the two ends.
                let near = rng.random_range(0..250);
                let at = [near, bytes.len() - 1 - near, rng.random_range(0..bytes.len())][rng.random_range(0..3)];
                bytes[at] = [0, 1, 255, rng.random()][rng.random_range(0..4)];
            }
            let start = Instant::now();
            let read = open(&folder.write("flipped", bytes)).and_then(|slide| slide.read(slide.info().area(), 9, 9));
            refused += usize::from(read.is_err());
            assert!(start.elapsed() < Duration::from_secs(5));
        }
    }
    assert!((500..3500).contains(&refused), "{refused}");
}

#[test]
fn a_damaged_tile_is_an_error_that_says_where_and_spares_the_other_tiles() {
    let damages: [fn(&mut Vec<u8>); 5] = [
        |tile| tile.fill(0),
        |tile| tile[1000..].fill(0),
        |tile| tile[1000..1512].fill(0),
        |tile| tile.truncate(1000),
        // Cut short, yet ending as a JPEG should.
        |tile| drop(tile.splice(1000.., [0xFF, 0xD9])),
    ];
    for compression in [JPEG, DEFLATE] {
        for damage in damages {
            let mut page = Page::rgb(&noise(128, 64), tiles(compression));
            damage(&mut page.chunks[3]);
            let bytes = page.file();
            assert_cause!(failure(&bytes), Cause::Corrupt(_), "at x 64, y 32 of level 0");
            assert!(slide(&bytes).read(area(0.0, 0.0, 64.0, 64.0), 64, 64).is_ok());
        }
    }
}

#[test]
fn a_tile_of_another_size_is_an_error() {
    for (width, height) in [(32, 32), (64, 16), (128, 32)] {
        let mut page = Page::rgb(&noise(128, 64), tiles(JPEG));
        page.chunks[0] = jpeg(&noise(width, height));
        assert_cause!(failure(&page.file()), Cause::Corrupt(_), "not 64 x 32");
    }
}

#[test]
fn a_zeroed_disk_block_in_a_picture_is_an_error() {
    for mut bytes in [jpeg(&noise(128, 64)), png(noise(128, 64))] {
        bytes[2048..2560].fill(0);
        assert!(matches!(failure(&bytes), Cause::Corrupt(_) | Cause::Truncated(_)));
    }
}

#[test]
fn short_runs_of_zeros_are_found_anywhere_in_a_scan_with_the_standard_codes() {
    let sound = jpeg(&waves(256, 256));
    for start in (700..sound.len() - 100).step_by(97) {
        let mut bytes = sound.clone();
        bytes[start..start + 64].fill(0);
        assert!(matches!(failure(&bytes), Cause::Corrupt(_) | Cause::Truncated(_)));
    }
    // Zeros after the image are no damage.
    assert!(decoded(&[sound.as_slice(), &[0; 2000], b"trailer, \xFF\xD9"].concat()) == decoded(&sound));
}

#[test]
fn zeros_are_a_flat_area_under_fitted_codes_unless_they_overrun_the_image() {
    // 512 x 128 px of grey in 1,024 blocks. Each table has 0 for "nothing more" and 10 for a step of one.
    let file = |zeros: usize| {
        let segment = |marker: u8, body: &[u8]| [&[0xFF, marker, 0, body.len() as u8 + 2], body].concat();
        let table = |class: u8| segment(0xC4, &[&[class, 1, 1][..], &[0; 14], &[0, 1]].concat());
        // Four blocks a byte of zeros; then two a byte, the first a step up and the second a step down.
        let scan = [vec![0; zeros], vec![0b1010_1000; 112]].concat();
        let quantisation = segment(0xDB, &[&[0][..], &[80; 64]].concat());
        let (frame, start) = (segment(0xC0, &[8, 0, 128, 2, 0, 1, 1, 0x11, 0]), segment(0xDA, &[1, 1, 0, 0, 63, 0]));
        [vec![0xFF, 0xD8], quantisation, frame, table(0), table(0x10), start, scan, vec![0xFF, 0xD9]].concat()
    };
    let sound = decoded(&file(200)).pixels;
    assert_eq!([(0, 0), (496, 127), (511, 127)].map(|at| sound[at][0]), [128, 138, 128]);
    assert_cause!(failure(&file(230)), Cause::Corrupt(_), "zeroed");
}

#[test]
fn looping_directories_are_an_error() {
    let mut bytes = Page::rgb(&noise(8, 8), tiles(RAW)).file();
    let link = bytes.len() - 8;
    bytes.copy_within(4..8, link);
    assert_cause!(failure(&bytes), Cause::Corrupt(_), "loop");
}

#[test]
fn absurd_claims_are_refused() {
    let claiming =
        |layout, width, height| Page::rgb(&noise(8, 8), layout).with(WIDTH, &[width]).with(HEIGHT, &[height]);
    let tiles_of = |side| claiming(tiles(LZW), 8, 8).with(TILE_WIDTH, &[side]).with(TILE_HEIGHT, &[side]).file();
    let one_strip =
        |compression| claiming(strips(compression), 300_000, 300_000).with(ROWS_PER_STRIP, &[300_000]).file();
    let trillion = claiming(tiles(JPEG), 1_000_000, 1_000_000).file();
    assert_cause!(failure(&trillion), Cause::TooLarge(_), "1000000 x 1000000 pixels");
    assert_cause!(failure(&claiming(tiles(LZW), 90_000, 90_000).file()), Cause::Corrupt(_), "but it lists 1");
    assert_cause!(failure(&claiming(tiles(LZW), 0, 8).file()), Cause::Corrupt(_), "0 x 8 pixels");
    assert_cause!(failure(&tiles_of(1 << 30)), Cause::TooLarge(_), "tiles of");
    assert_cause!(failure(&tiles_of(0)), Cause::Corrupt(_), "tiles of 0 x 0");
    assert_cause!(failure(&one_strip(RAW)), Cause::Corrupt(_), "fewer pixels");
    assert_cause!(failure(&one_strip(JPEG)), Cause::TooLarge(_), "strips of");
    let corner = slide(&one_strip(DEFLATE)).read(area(0.0, 0.0, 8.0, 8.0), 8, 8);
    assert_cause!(corner.unwrap_err().cause, Cause::Corrupt(_), "ends early");

    for side in [1_000_000, 60_000] {
        let mut bytes = Vec::new();
        let mut writer = png::Encoder::new(&mut bytes, side, side).write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
        drop(writer);
        assert_cause!(failure(&bytes), Cause::TooLarge(_), &format!("{side} x {side} pixels"));
    }
    let mut bytes = jpeg(&noise(8, 8));
    let frame = bytes.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    bytes[frame + 5..frame + 9].fill(0xF0);
    assert_cause!(failure(&bytes), Cause::TooLarge(_), "61680 x 61680 pixels");
}

#[test]
fn a_file_whose_pixels_were_never_written_is_not_a_blank_slide() {
    for layout in [tiles(LZW), strips(LZW)] {
        let mut page = Page::rgb(&noise(100, 50), layout);
        page.chunks.iter_mut().for_each(Vec::clear);
        assert_cause!(failure(&page.file()), Cause::Corrupt(_), "written");
    }
}
