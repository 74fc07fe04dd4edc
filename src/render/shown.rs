//! The attribute that colours a scene, and what its values suggest.

use super::{ColorMap, Coloring, Element, Reading};
use crate::Result;
use crate::compute::{
    Backend, Buffer, Channel, Job, Scalar, Summary, Value, ValueType, Wanted, with_scalar,
};
use crate::mesh::{Attribute, Domain, Mesh, Role};

/// Values from which percentiles are taken, if there are more. Only these leave the GPU.
const SAMPLE: usize = 1 << 14;
/// The share of values at each end that the default range leaves out.
const TAIL: f64 = 0.02;
/// Values that differ by at most this many units in the last place are shown as one.
const ROUNDING_STEPS: f64 = 16.0;
/// So many NaN are ringed, as each may be smaller than a pixel.
const MOST_RINGED: usize = 32;

pub struct Shown {
    pub attribute: Attribute,
    pub reading: Reading,
    pub summary: Summary,
    /// What to add to a value to report it.
    pub offset: f64,
    /// The finite values, or a fair sample of them, ascending.
    pub sample: Vec<f64>,
    /// What its values from 0 up are called, if they are labels from a file.
    pub names: Vec<String>,
    /// The elements that are NaN, if they are few.
    pub ringed: Vec<Element>,
}

impl Shown {
    pub fn new(
        job: &mut Job,
        mesh: &Mesh,
        attribute: &Attribute,
        reading: Reading,
    ) -> Result<Self> {
        let channel = reading.channel();
        let summary = attribute.summary(job, channel)?;
        let offset = match channel {
            Channel::Component(component) => mesh.report_offset(attribute, component),
            _ => 0.0,
        };
        let sample = sorted_sample(job, attribute, channel)?;
        let names = mesh
            .materials()
            .names
            .get(attribute.name())
            .filter(|_| attribute.domain() == Domain::Face);
        Ok(Self {
            names: names.cloned().unwrap_or_default(),
            ringed: few_nan(mesh, attribute, channel, summary.nan)?,
            attribute: attribute.clone(),
            reading,
            summary,
            offset,
            sample,
        })
    }

    /// The attribute itself, or for an array or a matrix just the numbers that are shown.
    pub(super) fn values(&self, job: &mut Job) -> Result<Attribute> {
        let attribute = &self.attribute;
        if attribute.value_type().is_number_or_vector() {
            return Ok(attribute.clone());
        }
        let numbers = attribute.column(self.reading.channel()).numbers(job)?;
        Ok(Attribute::from_buffer(attribute.domain(), attribute.name(), f64::TYPE, numbers))
    }

    /// The type of [`Self::values`], and how to read them.
    pub(super) fn layout(&self) -> (ValueType, Reading) {
        match self.attribute.value_type() {
            own if own.is_number_or_vector() => (own, self.reading),
            _ => (f64::TYPE, Reading::Mapped(Channel::Component(0))),
        }
    }

    pub fn reading_name(&self) -> String {
        self.reading.name(self.attribute.value_type())
    }

    /// From the least to the greatest finite value.
    pub fn extent(&self) -> Option<[f64; 2]> {
        Some([self.summary.min?.value, self.summary.max?.value])
    }

    /// As [`Self::extent`], but on a logarithmic scale from the least sampled value above zero.
    pub fn full_range(&self, is_logarithmic: bool) -> Option<[f64; 2]> {
        let [least, greatest] = self.extent()?;
        let low = if is_logarithmic && least <= 0.0 {
            *self.positive().first().unwrap_or(&greatest)
        } else {
            least
        };
        Some([low, greatest])
    }

    fn positive(&self) -> &[f64] {
        &self.sample[self.sample.partition_point(|&value| value <= 0.0)..]
    }

    /// Whether the values shown are integers.
    pub fn is_discrete(&self) -> bool {
        let is_component = matches!(self.reading, Reading::Mapped(Channel::Component(_)));
        is_component && self.layout().0.scalar().is_integer()
    }

