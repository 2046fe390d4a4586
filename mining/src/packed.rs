//! Vectors at half precision, for where many are kept.

use half::f16;
use half::slice::HalfFloatSliceExt;
use serde::{Deserialize, Serialize};

/// Little-endian, in memory as on disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Packed(#[serde(with = "serde_bytes")] pub Vec<u8>);

impl Packed {
    pub const BYTES_A_VALUE: usize = size_of::<f16>();

    pub fn new(values: &[f32]) -> Self {
        Self(values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect())
    }

    pub fn unpack(&self) -> Vec<f32> {
        self.0.as_chunks().0.iter().map(|&value| f16::from_le_bytes(value)).collect::<Vec<_>>().to_f32_vec()
    }
}

/// For `#[serde(with)]`, on values that are wanted at full width in memory.
pub(crate) mod as_packed {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Packed;

    pub fn serialize<S: Serializer>(values: &[f32], serializer: S) -> Result<S::Ok, S::Error> {
        Packed::new(values).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f32>, D::Error> {
        Ok(Packed::deserialize(deserializer)?.unpack())
    }
}
