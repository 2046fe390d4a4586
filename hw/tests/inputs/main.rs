//! The crate through its public interface, on files that the tests write themselves.

mod damage;
mod folders;
mod formats;
mod memory;
mod reading;
mod samples;
mod scanners;
mod support;
mod tiff_file;
