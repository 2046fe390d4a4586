//! The input normalisation that both networks were trained with.

const IMAGENET_MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const IMAGENET_DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

pub fn normalise(sample: u8, channel: usize) -> f32 {
    (f32::from(sample) - 255.0 * IMAGENET_MEAN[channel]) * (1.0 / (255.0 * IMAGENET_DEVIATION[channel]))
}
