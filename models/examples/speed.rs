//! Prints the CPU time of each network on one thread: `cargo run --release -p exine-models --example speed`.

use std::time::Instant;

use cpu_time::ThreadTime;
use exine_models::{ModelOptions, Models, Point, PointKind, Precision, Prompt, Result, Store, StoreOptions};
use image::{Rgb, RgbImage};

fn main() -> Result<()> {
    let store = Store::new(StoreOptions::default());
    let load = |precision| Models::load(&store, ModelOptions { precision, ..ModelOptions::default() });

    let start = Instant::now();
    let int8 = load(Precision::Int8)?;
    int8.dino().embed_early(&[noise(14)])?;
    int8.dino().embed(&[noise(14)])?;
    int8.sam().decode(&int8.sam().encode(&noise(32))?, 1, &[prompt()])?;
    println!("From start to a first answer from every int8 graph: {:.2?}", start.elapsed());

    let both = [int8, load(Precision::Fp32)?];
    println!("{:<44}{:>8}{:>8}", "", "int8", "fp32");
    for (side, batch, depth) in [(42, 64, 4), (112, 16, 4), (42, 64, 12), (112, 16, 12), (224, 2, 12)] {
        let (images, tokens) = (vec![noise(side); batch], batch * ((side as usize / 14).pow(2) + 1));
        let title = format!("DINOv2, {side} px, {depth} blocks, µs a token");
        report(&title, 1e6 / tokens as f64, &both, |models| {
            if depth == 4 {
                models.dino().embed_early(&images).map(drop)
            } else {
                models.dino().embed(&images).map(drop)
            }
        })?;
    }
    for side in [224, 448, 1024] {
        let image = noise(side);
        report(&format!("SAM encoder, {side} px, ms"), 1e3, &both, |models| models.sam().encode(&image))?;
    }
    let (embedding, prompts) = (both[0].sam().encode(&noise(448))?, vec![prompt(); 49]);
    for window in [4, 7] {
        let title = format!("SAM decoder, window of {window}, µs a prompt");
        report(&title, 1e6 / prompts.len() as f64, &both, |models| models.sam().decode(&embedding, window, &prompts))?;
    }
    Ok(())
}

/// Prints the least of three timings, after a run that loads the graph.
fn report<T>(title: &str, per_second: f64, both: &[Models], work: impl Fn(&Models) -> Result<T>) -> Result<()> {
    print!("{title:<44}");
    for models in both {
        work(models)?;
        let mut least = f64::INFINITY;
        for _ in 0..3 {
            let start = ThreadTime::now();
            work(models)?;
            least = least.min(start.elapsed().as_secs_f64());
        }
        print!("{:>8.0}", least * per_second);
    }
    println!();
    Ok(())
}

fn noise(side: u32) -> RgbImage {
    RgbImage::from_fn(side, side, |x, y| Rgb([7, 11, 13].map(|factor| ((x * x + 3 * y * y) * factor % 251) as u8)))
}

fn prompt() -> Prompt {
    Prompt { window_origin: [0, 0], points: vec![Point { x: 8.0, y: 8.0, kind: PointKind::Inside }] }
}
