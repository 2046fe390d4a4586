//! TIFF's lossless codecs, as streams, so that a strip of any size can be decoded a row at a time.

use std::io::{self, BufRead, Read};

use weezl::{BitOrder, LzwStatus};

use crate::Cause;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Codec {
    None,
    Lzw,
    Deflate,
    PackBits,
}

impl Codec {
    pub fn from_tag(compression: u64) -> Result<Self, Cause> {
        match compression {
            1 => Ok(Self::None),
            5 => Ok(Self::Lzw),
            8 | 32946 => Ok(Self::Deflate),
            32773 => Ok(Self::PackBits),
            _ => Err(Cause::unsupported(format!("TIFF compression {compression}; save it with JPEG, LZW or Deflate"))),
        }
    }

    /// Aperio's two kinds of JPEG 2000, and Zstandard.
    pub fn is_left_to_openslide(compression: u64) -> bool {
        matches!(compression, 33003 | 33005 | 50000)
    }

    pub fn reader<'a>(self, mut input: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::None => Box::new(input),
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(input)),
            Self::PackBits => Box::new(PackBits { input, run: Vec::new(), given: 0 }),
            Self::Lzw => {
                // Before TIFF 5 codes were packed from the low bit, which shows in the clear code that comes first.
                let decoder = match input.fill_buf()? {
                    [0, second, ..] if second & 1 == 1 => weezl::decode::Configuration::new(BitOrder::Lsb, 8),
                    _ => weezl::decode::Configuration::with_tiff_size_switch(BitOrder::Msb, 8),
                };
                Box::new(Lzw { input, decoder: decoder.with_yield_on_full_buffer(true).build() })
            }
        })
    }
}

/// Tells a failing disk from bad data, which reach the caller through the same `Read`.
pub(super) fn cause(error: io::Error) -> Cause {
    match error.kind() {
        _ if error.raw_os_error().is_some() => Cause::Io(error),
        io::ErrorKind::UnexpectedEof => Cause::corrupt("the pixel data ends early"),
        _ => Cause::corrupt(format!("bad compressed data ({error})")),
    }
}

/// Turns a row of differences from the pixel to the left back into samples of 8 or 16 bits.
pub(super) fn undo_differences(row: &mut [u8], samples: usize, bits: usize, little_endian: bool) {
    if bits == 8 {
        for at in samples..row.len() {
            row[at] = row[at].wrapping_add(row[at - samples]);
        }
        return;
    }
    let words = row.as_chunks_mut::<2>().0;
    for at in samples..words.len() {
        let sum = word(words[at], little_endian).wrapping_add(word(words[at - samples], little_endian));
        words[at] = if little_endian { sum.to_le_bytes() } else { sum.to_be_bytes() };
    }
}

pub(super) fn word(bytes: [u8; 2], little_endian: bool) -> u16 {
    if little_endian { u16::from_le_bytes(bytes) } else { u16::from_be_bytes(bytes) }
}

struct Lzw<R> {
    input: R,
    decoder: weezl::decode::Decoder,
}

impl<R: BufRead> Read for Lzw<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        loop {
            let step = self.decoder.decode_bytes(self.input.fill_buf()?, output);
            self.input.consume(step.consumed_in);
            let status = step.status.map_err(io::Error::other)?;
            if step.consumed_out > 0 || !matches!(status, LzwStatus::Ok) {
                return Ok(step.consumed_out);
            }
        }
    }
}

struct PackBits<R> {
    input: R,
    run: Vec<u8>,
    given: usize,
}

impl<R: BufRead> PackBits<R> {
    fn byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.input.read_exact(&mut byte)?;
        Ok(byte[0])
    }
}

impl<R: BufRead> Read for PackBits<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while self.given == self.run.len() {
            self.run.clear();
            self.given = 0;
            match usize::from(self.byte()?) {
                literals @ 0..128 => {
                    self.run.resize(literals + 1, 0);
                    self.input.read_exact(&mut self.run)?;
                }
                128 => {}
                repeats => {
                    let byte = self.byte()?;
                    self.run.resize(257 - repeats, byte);
                }
            }
        }
        let count = (&self.run[self.given..]).read(output)?;
        self.given += count;
        Ok(count)
    }
}
