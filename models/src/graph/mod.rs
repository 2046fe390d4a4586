//! Builds ONNX graphs. An architecture is written once against [`Graph`] and [`Value`], and the graph's precision
//! decides how its linear layers are computed.

mod linear;
mod onnx;
mod operators;
mod rotation;
mod seal;
mod weights;

use std::cell::{Cell, RefCell};

pub use linear::{Linear, transposed};
use onnx::{Attribute, Element};
use prost::Message;
pub use rotation::rotate;
pub use seal::is_intact;
pub use weights::Weights;

use crate::Precision;

/// Part of each cached graph's name. Raise it with any change to an architecture or to this builder.
pub const VERSION: u32 = 1;

/// ONNX Runtime's own fused operators.
const FUSED: &str = "com.microsoft";

pub struct Graph {
    precision: Precision,
    proto: RefCell<onnx::Graph>,
    values: Cell<usize>,
}

/// A tensor in a graph under construction.
#[derive(Clone, Copy)]
pub struct Value<'g> {
    graph: &'g Graph,
    id: usize,
}

impl Value<'_> {
    fn name(self) -> String {
        format!("v{}", self.id)
    }
}

impl Graph {
    pub fn new(precision: Precision) -> Self {
        Self { precision, proto: RefCell::default(), values: Cell::new(0) }
    }

    pub fn float_input(&self) -> Value<'_> {
        self.input(Element::Float)
    }

    pub fn index_input(&self) -> Value<'_> {
        self.input(Element::Int64)
    }

    pub fn output(&self, value: Value) {
        self.proto.borrow_mut().output.push(onnx::ValueInfo::new(&value.name(), Element::Float));
    }

    pub fn floats(&self, shape: &[usize], values: &[f32]) -> Value<'_> {
        self.constant(Element::Float, shape, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn vector(&self, values: &[f32]) -> Value<'_> {
        self.floats(&[values.len()], values)
    }

    /// The sealed ONNX file.
    pub fn finish(self, name: &str) -> Vec<u8> {
        let operator_set = |domain: &str, version| onnx::OperatorSet { domain: domain.to_owned(), version };
        let model = onnx::Model {
            ir_version: 8,
            graph: Some(onnx::Graph { name: name.to_owned(), ..self.proto.into_inner() }),
            opset_import: vec![operator_set("", 17), operator_set(FUSED, 1)],
            ..onnx::Model::default()
        };
        seal::sealed(model.encode_to_vec())
    }

    fn fresh(&self) -> Value<'_> {
        Value { graph: self, id: self.values.replace(self.values.get() + 1) }
    }

    fn input(&self, element: Element) -> Value<'_> {
        let value = self.fresh();
        self.proto.borrow_mut().input.push(onnx::ValueInfo::new(&value.name(), element));
        value
    }

    fn indices(&self, values: &[i64]) -> Value<'_> {
        self.constant(Element::Int64, &[values.len()], values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    fn constant(&self, element: Element, shape: &[usize], raw_data: Vec<u8>) -> Value<'_> {
        let value = self.fresh();
        let dims = shape.iter().map(|&length| length as i64).collect();
        let tensor = onnx::Tensor { dims, data_type: element as i32, name: value.name(), raw_data };
        self.proto.borrow_mut().initializer.push(tensor);
        value
    }

    /// `None` leaves out an optional input.
    fn node<const OUTPUTS: usize>(
        &self,
        domain: &str,
        operator: &str,
        inputs: &[Option<Value>],
        attribute: Vec<Attribute>,
    ) -> [Value<'_>; OUTPUTS] {
        let outputs = std::array::from_fn(|_| self.fresh());
        self.proto.borrow_mut().node.push(onnx::Node {
            input: inputs.iter().map(|input| input.map(Value::name).unwrap_or_default()).collect(),
            output: outputs.iter().map(|output| output.name()).collect(),
            op_type: operator.to_owned(),
            attribute,
            domain: domain.to_owned(),
        });
        outputs
    }
}
