//! What the tests share. They run the real weights, from the default store.

use exine_models::{ModelOptions, Models, Precision, SamSize, Store, StoreOptions};
use image::{Rgb, RgbImage};

pub fn load(precision: Precision, sam: SamSize) -> Models {
    Models::load(&Store::new(StoreOptions::default()), ModelOptions { precision, sam }).unwrap()
}

/// A textured disc in each 64 px square: the picture of `reference/make.py`.
pub fn picture(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        let radius = 14 + (x / 64 * 3 + y / 64 * 5) % 11;
        let distance_squared = (x % 64).abs_diff(32).pow(2) + (y % 64).abs_diff(32).pow(2);
        let texture = ((x * x * 7 + y * y * 13 + x * y * 3) % 23) as u8;
        let shade = if distance_squared > (radius - 3).pow(2) { 0 } else { 50 } + 2 * texture;
        if distance_squared <= radius.pow(2) {
            Rgb([120, 40, 100].map(|base| base + shade))
        } else {
            Rgb([225, 220, 205].map(|base| base + texture / 4))
        }
    })
}

pub fn cosine(left: &[f32], right: &[f32]) -> f32 {
    assert_eq!(left.len(), right.len());
    let dot = |left: &[f32], right: &[f32]| left.iter().zip(right).map(|(left, right)| left * right).sum::<f32>();
    dot(left, right) / (dot(left, left) * dot(right, right)).sqrt()
}
