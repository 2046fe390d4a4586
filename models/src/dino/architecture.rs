//! DINOv2 ViT-S/14 as a graph. The residual stream is kept in the rotated basis.

use super::{Dino, Tokens};
use crate::graph::{Graph, Linear, Value, Weights, rotate, transposed};

const WIDTH: usize = Tokens::WIDTH;
const HEADS: usize = 6;
const EPSILON: f32 = 1e-6;
/// The side of the learned grid of position embeddings.
pub const POSITION_GRID: usize = 37;

/// Takes patches `[images, rows * columns, 14 * 14 * RGB]` and the bicubic matrices for rows and for columns.
/// Gives tokens `[images, 1 + rows * columns, WIDTH]` after each of `depths` blocks, which are in rising order.
pub fn build(graph: &Graph, weights: &Weights, depths: &[usize]) {
    let to_usual_basis = Linear::identity(WIDTH).after_norm(&weights.pair("layernorm")).reading_rotated();
    let (mut stream, mut done) = (embed_patches(graph, &weights.under("embeddings")), 0);
    for &depth in depths {
        for index in std::mem::replace(&mut done, depth)..depth {
            stream = block(stream, &weights.under(&format!("encoder.layer.{index}")));
        }
        graph.output(stream.standardise(WIDTH, EPSILON).linear_fp32(&to_usual_basis));
    }
}

fn embed_patches<'g>(graph: &'g Graph, weights: &Weights) -> Value<'g> {
    let [patches, row_matrix, column_matrix] = [(); 3].map(|()| graph.float_input());

    let mut positions = weights.values("position_embeddings");
    positions.iter_mut().zip(weights.values("cls_token")).for_each(|(position, cls)| *position += cls);
    positions.chunks_mut(WIDTH).for_each(rotate);
    let (cls, grid) = positions.split_at(WIDTH);
    let rows = row_matrix.matmul(graph.floats(&[POSITION_GRID, POSITION_GRID * WIDTH], grid));
    let positions = column_matrix.matmul(rows.reshape(&[0, -1, WIDTH as i64])).reshape(&[-1, WIDTH as i64]);

    // The checkpoint has colour planes, and images have interleaved colours.
    let (planar, bias) = weights.pair("patch_embeddings.projection");
    let interleaved = planar.chunks(3 * Dino::PATCH.pow(2) as usize).flat_map(|filter| transposed(filter, 3));
    let projection = Linear::new(interleaved.collect(), bias).writing_rotated();
    // Quantising this one layer costs more accuracy than quantising all the others.
    (patches.linear_fp32(&projection) + positions).prepend(graph.floats(&[1, 1, WIDTH], cls))
}

fn block<'g>(stream: Value<'g>, weights: &Weights) -> Value<'g> {
    let reader = |layer: Linear, norm| layer.after_norm(&weights.pair(norm)).reading_rotated();
    let writer = |layer, scale| weights.linear(layer).scaled(&weights.values(scale)).writing_rotated();

    let projections = ["query", "key", "value"].map(|name| weights.under("attention.attention").linear(name));
    let projections = reader(Linear::stacked(&projections), "norm1");
    let [queries, keys, values] = stream.standardise(WIDTH, EPSILON).linear(&projections).split();
    let attended = queries.attend(keys, values, HEADS);
    let stream = stream + attended.linear(&writer("attention.output.dense", "layer_scale1.lambda1"));

    let hidden = stream.standardise(WIDTH, EPSILON).linear(&reader(weights.linear("mlp.fc1"), "norm2")).gelu();
    stream + hidden.linear(&writer("mlp.fc2", "layer_scale2.lambda1"))
}
