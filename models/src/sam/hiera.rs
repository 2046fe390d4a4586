//! SAM 2.1's image encoder as two graphs, with tokens in the order of [`super::layout`].
//!
//! Until the first block of the third stage has ended, no token sees beyond its own cell. That part is the *stem*,
//! which runs on one row of cells at a time so that its large activations stay in cache. The *trunk* does the rest on
//! the whole image. The residual stream is kept in the rotated basis.

use crate::SamSize;
use crate::graph::{Graph, Linear, Value, Weights, rotate, transposed};

const EPSILON: f32 = 1e-6;
pub const PATCH_KERNEL: usize = 7;
pub const PATCH_STRIDE: usize = 4;

/// What differs between the sizes, from each checkpoint's `config.json`.
#[derive(Clone, Copy)]
pub struct Hiera {
    /// Channels and heads of the first stage. Both double at each stage.
    width: usize,
    heads: usize,
    blocks_per_stage: [usize; 4],
    global_blocks: [usize; 3],
    /// The side of the learned grid of position embeddings.
    pub position_grid: usize,
    /// The side of the third stage's windows. The fourth's are half that.
    pub window: usize,
}

/// Which tokens attend to each other.
#[derive(Clone, Copy)]
enum Reach<'g> {
    /// Contiguous runs of this many.
    Runs(i64),
    /// The two tensors of [`super::layout::windows`].
    Windows {
        members: Value<'g>,
        slots: Value<'g>,
    },
    Global,
}

impl<'g> Reach<'g> {
    fn window_inputs(graph: &'g Graph) -> Self {
        Self::Windows { members: graph.index_input(), slots: graph.index_input() }
    }

    /// `[tokens, channels]` to `[groups, tokens, channels]`.
    fn group(self, tokens: Value<'g>, padding: impl FnOnce() -> Value<'g>, width: i64) -> Value<'g> {
        match self {
            Self::Runs(length) => tokens.reshape(&[-1, length, width]),
            Self::Windows { members, .. } => tokens.concat(&[padding()], 0).gather(members),
            Self::Global => tokens.reshape(&[1, -1, width]),
        }
    }

    fn ungroup(self, groups: Value<'g>, width: i64) -> Value<'g> {
        let tokens = groups.reshape(&[-1, width]);
        if let Self::Windows { slots, .. } = self { tokens.gather(slots) } else { tokens }
    }
}

impl Hiera {
    pub fn of(size: SamSize) -> Self {
        let (width, heads, blocks_per_stage, global_blocks, position_grid, window) = match size {
            SamSize::Tiny => (96, 1, [1, 2, 7, 2], [5, 7, 9], 7, 14),
            SamSize::Small => (96, 1, [1, 2, 11, 2], [7, 10, 13], 7, 14),
            SamSize::BasePlus => (112, 2, [2, 3, 16, 3], [12, 16, 20], 14, 14),
            SamSize::Large => (144, 2, [2, 6, 36, 4], [23, 33, 43], 7, 16),
        };
        Self { width, heads, blocks_per_stage, global_blocks, position_grid, window }
    }

    /// Channels of the tokens that pass from stem to trunk.
    pub fn trunk_width(&self) -> usize {
        self.width << 2
    }

    /// Takes a row of cells as padded colour planes, the bicubic matrices for its rows and columns, and its
    /// [order](super::layout::strip_order). Gives the decoder's features at 4 px and at 8 px, and the trunk's input.
    pub fn build_stem(&self, graph: &Graph, weights: &Weights) {
        let reaches = [64, 16, 4].map(Reach::Runs);
        let mut stream = self.embed_patches(graph, &weights.under("vision_encoder.backbone"));
        for stage in 0..2 {
            for index in self.blocks(stage) {
                stream = self.block(graph, weights, index, stream, &reaches);
            }
            let lateral = Self::lateral(weights, stage).then(&weights.linear(&format!("mask_decoder.conv_s{stage}")));
            graph.output(stream.linear_fp32(&lateral));
        }
        graph.output(self.block(graph, weights, self.blocks(2).start, stream, &reaches));
    }

