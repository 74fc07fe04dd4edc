//! PLY: text and both byte orders. Every property becomes an attribute.

mod body;
mod columns;
mod encodings;
mod header;
mod textures;
mod uniform;
mod write;

use std::path::Path;

use body::Body;
use encodings::Binary;
use header::{Encoding, Header};
pub(super) use write::write;

use super::draft::Draft;
use super::words::{Words, decode};
use crate::Result;
use crate::compute::Progress;

/// A face's property `corner0_name` is a value of its first corner, and `side0_name` of its first edge.
const CORNER: &str = "corner";
const SIDE: &str = "side";

pub(super) fn read(bytes: &[u8], path: &Path, progress: &Progress) -> Result<Draft> {
    // A binary body is not text, so the header is decoded alone first.
    let head = &bytes[..header::byte_length(bytes)];
    let header = Header::parse(&mut Words::new(&decode(head), progress))?;
    let mut draft = match header.encoding {
        Encoding::Text => {
            let text = decode(bytes);
            let mut words = Words::new(&text, progress);
            Header::parse(&mut words)?;
            words.read_elements(&header)
        }
        Encoding::LittleEndian => {
            Binary::<false>::new(bytes, head.len(), progress).read_elements(&header)
        }
        Encoding::BigEndian => {
            Binary::<true>::new(bytes, head.len(), progress).read_elements(&header)
        }
    }?;
    textures::add_textures(&mut draft, &header.textures, path, progress)?;
    Ok(draft)
}
