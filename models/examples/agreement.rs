//! Prints how closely int8 follows fp32 on crops of single grains:
//! `cargo run --release -p exine-models --example agreement -- CROP...`.

use exine_models::{
    Dino, Masks, ModelOptions, Models, Point, PointKind, Precision, Prompt, Result, Sam, Store, StoreOptions, Tokens,
};
use image::RgbImage;
use image::imageops::{self, FilterType};

const MOSAIC: u32 = 448;

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let crops = std::env::args_os().skip(1).map(|path| image::open(path).map(|crop| crop.into_rgb8()));
    let crops = crops.collect::<image::ImageResult<Vec<_>>>()?;
    if crops.is_empty() {
        return Err("name some image files, each a tight crop of one grain".into());
    }
    let store = Store::new(StoreOptions::default());
    let load = |precision| Models::load(&store, ModelOptions { precision, ..ModelOptions::default() });
    let (int8, fp32) = (load(Precision::Int8)?, load(Precision::Fp32)?);

    println!("{:<56}{:>8}{:>8}{:>8}", format!("{} crops", crops.len()), "mean", "5%", "least");
    for (side, tap) in [(42, 0), (42, 2), (112, 2)] {
        let images: Vec<_> =
            crops.iter().map(|crop| imageops::resize(crop, side, side, FilterType::Triangle)).collect();
        let embed = |models: &Models, images: &[_]| -> Result<Vec<Tokens>> {
            Ok(models.dino().embed(images)?.into_iter().map(|taps| taps[tap].clone()).collect())
        };
        let (ours, exact, depth) = (embed(&int8, &images)?, embed(&fp32, &images)?, Dino::TAPS[tap]);
        let title = format!("DINOv2, {side} px, {depth} blocks, cosine of");
        report(&format!("{title} CLS"), cosines(&ours, &exact, Tokens::cls));
        report(&format!("{title} patches"), cosines(&ours, &exact, Tokens::patches));
        let alone = images.chunks(1).map(|image| embed(&int8, image)).collect::<Result<Vec<_>>>()?;
        report(&format!("{title} CLS to itself alone"), cosines(&ours, &alone.concat(), Tokens::cls));
    }
    for cell in [64, 112] {
        let (ours, exact) = (outline(int8.sam(), &crops, cell)?, outline(fp32.sam(), &crops, cell)?);
        for (kind, name) in ["point", "box"].iter().enumerate() {
            let ious = ours[kind].iter().zip(&exact[kind]).map(|(ours, exact)| iou(ours.logits(0), exact.logits(0)));
            report(&format!("SAM, {cell} px cells, IoU of the mask from a {name}"), ious.collect());
            let ious = ours[kind]
                .iter()
                .zip(&exact[kind])
                .flat_map(|(ours, exact)| [1, 2, 3].map(|mask| iou(ours.logits(mask), exact.logits(mask))));
            report(&format!("SAM, {cell} px cells, IoU of the multimasks from a {name}"), ious.collect());
        }
    }
    Ok(())
}

/// Packs the crops into mosaics, and prompts each with its centre and then with its box.
fn outline(sam: &Sam, crops: &[RgbImage], cell: u32) -> Result<[Vec<Masks>; 2]> {
    let (across, margin) = (MOSAIC / cell, cell / 8);
    let (mut from_points, mut from_boxes) = (Vec::new(), Vec::new());
    for crops in crops.chunks(across.pow(2) as usize) {
        let mut mosaic = RgbImage::from_pixel(MOSAIC, MOSAIC, *crops[0].get_pixel(0, 0));
        let (mut points, mut boxes) = (Vec::new(), Vec::new());
        for (index, crop) in (0..).zip(crops) {
            let [left, top] = [index % across * cell, index / across * cell];
            let grain = imageops::resize(crop, cell - 2 * margin, cell - 2 * margin, FilterType::Triangle);
            imageops::replace(&mut mosaic, &grain, (left + margin).into(), (top + margin).into());
            let point = |offset, kind| Point { x: (left + offset) as f32, y: (top + offset) as f32, kind };
            let prompt = |points| Prompt { window_origin: [left / Sam::TOKEN, top / Sam::TOKEN], points };
            points.push(prompt(vec![point(cell / 2, PointKind::Inside)]));
            boxes.push(prompt(vec![
                point(margin, PointKind::BoxTopLeft),
                point(cell - margin, PointKind::BoxBottomRight),
            ]));
        }
        let embedding = sam.encode(&mosaic)?;
        from_points.extend(sam.decode(&embedding, cell / Sam::TOKEN, &points)?);
        from_boxes.extend(sam.decode(&embedding, cell / Sam::TOKEN, &boxes)?);
    }
    Ok([from_points, from_boxes])
}

fn cosines(left: &[Tokens], right: &[Tokens], part: fn(&Tokens) -> &[f32]) -> Vec<f32> {
    let dot = |left: &[f32], right: &[f32]| left.iter().zip(right).map(|(left, right)| left * right).sum::<f32>();
    let [left, right] = [left, right].map(|images| images.iter().flat_map(|image| part(image).chunks(Tokens::WIDTH)));
    left.zip(right).map(|(left, right)| dot(left, right) / (dot(left, left) * dot(right, right)).sqrt()).collect()
}

/// Two empty masks agree.
fn iou(left: &[f32], right: &[f32]) -> f32 {
    let count = |rule: fn(f32, f32) -> f32| left.iter().zip(right).filter(|&(&a, &b)| rule(a, b) > 0.0).count() as f32;
    if count(f32::max) == 0.0 { 1.0 } else { count(f32::min) / count(f32::max) }
}

fn report(title: &str, mut values: Vec<f32>) {
    values.sort_by(f32::total_cmp);
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    println!("{title:<56}{mean:>8.4}{:>8.4}{:>8.4}", values[values.len() / 20], values[0]);
}
