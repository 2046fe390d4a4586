//! The graphs against PyTorch's outputs, which `reference/make.py` wrote. `--nocapture` prints each difference.

mod common;

use common::{cosine, load, picture};
use exine_models::PointKind::{BoxBottomRight, BoxTopLeft, Inside, Outside};
use exine_models::{Dino, Point, PointKind, Precision, Prompt, SamSize};
use safetensors::SafeTensors;

const FP32_TOKEN_ERROR: f32 = 2e-3;
const FP32_LOGIT_ERROR: f32 = 2e-3;
const FP32_SCORE_ERROR: f32 = 1e-4;
const INT8_TOKEN_COSINE: f32 = 0.98;
const INT8_RELATIVE_LOGIT_ERROR: f32 = 0.08;
const INT8_SCORE_ERROR: f32 = 0.06;

const DINO_CASES: [(u32, u32, usize); 5] = [(42, 42, 4), (84, 84, 8), (112, 70, 12), (224, 224, 12), (518, 518, 4)];

struct SamCase {
    name: &'static str,
    side: u32,
    window: u32,
    window_origin: [u32; 2],
    points: &'static [(f32, f32, PointKind)],
}

const SAM_CASES: [SamCase; 3] = [
    SamCase { name: "whole", side: 1024, window: 64, window_origin: [0, 0], points: &[(544.0, 288.0, Inside)] },
    SamCase {
        name: "mosaic",
        side: 448,
        window: 4,
        window_origin: [12, 8],
        points: &[(200.0, 136.0, BoxTopLeft), (248.0, 184.0, BoxBottomRight), (224.0, 160.0, Inside)],
    },
    SamCase {
        name: "padded",
        side: 160,
        window: 7,
        window_origin: [3, 1],
        points: &[(96.0, 96.0, Inside), (64.0, 64.0, Outside)],
    },
];

fn reference(file: &str, name: &str) -> Vec<f32> {
    let bytes = std::fs::read(format!("{}/tests/reference/{file}.safetensors", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let tensor = SafeTensors::deserialize(&bytes).unwrap().tensor(name).unwrap();
    tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

fn sampled(values: &[f32]) -> Vec<f32> {
    values.iter().step_by((values.len() / 2048) | 1).copied().collect()
}

/// NaN counts as the greatest.
fn greatest_error(left: &[f32], right: &[f32]) -> f32 {
    assert_eq!(left.len(), right.len());
    left.iter().zip(right).map(|(left, right)| (left - right).abs()).max_by(f32::total_cmp).unwrap()
}

/// The root mean square of the error, as a share of the standard deviation of `exact`.
fn relative_error(ours: &[f32], exact: &[f32]) -> f32 {
    let mean = exact.iter().sum::<f32>() / exact.len() as f32;
    let error: f32 = ours.iter().zip(exact).map(|(ours, exact)| (ours - exact).powi(2)).sum();
    (error / exact.iter().map(|exact| (exact - mean).powi(2)).sum::<f32>()).sqrt()
}

fn check_dino(precision: Precision) {
    let models = load(precision, SamSize::Tiny);
    for (width, height, depth) in DINO_CASES {
        let taps = models.dino().embed(&[picture(width, height)]).unwrap().remove(0);
        assert!(models.dino().embed_early(&[picture(width, height)]).unwrap()[0] == taps[0]);
        let tokens = &taps[Dino::TAPS.iter().position(|&tap| tap == depth).unwrap()];
        for (part, ours) in [("cls", tokens.cls().to_vec()), ("patches", sampled(tokens.patches()))] {
            let name = format!("{width}x{height}-{depth}.{part}");
            let theirs = reference("dino", &name);
            let (error, cosine) = (greatest_error(&ours, &theirs), cosine(&ours, &theirs));
            println!("dino {precision} {name}: error {error:.5}, cosine {cosine:.4}");
            match precision {
                Precision::Fp32 => assert!(error <= FP32_TOKEN_ERROR),
                Precision::Int8 => assert!(cosine >= INT8_TOKEN_COSINE),
            }
        }
    }
}

fn check_sam(size: SamSize, precision: Precision) {
    let models = load(precision, size);
    for SamCase { name, side, window, window_origin, points } in SAM_CASES {
        let embedding = models.sam().encode(&picture(side, side)).unwrap();
        let points = points.iter().map(|&(x, y, kind)| Point { x, y, kind }).collect();
        let masks = models.sam().decode(&embedding, window, &[Prompt { window_origin, points }]).unwrap().remove(0);
        let ours = sampled(&[0, 1, 2, 3].map(|mask| masks.logits(mask)).concat());
        let theirs = reference(&format!("sam-{size}"), &format!("{name}.logits"));
        let (error, relative) = (greatest_error(&ours, &theirs), relative_error(&ours, &theirs));
        let score_error = greatest_error(&masks.iou, &reference(&format!("sam-{size}"), &format!("{name}.iou")));
        println!("{size} {precision} {name}: error {error:.5}, relative {relative:.4}, score {score_error:.5}");
        match precision {
            Precision::Fp32 => assert!(error <= FP32_LOGIT_ERROR && score_error <= FP32_SCORE_ERROR),
            Precision::Int8 => assert!(relative <= INT8_RELATIVE_LOGIT_ERROR && score_error <= INT8_SCORE_ERROR),
        }
    }
}

#[test]
fn dino_fp32() {
    check_dino(Precision::Fp32);
}

#[test]
fn dino_int8() {
    check_dino(Precision::Int8);
}

#[test]
fn sam_tiny_fp32() {
    check_sam(SamSize::Tiny, Precision::Fp32);
}

#[test]
fn sam_tiny_int8() {
    check_sam(SamSize::Tiny, Precision::Int8);
}

#[test]
#[ignore = "slow, and downloads 1.4 GB"]
fn larger_sams() {
    for size in [SamSize::Small, SamSize::BasePlus, SamSize::Large] {
        check_sam(size, Precision::Fp32);
        check_sam(size, Precision::Int8);
    }
}
