//! The four filters: attention re-embedding, the gate, prototype reranking and overlap suppression.

mod embedding;
mod gate;
mod kinship;
pub(crate) mod overlap;
pub(crate) mod prototype;
mod reference;
pub(crate) mod shape;

pub(crate) use embedding::{CROP_PX, Foreground, coverage};
pub use embedding::{EMBEDDING_RECIPE, EMBEDDING_WIDTH, crop_area};
pub(crate) use gate::{Gate, Object};
pub(crate) use reference::Reference;
