//! SAM 2.1's prompt encoder and mask decoder as one graph, over a batch of windows.

use std::f32::consts::TAU;

use crate::graph::{Graph, Linear, Value, Weights, transposed};

/// Channels of the embedding, at 16 px.
pub const WIDTH: usize = 256;
/// Channels of the features at 8 px and at 4 px.
pub const MEDIUM_WIDTH: usize = 64;
pub const FINE_WIDTH: usize = 32;
pub const MASKS: usize = 4;
/// The label of the point that ends every prompt. It follows those of [`super::PointKind`].
pub const NOT_A_POINT: i64 = 4;

const HEADS: usize = 8;
const EPSILON: f32 = 1e-5;
const UPSCALING_EPSILON: f32 = 1e-6;
/// Where the learned tokens stand, before the prompt's. The first scores object presence, which is not used.
const IOU_TOKEN: i64 = 1;
const FIRST_MASK_TOKEN: i64 = 2;

/// For each prompt, takes its window's embedding `[tokens, 256]`, features `[tokens * 4, 64]` and `[tokens * 16, 32]`
/// and token centres `[tokens, 2]`, then its points `[points, 2]` and labels. Coordinates span the canvas from -1 to
/// 1. Gives logits `[4, tokens * 16]`, with each token's 16 in Z-order, and predicted IoUs `[4]`.
pub fn build(graph: &Graph, weights: &Weights) {
    let [image, medium, fine, centres, points] = [(); 5].map(|()| graph.float_input());
    let labels = graph.index_input();
    let decoder = weights.under("mask_decoder");

    let learned = ["obj_score_token.weight", "iou_token.weight", "mask_tokens.weight"].map(|name| decoder.values(name));
    let prompt = embed_points(graph, &weights.under("prompt_encoder"), points, labels)
        .prepend(graph.floats(&[1, 2 + MASKS, WIDTH], &learned.concat()));
    let positions = encode_positions(graph, &weights.under("shared_image_embedding"), centres);
    let (tokens, image) = two_way_transformer(&decoder.under("transformer"), prompt, image, positions);

    let upscaled = upscale(image, &decoder, "upscale_conv1") + medium;
    let upscaled = upscaled.layer_norm(&decoder.pair("upscale_layer_norm"), UPSCALING_EPSILON).gelu();
    let upscaled = (upscale(upscaled, &decoder, "upscale_conv2") + fine).gelu();

    let head = |name: &str, token: i64| {
        let head = decoder.under(name);
        let hidden = tokens.slice(1, token..token + 1).linear_fp32(&head.linear("proj_in")).relu();
        hidden.linear_fp32(&head.linear("layers.0")).relu().linear_fp32(&head.linear("proj_out"))
    };
    let [first, others @ ..]: [Value; MASKS] =
        std::array::from_fn(|mask| head(&format!("output_hypernetworks_mlps.{mask}"), FIRST_MASK_TOKEN + mask as i64));
    graph.output(first.concat(&others, 1).matmul(upscaled.transpose(&[0, 2, 1])));
    graph.output(head("iou_prediction_head", IOU_TOKEN).sigmoid());
}

fn encode_positions<'g>(graph: &'g Graph, weights: &Weights, coordinates: Value<'g>) -> Value<'g> {
    let frequencies: Vec<f32> = weights.values("positional_embedding").iter().map(|turns| turns * TAU).collect();
    let phases = coordinates.matmul(graph.floats(&[2, WIDTH / 2], &frequencies));
    phases.sin().concat(&[phases.cos()], -1)
}

fn embed_points<'g>(graph: &'g Graph, weights: &Weights, points: Value<'g>, labels: Value<'g>) -> Value<'g> {
    let meanings = [weights.values("point_embed.weight"), weights.values("not_a_point_embed.weight")].concat();
    let has_position = graph.floats(&[5, 1], &[1.0, 1.0, 1.0, 1.0, 0.0]).gather(labels);
    encode_positions(graph, &weights.under("shared_embedding"), points).times(has_position)
        + graph.floats(&[5, WIDTH], &meanings).gather(labels)
}

fn two_way_transformer<'g>(
    weights: &Weights,
    prompt: Value<'g>,
    mut image: Value<'g>,
    positions: Value<'g>,
) -> (Value<'g>, Value<'g>) {
    let mut tokens = prompt;
    for index in 0..2 {
        let layer = weights.under(&format!("layers.{index}"));
        let norm = |value: Value<'g>, name| value.layer_norm(&layer.pair(name), EPSILON);
        tokens = if index == 0 {
            attention(&layer.under("self_attn"), tokens, tokens, tokens)
        } else {
            let placed = tokens + prompt;
            tokens + attention(&layer.under("self_attn"), placed, placed, tokens)
        };
        tokens = norm(tokens, "layer_norm1");

        let placed_image = image + positions;
        let seen = attention(&layer.under("cross_attn_token_to_image"), tokens + prompt, placed_image, image);
        tokens = norm(tokens + seen, "layer_norm2");
        let hidden = tokens.linear(&layer.linear("mlp.proj_in")).relu();
        tokens = norm(tokens + hidden.linear(&layer.linear("mlp.proj_out")), "layer_norm3");
        let seen = attention(&layer.under("cross_attn_image_to_token"), placed_image, tokens + prompt, tokens);
        image = norm(image + seen, "layer_norm4");
    }
    let seen = attention(&weights.under("final_attn_token_to_image"), tokens + prompt, image + positions, image);
    ((tokens + seen).layer_norm(&weights.pair("layer_norm_final_attn"), EPSILON), image)
}

fn attention<'g>(weights: &Weights, queries: Value<'g>, keys: Value<'g>, values: Value<'g>) -> Value<'g> {
    let project = |value: Value<'g>, name| value.linear(&weights.linear(name));
    project(project(queries, "q_proj").attend(project(keys, "k_proj"), project(values, "v_proj"), HEADS), "o_proj")
}

/// A 2 x 2 transposed convolution of stride 2: a linear layer that turns each token into four, in Z-order.
fn upscale<'g>(tokens: Value<'g>, weights: &Weights, name: &str) -> Value<'g> {
    let (kernel, bias) = weights.pair(name);
    let outputs = bias.len();
    let by_input: Vec<f32> = kernel.chunks(outputs * 4).flat_map(|taps| transposed(taps, outputs)).collect();
    let layer = Linear::new(transposed(&by_input, kernel.len() / (outputs * 4)), bias.repeat(4));
    tokens.linear(&layer).reshape(&[0, -1, outputs as i64])
}
