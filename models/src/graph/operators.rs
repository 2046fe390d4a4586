//! The operations that architectures are written in. Channels are on the last axis unless stated.

use std::ops::{Add, Range};

use super::onnx::{Attribute, Element};
use super::{FUSED, Linear, Value, transposed};
use crate::Precision;

impl Add for Value<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.standard("Add", &[other], vec![])
    }
}

impl Value<'_> {
    fn apply(self, domain: &str, operator: &str, others: &[Self], attributes: Vec<Attribute>) -> Self {
        let inputs: Vec<_> = [self].iter().chain(others).copied().map(Some).collect();
        let [output] = self.graph.node(domain, operator, &inputs, attributes);
        output
    }

    fn standard(self, operator: &str, others: &[Self], attributes: Vec<Attribute>) -> Self {
        self.apply("", operator, others, attributes)
    }

    /// A linear layer at the graph's precision. In int8, one scale is found for the whole input on each run.
    pub fn linear(self, layer: &Linear) -> Self {
        let graph = self.graph;
        match graph.precision {
            Precision::Fp32 => self.linear_fp32(layer),
            Precision::Int8 => {
                let (levels, scales) = layer.quantised();
                let bytes = transposed(&levels, layer.outputs()).into_iter().map(i8::cast_unsigned).collect();
                let weight = graph.constant(Element::Int8, &[layer.inputs(), layer.outputs()], bytes);
                let (scales, no_zero_point, bias) = (graph.vector(&scales), None, graph.vector(&layer.bias));
                let inputs = [Some(self), Some(weight), Some(scales), no_zero_point, Some(bias)];
                let [output] = graph.node(FUSED, "DynamicQuantizeMatMul", &inputs, vec![]);
                output
            }
        }
    }

    /// A linear layer that is too sensitive or too small to quantise.
    pub fn linear_fp32(self, layer: &Linear) -> Self {
        let weight = transposed(&layer.weight, layer.outputs());
        self.matmul(self.graph.floats(&[layer.inputs(), layer.outputs()], &weight)) + self.graph.vector(&layer.bias)
    }

    /// An unpadded convolution of `[batch, channels, height, width]` with a square kernel.
    pub fn convolve(self, layer: &Linear, kernel: usize, stride: usize) -> Self {
        let shape = [layer.outputs(), layer.inputs() / (kernel * kernel), kernel, kernel];
        let parameters = [self.graph.floats(&shape, &layer.weight), self.graph.vector(&layer.bias)];
        self.standard("Conv", &parameters, vec![Attribute::of_ints("strides", &[stride as i64; 2])])
    }

    pub fn layer_norm(self, (gain, shift): &(Vec<f32>, Vec<f32>), epsilon: f32) -> Self {
        let parameters = [self.graph.vector(gain), self.graph.vector(shift)];
        self.standard("LayerNormalization", &parameters, vec![Attribute::of_float("epsilon", epsilon)])
    }

    /// A layer norm whose gain and shift have gone into the next layer, by [`Linear::after_norm`].
    pub fn standardise(self, width: usize, epsilon: f32) -> Self {
        let gain = self.graph.vector(&vec![1.0; width]);
        self.standard("LayerNormalization", &[gain], vec![Attribute::of_float("epsilon", epsilon)])
    }

    /// Scaled dot-product attention of these queries. All three are `[batch, tokens, channels]`.
    pub fn attend(self, keys: Self, values: Self, heads: usize) -> Self {
        self.apply(FUSED, "MultiHeadAttention", &[keys, values], vec![Attribute::of_int("num_heads", heads as i64)])
    }

    pub fn gelu(self) -> Self {
        self.apply(FUSED, "Gelu", &[], vec![])
    }

    pub fn relu(self) -> Self {
        self.standard("Relu", &[], vec![])
    }

    pub fn sigmoid(self) -> Self {
        self.standard("Sigmoid", &[], vec![])
    }

    pub fn sin(self) -> Self {
        self.standard("Sin", &[], vec![])
    }

    pub fn cos(self) -> Self {
        self.standard("Cos", &[], vec![])
    }

    pub fn times(self, other: Self) -> Self {
        self.standard("Mul", &[other], vec![])
    }

    pub fn matmul(self, other: Self) -> Self {
        self.standard("MatMul", &[other], vec![])
    }

    pub fn max_over(self, axis: i64) -> Self {
        self.standard("ReduceMax", &[], vec![Attribute::of_ints("axes", &[axis]), Attribute::of_int("keepdims", 0)])
    }

    /// A length of 0 keeps that axis as it is, and -1 takes what is left.
    pub fn reshape(self, shape: &[i64]) -> Self {
        self.standard("Reshape", &[self.graph.indices(shape)], vec![])
    }

    pub fn transpose(self, axes: &[i64]) -> Self {
        self.standard("Transpose", &[], vec![Attribute::of_ints("perm", axes)])
    }

    /// Equal parts of the channels.
    pub fn split<const PARTS: usize>(self) -> [Self; PARTS] {
        self.graph.node("", "Split", &[Some(self)], vec![Attribute::of_int("axis", -1)])
    }

    pub fn slice(self, axis: i64, range: Range<i64>) -> Self {
        self.standard("Slice", &[range.start, range.end, axis].map(|value| self.graph.indices(&[value])), vec![])
    }

    pub fn concat(self, others: &[Self], axis: i64) -> Self {
        self.standard("Concat", others, vec![Attribute::of_int("axis", axis)])
    }

    /// Picks along the first axis, which the axes of `indices` replace.
    pub fn gather(self, indices: Self) -> Self {
        self.standard("Gather", &[indices], vec![])
    }

    /// Puts the same `[1, count, channels]` tokens before each sequence of `[batch, tokens, channels]`.
    pub fn prepend(self, tokens: Self) -> Self {
        let batch = self.standard("Shape", &[], vec![Attribute::of_int("end", 1)]);
        tokens.standard("Expand", &[batch.concat(&[self.graph.indices(&[1, 1])], 0)], vec![]).concat(&[self], 1)
    }
}
