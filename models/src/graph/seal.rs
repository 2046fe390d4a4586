//! A checksum at the end of a graph file, by which damage is noticed.
//!
//! Protobuf messages merge when concatenated, so the seal is a model's `doc_string` and the file stays plain ONNX.

use prost::Message;

use super::onnx::Model;

fn seal_for(body: &[u8]) -> Vec<u8> {
    Model { doc_string: format!("crc32:{:08x}", crc32fast::hash(body)), ..Model::default() }.encode_to_vec()
}

pub fn sealed(mut onnx: Vec<u8>) -> Vec<u8> {
    onnx.extend(seal_for(&onnx));
    onnx
}

pub fn is_intact(onnx: &[u8]) -> bool {
    let body_length = onnx.len().checked_sub(seal_for(&[]).len());
    body_length.is_some_and(|length| seal_for(&onnx[..length]) == onnx[length..])
}
