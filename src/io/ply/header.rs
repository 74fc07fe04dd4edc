//! What a PLY file declares.

use crate::Result;
use crate::io::words::{Words, quote};

/// Some formats built on PLY have hundreds; this keeps the search for vectors quick.
const MOST_PROPERTIES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Kind {
    fn parse(word: &str, words: &Words) -> Result<Self> {
        Ok(match word.to_ascii_lowercase().as_str() {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "long" | "int64" => Self::I64,
            "ulong" | "uint64" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return Err(words.fault(format_args!("{} is not a PLY type", quote(word)))),
        })
    }

    pub fn size(self) -> usize {
        [1, 1, 2, 2, 4, 4, 8, 8, 4, 8][self as usize]
    }

    /// The least and greatest value of an integer type.
    pub fn range(self) -> Option<[f64; 2]> {
        let values = 256f64.powi(self.size() as i32);
        match self {
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => {
                Some([-values / 2.0, values / 2.0 - 1.0])
            }
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Some([0.0, values - 1.0]),
            Self::F32 | Self::F64 => None,
        }
    }
}

pub(super) struct Property {
    pub name: String,
    pub kind: Kind,
    /// The type of the length, if this is a list.
    pub length: Option<Kind>,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The names of image files.
    pub textures: Vec<String>,
}

/// The bytes up to the end of the `end_header` line; all of them if there is none.
pub(super) fn byte_length(bytes: &[u8]) -> usize {
    const END: &[u8] = b"end_header";
    let starts_line = |&at: &usize| {
        matches!(bytes[..at].iter().rfind(|byte| !b" \t".contains(byte)), Some(b'\n' | b'\r'))
    };
    let Some(at) = memchr::memmem::find_iter(bytes, END).find(starts_line) else {
        return bytes.len();
    };
    let blanks = bytes[at + END.len()..].iter().take_while(|byte| b" \t".contains(byte)).count();
    let end = at + END.len() + blanks;
    // After a header whose lines end in CR alone, an LF is data.
    let has_crlf = bytes[end..].starts_with(b"\r\n") && bytes[..at].contains(&b'\n');
    bytes.len().min(end + 1 + usize::from(has_crlf))
}

impl Header {
    pub fn parse(words: &mut Words) -> Result<Self> {
        if !words.next_word()?.is_some_and(|word| word.eq_ignore_ascii_case("ply")) {
            return Err(words.fault("a PLY file starts with `ply`"));
        }
        let (mut encoding, mut elements) = (None, Vec::<Element>::new());
        let mut textures = Vec::new();
        loop {
            let keyword = words.next_word()?.ok_or_else(|| words.missing("`end_header`"))?;
            match keyword.to_ascii_lowercase().as_str() {
                "end_header" => break,
                "format" => encoding = Some(Self::encoding(words)?),
                "comment" => {
                    let named = words.rest().split_once([' ', '\t']);
                    let named = named.filter(|(word, _)| word.eq_ignore_ascii_case("TextureFile"));
                    textures.extend(named.map(|(_, name)| name.trim().into()));
                }
                "element" => {
                    let name = required(words, "the element's name")?.to_lowercase();
                    let count = words.count("the number of elements")?;
                    elements.push(Element { name, count, properties: Vec::new() });
                }
                "property" => match elements.last_mut() {
                    Some(element) if element.properties.len() < MOST_PROPERTIES => {
                        element.properties.push(Self::property(words)?);
                    }
                    Some(_) => {
                        let cause =
                            format_args!("an element can have {MOST_PROPERTIES} properties");
                        return Err(words.fault(cause));
                    }
                    None => return Err(words.fault("a property comes before any element")),
                },
                _ if keyword.parse::<f64>().is_ok() => {
                    return Err(words.fault("data comes before `end_header`"));
                }
                // Skipping a mangled declaration would lose its data.
                word if word.contains("element") || word.contains("property") => {
                    return Err(words.fault(format_args!("{word:?} is not a PLY keyword")));
                }
                // Comments, which some programs write without the keyword.
                _ => {}
            }
            words.rest();
        }
        let encoding = encoding.ok_or_else(|| words.fault("the header has no `format` line"))?;
        Ok(Self { encoding, elements, textures })
    }

    fn encoding(words: &mut Words) -> Result<Encoding> {
        match required(words, "the format")?.to_ascii_lowercase().as_str() {
            "ascii" => Ok(Encoding::Text),
            "binary_little_endian" => Ok(Encoding::LittleEndian),
            "binary_big_endian" => Ok(Encoding::BigEndian),
            other => Err(words.fault(format_args!("{} is not a PLY format", quote(other)))),
        }
    }

    fn property(words: &mut Words) -> Result<Property> {
        let mut word = required(words, "the type")?;
        let mut length = None;
        if word.eq_ignore_ascii_case("list") {
            length = Some(Kind::parse(required(words, "the length's type")?, words)?);
            word = required(words, "the type")?;
        }
        let kind = Kind::parse(word, words)?;
        match words.rest() {
            "" => Err(words.missing("the property's name")),
            name => Ok(Property { name: name.into(), kind, length }),
        }
    }
}

fn required<'a>(words: &mut Words<'a>, what: &str) -> Result<&'a str> {
    words.word().ok_or_else(|| words.missing(what))
}
