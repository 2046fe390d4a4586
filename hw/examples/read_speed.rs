//! Reads a whole slide on one thread, block by block as mining does, and prints the processor time that it took.
//!
//! `cargo run --release -p exine-hw --example read_speed -- SLIDE DOWNSAMPLE...`

use std::error::Error;
use std::{env, fs};

use exine_hw::{Area, Input, OpenOptions};

/// In pixels of the result.
const BLOCK: u32 = 1536;
const MARGIN: u32 = 32;
/// Blocks are taken in columns this tall, so that the tiles which neighbours share are still in the cache.
const SWATH: usize = 6;

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = env::args().skip(1);
    let path = args.next().ok_or("usage: read_speed SLIDE DOWNSAMPLE...")?;
    let start = cpu_seconds()?;
    let input = Input::open(path, &OpenOptions::default())?;
    let info = &input.frames()[0];
    println!("{} x {} px, levels {:?}: {:.3} s", info.width, info.height, info.downsamples, cpu_seconds()? - start);

    for downsample in args {
        let downsample: f64 = downsample.parse()?;
        let start = cpu_seconds()?;
        // Opened anew, so that no pass finds the tiles of the last one in the cache.
        let slide = input.open_frame(0)?;
        let side = BLOCK + 2 * MARGIN;
        let extent = f64::from(side) * downsample;
        let starts = |pixels: u32| {
            let end = (f64::from(pixels) / downsample).ceil() as u32;
            (0..end).step_by(BLOCK as usize).map(|start| (f64::from(start) - f64::from(MARGIN)) * downsample)
        };
        for swath in starts(info.height).collect::<Vec<_>>().chunks(SWATH) {
            for x in starts(info.width) {
                for &y in swath {
                    slide.read(Area { x, y, width: extent, height: extent }, side, side)?;
                }
            }
        }
        println!("downsample {downsample}: {:.2} s", cpu_seconds()? - start);
    }
    let status = fs::read_to_string("/proc/self/status")?;
    println!("peak memory: {}", status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("?").trim());
    Ok(())
}

fn cpu_seconds() -> Result<f64, Box<dyn Error>> {
    let nanoseconds: f64 = fs::read_to_string("/proc/self/schedstat")?.split(' ').next().unwrap_or("").parse()?;
    Ok(nanoseconds / 1e9)
}