    /// Takes the stem's tokens and the windows of the last two stages. Gives the decoder's embedding at 16 px.
    pub fn build_trunk(&self, graph: &Graph, weights: &Weights) {
        let mut stream = graph.float_input();
        let reaches = [Reach::Runs(64), Reach::Runs(16), Reach::window_inputs(graph), Reach::window_inputs(graph)];
        for index in self.blocks(2).skip(1) {
            stream = self.block(graph, weights, index, stream, &reaches);
        }
        // The decoder is never given a memory or a mask prompt, so the embeddings that say so are constants.
        let lateral = Self::lateral(weights, 2)
            .shifted(&weights.values("no_memory_embedding"))
            .shifted(&weights.values("prompt_encoder.no_mask_embed.weight"));
        let embedding = stream.linear_fp32(&lateral).reshape(&[-1, 4, lateral.outputs() as i64]);
        for index in self.blocks(3) {
            stream = self.block(graph, weights, index, stream, &reaches);
        }
        graph.output(embedding + stream.linear_fp32(&Self::lateral(weights, 3)).reshape(&[0, 1, -1]));
    }

    fn blocks(&self, stage: usize) -> std::ops::Range<usize> {
        let first = self.blocks_per_stage[..stage].iter().sum();
        first..first + self.blocks_per_stage[stage]
    }

    fn lateral(weights: &Weights, stage: usize) -> Linear {
        weights.linear(&format!("vision_encoder.neck.convs.{}", 3 - stage)).reading_rotated()
    }

    fn embed_patches<'g>(&self, graph: &'g Graph, weights: &Weights) -> Value<'g> {
        let [planes, row_matrix, column_matrix] = [(); 3].map(|()| graph.float_input());
        let order = graph.index_input();
        let (width, grid) = (self.width as i64, self.position_grid);
        let table = |name, shape: &[usize]| {
            let mut embeddings = transposed(&weights.values(name), self.width);
            embeddings.chunks_mut(self.width).for_each(rotate);
            graph.floats(shape, &embeddings)
        };

        let rows = row_matrix.matmul(table("pos_embed", &[grid, grid * self.width])).reshape(&[0, -1, width]);
        let positions = column_matrix.matmul(rows).reshape(&[0, -1, 8 * width])
            + table("pos_embed_window", &[8, 1, 8 * self.width]);
        let projection = weights.linear("patch_embed.projection").writing_rotated();
        let patches = planes.convolve(&projection, PATCH_KERNEL, PATCH_STRIDE).reshape(&[width, -1]);
        (patches.transpose(&[1, 0]) + positions.reshape(&[-1, width])).gather(order)
    }

    /// The first block of a later stage pools its queries 2 x 2 and doubles the channels. Its keys and values are
    /// still on the grid of the stage before.
    fn block<'g>(
        &self,
        graph: &'g Graph,
        weights: &Weights,
        index: usize,
        stream: Value<'g>,
        stage_reaches: &[Reach<'g>],
    ) -> Value<'g> {
        let weights = weights.under(&format!("vision_encoder.backbone.blocks.{index}"));
        let stage = (0..4).take_while(|&stage| self.blocks(stage).end <= index).count();
        let pools = stage > 0 && index == self.blocks(stage).start;
        let input_stage = stage - usize::from(pools);
        let width = self.width << stage;
        let reach =
            |stage: usize| if self.global_blocks.contains(&index) { Reach::Global } else { stage_reaches[stage] };
        let reader = |layer, norm| weights.linear(layer).after_norm(&weights.pair(norm)).reading_rotated();
        let pool = |tokens: Value<'g>| tokens.reshape(&[-1, 4, width as i64]).max_over(1);

        let normed = stream.standardise(self.width << input_stage, EPSILON);
        let [mut queries, keys, values] = normed.linear(&reader("attn.qkv", "layer_norm1")).split();
        let mut shortcut = stream;
        if pools {
            queries = pool(queries);
            // A maximum depends on the basis, so this one rotation cannot be folded away.
            let rotation = Linear::identity(width).writing_rotated();
            shortcut = pool(normed.linear(&reader("proj", "layer_norm1"))).linear_fp32(&rotation);
        }

        // Hiera pads windows with zeros before this projection and does not mask them, so padding holds its bias.
        let bias = weights.values("attn.qkv.bias");
        let group = |tokens, part: usize, stage| {
            let reach = reach(stage);
            reach.group(tokens, || graph.floats(&[1, width], &bias[part * width..][..width]), width as i64)
        };
        let (keys, values) = (group(keys, 1, input_stage), group(values, 2, input_stage));
        let attended = group(queries, 0, stage).attend(keys, values, self.heads << stage);
        let attended = reach(stage).ungroup(attended, width as i64);
        let stream = shortcut + attended.linear(&weights.linear("attn.proj").writing_rotated());

        let hidden = stream.standardise(width, EPSILON).linear(&reader("mlp.proj_in", "layer_norm2")).gelu();
        stream + hidden.linear(&weights.linear("mlp.proj_out").writing_rotated())
    }
}
