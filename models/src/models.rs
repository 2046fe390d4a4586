//! The networks together, and the record of what they are.

use serde::{Deserialize, Serialize};

use crate::runtime::Runtime;
use crate::store::Checkpoint;
use crate::{Dino, ModelOptions, Precision, Result, Sam, Store};

pub struct Models {
    dino: Dino,
    sam: Sam,
    description: Description,
}

/// What produced a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    pub dino: NetworkDescription,
    pub sam_encoder: NetworkDescription,
    pub sam_decoder: NetworkDescription,
    pub provider: String,
    pub runtime_version: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NetworkDescription {
    pub repo: String,
    pub sha256: String,
    pub precision: Precision,
}

impl NetworkDescription {
    /// Of the embeddings that this network gives by `recipe`. Those with different ids cannot be compared.
    pub fn embedding_id(&self, recipe: &str) -> String {
        format!("{}@{}-{}-{recipe}", self.repo, &self.sha256[..12], self.precision)
    }
}

impl Models {
    /// Fetches whatever the store lacks and loads the runtime. Each graph is loaded, or built, on its first call.
    pub fn load(store: &Store, options: ModelOptions) -> Result<Self> {
        let runtime = Runtime::get(store)?;
        let (dino_weights, sam_weights) = (Checkpoint::dino(), Checkpoint::sam(options.sam));
        store.require_weights(dino_weights)?;
        store.require_weights(sam_weights)?;
        let describe = |checkpoint: &Checkpoint, precision| NetworkDescription {
            repo: checkpoint.repo.to_owned(),
            sha256: checkpoint.sha256.to_owned(),
            precision,
        };
        Ok(Self {
            dino: Dino::new(store, runtime, options.precision),
            sam: Sam::new(store, runtime, options),
            description: Description {
                dino: describe(dino_weights, options.precision),
                sam_encoder: describe(sam_weights, options.precision),
                sam_decoder: describe(sam_weights, options.precision),
                provider: "cpu".to_owned(),
                runtime_version: runtime.version.clone(),
            },
        })
    }

    pub fn dino(&self) -> &Dino {
        &self.dino
    }

    pub fn sam(&self) -> &Sam {
        &self.sam
    }

    pub fn describe(&self) -> Description {
        self.description.clone()
    }
}

/// Builds every graph ahead of use, for a folder that will be read-only. It needs no runtime.
pub fn build_graphs(store: &Store, options: ModelOptions) -> Result<()> {
    let dino = crate::dino::networks(store, options.precision);
    dino.iter().chain(&crate::sam::networks(store, options)).try_for_each(|network| network.build())
}
