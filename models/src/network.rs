//! One graph, and the pool of sessions that run it.
//!
//! A session has one thread and serves one caller at a time, so results depend on neither core count nor timing.
//! The pool grows to the greatest number of simultaneous callers.

use std::sync::{Mutex, MutexGuard, PoisonError};

use ort::session::builder::GraphOptimizationLevel;
use ort::session::{Session, SessionInputValue};
use ort::value::Tensor;

use crate::graph::{self, Graph, Weights};
use crate::runtime::Runtime;
use crate::store::Checkpoint;
use crate::{Error, Precision, Result, Store};

/// A tensor's shape and its elements in row-major order.
#[derive(Clone)]
pub enum Input {
    Floats(Vec<usize>, Vec<f32>),
    Indices(Vec<usize>, Vec<i64>),
}

type Architecture = Box<dyn Fn(&Graph, &Weights) + Send + Sync>;

pub struct Network {
    name: String,
    store: Store,
    checkpoint: &'static Checkpoint,
    precision: Precision,
    architecture: Architecture,
    /// The built graph, where the store could not take it. The lock also keeps two threads from building at once.
    unsaved: Mutex<Option<Vec<u8>>>,
    idle: Mutex<Vec<Session>>,
}

impl Network {
    pub fn new(
        store: &Store,
        checkpoint: &'static Checkpoint,
        part: &str,
        precision: Precision,
        architecture: impl Fn(&Graph, &Weights) + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: format!("{}-{}-{part}-{precision}-v{}", checkpoint.name(), &checkpoint.sha256[..12], graph::VERSION),
            store: store.clone(),
            checkpoint,
            precision,
            architecture: Box::new(architecture),
            unsaved: Mutex::default(),
            idle: Mutex::default(),
        }
    }

    /// Makes sure that the store holds the graph, if it can be written to.
    pub fn build(&self) -> Result<()> {
        self.onnx().map(drop)
    }

    /// Inputs and outputs are in the order in which the architecture declared them.
    pub fn run<const OUTPUTS: usize>(&self, inputs: Vec<Input>, runtime: &Runtime) -> Result<[Vec<f32>; OUTPUTS]> {
        let failed = |cause: ort::Error| Error::Inference { network: self.name.clone(), cause: cause.to_string() };
        let idle = lock(&self.idle).pop();
        let mut session = match idle {
            Some(session) => session,
            None => open_session(runtime, &self.onnx()?).map_err(failed)?,
        };
        let outputs = run_session(&mut session, inputs).map_err(failed)?;
        lock(&self.idle).push(session);
        Ok(outputs)
    }

    fn onnx(&self) -> Result<Vec<u8>> {
        let mut unsaved = lock(&self.unsaved);
        if let Some(onnx) = unsaved.clone().or_else(|| self.store.read_graph(&self.name)) {
            return Ok(onnx);
        }
        tracing::debug!("building {}", self.name);
        let safetensors = self.store.read_weights(self.checkpoint)?;
        let graph = Graph::new(self.precision);
        (self.architecture)(&graph, &Weights::parse(&safetensors));
        let onnx = graph.finish(&self.name);
        if let Err(error) = self.store.write_graph(&self.name, &onnx) {
            tracing::info!("{error}; the graph will be built again at each start");
            *unsaved = Some(onnx.clone());
        }
        Ok(onnx)
    }
}

fn open_session(runtime: &Runtime, onnx: &[u8]) -> ort::Result<Session> {
    Session::builder(&runtime.environment)?
        .with_intra_threads(1)?
        // The builder has already fused what pays.
        .with_optimization_level(GraphOptimizationLevel::Level1)?
        // A pattern is planned and kept for every input shape, and shapes vary from call to call.
        .with_memory_pattern(false)?
        .commit_from_memory(onnx)
}

fn run_session<const OUTPUTS: usize>(session: &mut Session, inputs: Vec<Input>) -> ort::Result<[Vec<f32>; OUTPUTS]> {
    let inputs = inputs.into_iter().map(|input| match input {
        Input::Floats(shape, data) => Tensor::from_array((shape, data)).map(SessionInputValue::from),
        Input::Indices(shape, data) => Tensor::from_array((shape, data)).map(SessionInputValue::from),
    });
    let inputs = inputs.collect::<ort::Result<Vec<_>>>()?;
    let values = session.run(inputs.as_slice())?;
    let mut outputs = [const { Vec::new() }; OUTPUTS];
    for (index, output) in outputs.iter_mut().enumerate() {
        *output = values[index].try_extract_tensor::<f32>()?.1.to_vec();
    }
    Ok(outputs)
}

/// Neither guarded value is ever half-updated, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