    /// Whether the ends differ by no more than a few operations would round away.
    pub fn is_rounding(&self, [low, high]: [f64; 2]) -> bool {
        let epsilon = match self.attribute.value_type().scalar() {
            Scalar::F32 => f32::EPSILON.into(),
            Scalar::F64 => f64::EPSILON,
            _ => 0.0,
        };
        high - low <= ROUNDING_STEPS * epsilon * low.abs().max(high.abs())
    }

    /// Whether the values can be coloured with `map`.
    pub fn accepts(&self, map: ColorMap) -> bool {
        map != ColorMap::Labels || self.is_discrete()
    }

    pub fn can_be_logarithmic(&self) -> bool {
        matches!(self.reading, Reading::Mapped(_))
            && self.offset == 0.0
            && self.summary.max.is_some_and(|max| max.value > 0.0)
    }

    /// A range that no outlier flattens, centred on zero if the values have both signs.
    pub fn default_coloring(&self, wants_logarithm: bool) -> Coloring {
        let is_logarithmic = wants_logarithm && self.can_be_logarithmic();
        let sample = if is_logarithmic { self.positive() } else { &self.sample };
        let tail = (sample.len() as f64 * TAIL) as usize;
        let percentiles = sample.get(tail).map(|&low| [low, sample[sample.len() - 1 - tail]]);
        let robust = percentiles.filter(|&range| !self.is_rounding(range) && !self.is_discrete());
        let range = robust.or(self.full_range(is_logarithmic)).unwrap_or([0.0, 1.0]);
        let [low, high] =
            if self.is_rounding(range) { [range[0].midpoint(range[1]); 2] } else { range };
        if self.is_discrete() && !is_logarithmic && self.attribute.role() == Role::Label {
            Coloring::new(ColorMap::Labels, [low, high])
        } else if low < 0.0 && high > 0.0 && self.offset == 0.0 {
            Coloring::new(ColorMap::BlueRed, [low.min(-high), high.max(-low)])
        } else {
            Coloring { is_logarithmic, ..Coloring::new(ColorMap::Viridis, [low, high]) }
        }
    }
}

/// Searched for where the values are.
fn few_nan(
    mesh: &Mesh,
    attribute: &Attribute,
    channel: Channel,
    count: usize,
) -> Result<Vec<Element>> {
    if !(1..=MOST_RINGED).contains(&count) {
        return Ok(Vec::new());
    }
    let job = &mut Job::new(&Backend::holding([attribute.buffer()])?);
    let mut found = Vec::new();
    for _ in 0..count {
        let from = found.last().map_or(0, |last| last + 1);
        found.extend(attribute.column(channel).find_next(job, Wanted::NotANumber, from)?);
    }
    Element::many(mesh, attribute.domain(), &found)
}

/// The finite values of a [`sample`], ascending.
pub(super) fn sorted_sample(
    job: &mut Job,
    attribute: &Attribute,
    channel: Channel,
) -> Result<Vec<f64>> {
    let mut sample = with_scalar!(attribute.value_type().scalar(), T => {
        let sample = sample(job, attribute)?;
        let elements = sample.host::<T>()?.chunks_exact(attribute.value_type().components());
        elements.map(|element| channel.of(element)).filter(|x| x.is_finite()).collect::<Vec<_>>()
    });
    sample.sort_unstable_by(f64::total_cmp);
    Ok(sample)
}

/// Some of the values, spread by the golden ratio so that no pattern in the mesh can bias them.
fn sample(job: &mut Job, attribute: &Attribute) -> Result<Buffer> {
    let count = attribute.count();
    let spread = |i: u32| ((u64::from(i.wrapping_mul(0x9e37_79b9)) * count as u64) >> 32) as u32;
    let indices = (0..count.min(SAMPLE) as u32).map(|i| if count > SAMPLE { spread(i) } else { i });
    gathered(job, attribute, &indices.collect::<Vec<_>>().into())
}

/// On the host if that has the attribute.
pub(super) fn gathered(job: &mut Job, attribute: &Attribute, indices: &Buffer) -> Result<Buffer> {
    let mut on_host = Job::new(&Backend::Cpu);
    let job = if attribute.buffer().is_on_host() { &mut on_host } else { job };
    Ok(attribute.gathered(job, attribute.domain(), indices)?.buffer().clone())
}
