//! The values of a PLY file's body, from text and from bytes.

use std::fmt::Display;

use super::body::{Body, Records, Role};
use super::header::{Element, Kind};
use super::uniform;
use crate::compute::Progress;
use crate::io::words::{Words, quote};
use crate::{Error, Result};

impl Body for Words<'_> {
    /// Records are not reserved ahead, so a small shortfall is left to be named by its line.
    fn room_for(&self, _: &Element) -> usize {
        self.remaining()
    }

    fn start_record(&mut self, element: &Element, index: usize) -> Result<()> {
        Words::start_record(self, &element.name, index, element.count)
    }

    #[inline]
    fn value(&mut self, kind: Kind, name: &str) -> Result<f64> {
        let value = self.number(name)?;
        match kind.range() {
            Some([low, high]) if value.fract() != 0.0 || !(low..=high).contains(&value) => {
                let name = quote(name);
                Err(self.fault(format_args!(
                    "{name} must be a whole number from {low} to {high}, not {value}"
                )))
            }
            _ => Ok(value),
        }
    }

    fn end_record(&mut self) -> Result<()> {
        match self.is_at_line_end() {
            true => Ok(()),
            false => Err(self.fault("there are more values than the header declares")),
        }
    }

    fn surplus(&mut self) -> Result<Option<String>> {
        Ok(self.advance()?.then(|| format!("line {}", self.line())))
    }

    fn fault(&self, cause: impl Display) -> Error {
        Words::fault(self, cause)
    }
}

pub(super) struct Binary<'a, const BIG_ENDIAN: bool> {
    rest: &'a [u8],
    length: usize,
    progress: &'a Progress,
}

impl<'a, const BIG_ENDIAN: bool> Binary<'a, BIG_ENDIAN> {
    pub fn new(file: &'a [u8], start: usize, progress: &'a Progress) -> Self {
        Self { rest: &file[start..], length: file.len(), progress }
    }

    fn offset(&self) -> usize {
        self.length - self.rest.len()
    }
}

impl<const BIG_ENDIAN: bool> Body for Binary<'_, BIG_ENDIAN> {
    fn room_for(&self, element: &Element) -> usize {
        let least =
            element.properties.iter().map(|found| found.length.unwrap_or(found.kind).size());
        self.rest.len() / least.sum::<usize>()
    }

    fn read_uniform(&mut self, element: &Element, roles: &[Role], into: &mut Records) -> bool {
        let used = uniform::read::<BIG_ENDIAN>(self.rest, element, roles, into);
        self.rest = &self.rest[used.unwrap_or(0)..];
        used.is_some()
    }

    #[inline]
    fn start_record(&mut self, _: &Element, index: usize) -> Result<()> {
        if index.is_multiple_of(1 << 16) {
            self.progress.report("parsing", self.offset(), self.length)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, kind: Kind, name: &str) -> Result<f64> {
        let value = uniform::value::<BIG_ENDIAN>(kind, self.rest)
            .inspect(|_| self.rest = &self.rest[kind.size()..]);
        value.ok_or_else(|| self.fault(format_args!("the file ends early, in {}", quote(name))))
    }

    fn end_record(&mut self) -> Result<()> {
        Ok(())
    }

    fn surplus(&mut self) -> Result<Option<String>> {
        Ok((!self.rest.trim_ascii().is_empty()).then(|| format!("byte {}", self.offset())))
    }

    #[cold]
    fn fault(&self, cause: impl Display) -> Error {
        Error::Invalid(format!("byte {}: {cause}", self.offset()))
    }
}
