//! DINOv2 and SAM 2.1 for Exine.
//!
//! A [`Store`] fetches pinned weights and native libraries. [`Models::load`] builds ONNX graphs from the weights,
//! caches them in the store, and runs them through ONNX Runtime.
//!
//! ```no_run
//! use exine_models::{ModelOptions, Models, Store, StoreOptions, Tokens};
//!
//! let models = Models::load(&Store::new(StoreOptions::default()), ModelOptions::default())?;
//! let tokens = models.dino().embed(&[image::RgbImage::new(112, 112)])?;
//! assert_eq!(tokens[0][2].cls().len(), Tokens::WIDTH);
//! # Ok::<(), exine_models::Error>(())
//! ```

mod bicubic;
mod dino;
mod error;
mod graph;
mod models;
mod network;
mod options;
mod pixels;
mod runtime;
mod sam;
mod store;

pub use dino::{Dino, Tokens};
pub use error::{Error, Result};
pub use models::{Description, Models, NetworkDescription};
pub use options::{ModelOptions, Precision, SamSize};
pub use runtime::disable_telemetry;
pub use sam::{Masks, Point, PointKind, Prompt, Sam, SamEmbedding};
pub use store::{Store, StoreOptions, sha256};
