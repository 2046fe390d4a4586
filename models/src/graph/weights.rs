//! Named tensors from a checkpoint.
//!
//! The file has passed its pinned checksum, so a missing or misshapen tensor is a bug in an architecture, and panics.

use std::rc::Rc;

use safetensors::{Dtype, SafeTensors};

use super::Linear;

/// The tensors under one name prefix.
pub struct Weights<'a> {
    file: Rc<SafeTensors<'a>>,
    prefix: String,
}

impl<'a> Weights<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let file = SafeTensors::deserialize(bytes).expect("a pinned checkpoint is valid safetensors");
        Self { file: Rc::new(file), prefix: String::new() }
    }

    pub fn under(&self, name: &str) -> Self {
        Self { file: Rc::clone(&self.file), prefix: format!("{}{name}.", self.prefix) }
    }

    pub fn values(&self, name: &str) -> Vec<f32> {
        let name = format!("{}{name}", self.prefix);
        let tensor = self.file.tensor(&name).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(tensor.dtype(), Dtype::F32, "{name}");
        tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    /// A module's `weight` and `bias`.
    pub fn pair(&self, name: &str) -> (Vec<f32>, Vec<f32>) {
        (self.values(&format!("{name}.weight")), self.values(&format!("{name}.bias")))
    }

    /// A linear layer, or a convolution seen as one over its flattened patch.
    pub fn linear(&self, name: &str) -> Linear {
        let (weight, bias) = self.pair(name);
        Linear::new(weight, bias)
    }
}
