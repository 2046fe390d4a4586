//! What callers rely on beyond the numbers: layout, repeatability and refusals.

mod common;

use std::thread;

use common::{cosine, load, picture};
use exine_models::{Error, Point, PointKind, Precision, Prompt, SamSize, Tokens};
use image::imageops::crop_imm;
use image::{Rgb, RgbImage};

fn crops(side: u32, count: u32) -> Vec<RgbImage> {
    let whole = picture(448, 448);
    (0..count).map(|index| crop_imm(&whole, index * 17, index * 11, side, side).to_image()).collect()
}

/// A point at the centre of each 64 px cell.
fn cell_prompts(across: u32) -> Vec<Prompt> {
    let prompt = |[column, row]: [u32; 2]| Prompt {
        window_origin: [column * 4, row * 4],
        points: vec![Point { x: (column * 64 + 32) as f32, y: (row * 64 + 32) as f32, kind: PointKind::Inside }],
    };
    (0..across * across).map(|index| prompt([index % across, index / across])).collect()
}

#[test]
fn a_patch_token_lies_where_its_pixels_do() {
    let models = load(Precision::Int8, SamSize::Tiny);
    let blank = RgbImage::from_pixel(98, 56, Rgb([220; 3]));
    let marked =
        RgbImage::from_fn(98, 56, |x, y| Rgb([if (x / 14, y / 14) == (5, 1) { (x * y) as u8 } else { 220 }; 3]));
    let tokens = models.dino().embed_early(&[blank, marked]).unwrap();
    assert_eq!((tokens[0].columns, tokens[0].rows, tokens[0].patches().len()), (7, 4, 28 * Tokens::WIDTH));
    let likeness = |&(column, row): &_| cosine(tokens[0].patch(column, row), tokens[1].patch(column, row));
    let most_changed = (0..28).map(|index| (index % 7, index / 7)).min_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    assert_eq!(most_changed, Some((5, 1)));
}

#[test]
fn batch_mates_matter_little_to_small_images_and_not_at_all_to_large_ones() {
    let models = load(Precision::Int8, SamSize::Tiny);
    let embed = |images: &[RgbImage]| models.dino().embed(images).unwrap();
    let (small, large) = (crops(42, 16), crops(112, 3));
    for (image, together) in small.chunks(1).zip(embed(&small)) {
        assert!(cosine(embed(image)[0][2].cls(), together[2].cls()) > 0.97);
    }
    assert!(embed(&large)[1] == embed(&large[1..2])[0]);
}

#[test]
fn threads_get_identical_results() {
    let models = load(Precision::Int8, SamSize::Tiny);
    let work = || {
        let embedding = models.sam().encode(&picture(128, 128)).unwrap();
        (
            models.dino().embed_early(&crops(56, 9)).unwrap(),
            models.sam().decode(&embedding, 4, &cell_prompts(2)).unwrap(),
        )
    };
    let alone = work();
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| assert!(work() == alone)))));
}

#[test]
fn every_disc_of_a_mosaic_is_outlined_at_each_precision() {
    let (mosaic, prompts) = (picture(448, 448), cell_prompts(7));
    for precision in [Precision::Int8, Precision::Fp32] {
        let models = load(precision, SamSize::Tiny);
        let answers = models.sam().decode(&models.sam().encode(&mosaic).unwrap(), 4, &prompts).unwrap();
        assert_eq!(answers.len(), 49);
        for (masks, Prompt { window_origin: [left, top], .. }) in answers.iter().zip(&prompts) {
            let (mut both, mut either) = (0, 0);
            for (index, &logit) in (0..).zip(masks.logits(0)) {
                // Only the discs are low in green.
                let in_disc = mosaic.get_pixel(left * 16 + index % 16 * 4 + 2, top * 16 + index / 16 * 4 + 2)[1] < 200;
                both += u32::from(in_disc && logit > 0.0);
                either += u32::from(in_disc || logit > 0.0);
            }
            assert!(both * 100 >= either * 80, "{precision} at {left}, {top}: {both} of {either}");
        }
    }
}

#[test]
fn bad_input_is_refused() {
    fn refused<T>(outcome: exine_models::Result<T>) -> bool {
        matches!(outcome, Err(Error::Input(_)))
    }
    let models = load(Precision::Int8, SamSize::Tiny);
    let (dino, sam) = (models.dino(), models.sam());
    assert!(dino.embed(&[]).unwrap().is_empty());
    assert!([0, 15].iter().all(|&side| refused(dino.embed(&crops(side, 1)))));
    assert!(refused(dino.embed(&[picture(14, 28), picture(28, 14)])));
    assert!([(0, 0), (48, 48), (64, 32), (1056, 1056)].iter().all(|&(w, h)| refused(sam.encode(&picture(w, h)))));

    let embedding = sam.encode(&picture(64, 64)).unwrap();
    let good = cell_prompts(1).remove(0);
    let with_points = |points| Prompt { points, ..good.clone() };
    assert!(sam.decode(&embedding, 4, &[]).unwrap().is_empty());
    assert!([0, 5].iter().all(|&window| refused(sam.decode(&embedding, window, &cell_prompts(1)))));
    for bad in [
        Prompt { window_origin: [0, 1], ..good.clone() },
        Prompt { window_origin: [u32::MAX, 0], ..good.clone() },
        with_points(vec![]),
        with_points(good.points.repeat(2)),
        with_points(vec![Point { x: f32::NAN, ..good.points[0] }]),
    ] {
        assert!(refused(sam.decode(&embedding, 4, &[good.clone(), bad])));
    }
}
