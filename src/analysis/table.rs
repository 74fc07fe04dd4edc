//! The elements of one domain as rows: sorted, filtered, and read a few at a time from wherever
//! their attributes live.

use std::ops::Range;

use super::format;
use crate::Result;
use crate::compute::{Backend, Buffer, Channel, Column, Job, Scalar, Wanted};
use crate::mesh::{Attribute, Domain, Mesh};

/// One component of one attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnId {
    pub name: String,
    pub component: usize,
    pub title: String,
}

pub fn columns(mesh: &Mesh, domain: Domain) -> Vec<ColumnId> {
    let of = |attribute: &Attribute| {
        let (name, value_type) = (attribute.name().to_owned(), attribute.value_type());
        (0..value_type.components()).map(move |component| {
            let title = value_type.heading(&name, '.', component);
            ColumnId { name: name.clone(), component, title }
        })
    };
    mesh.attributes().iter().filter(|found| found.domain() == domain).flat_map(of).collect()
}

/// Which rows there are, and in what order.
#[derive(Clone, Debug, PartialEq)]
pub struct RowOrder {
    pub domain: Domain,
    /// With whether it descends.
    pub sort: Option<(ColumnId, bool)>,
    /// In the values that are reported.
    pub filter: Option<(ColumnId, Wanted)>,
}

#[derive(Clone)]
pub struct Listing {
    pub rows: usize,
    /// Of the whole domain.
    pub total: usize,
    /// The element of each row, unless that is its number.
    order: Option<Buffer>,
}

impl Listing {
    /// Columns that the mesh lacks are ignored.
    pub fn new(mesh: &Mesh, RowOrder { domain, sort, filter }: &RowOrder) -> Result<Self> {
        let find = |id: &ColumnId| {
            let found = mesh
                .get(*domain, &id.name)
                .filter(|found| id.component < found.value_type().components())?;
            Some((found, found.column(Channel::Component(id.component))))
        };
        let sort = sort.as_ref().and_then(|(id, descends)| Some((find(id)?.1, *descends)));
        let filter = filter.as_ref().and_then(|(id, wanted)| {
            let (attribute, column) = find(id)?;
            Some((column, as_stored(mesh, attribute, id.component, *wanted)))
        });
        let buffers = sort
            .iter()
            .map(|found| found.0.values)
            .chain(filter.iter().map(|found| found.0.values));
        let job = &mut Job::new(&Backend::holding(buffers)?);
        let total = mesh.count(*domain);
        let order = sort.map(|(column, descends)| column.order(job, descends)).transpose()?;
        let filtered = filter.map(|(column, wanted)| column.filter(job, order.as_ref(), wanted));
        let order = filtered.transpose()?.or(order);
        job.finish()?;
        Ok(Self { rows: order.as_ref().map_or(total, Buffer::word_count), total, order })
    }

    /// Equal for equal orders.
    pub fn id(&self) -> Option<u64> {
        self.order.as_ref().map(Buffer::id)
    }

    /// Those of the rows that there are.
    pub fn elements(&self, rows: Range<usize>) -> Result<Vec<u32>> {
        let rows = rows.start.min(self.rows)..rows.end.min(self.rows);
        match &self.order {
            Some(order) => order.read(rows),
            None => Ok(rows.map(|row| row as u32).collect()),
        }
    }

    /// `None` if the filter leaves it out.
    pub fn row_of(&self, element: u32) -> Result<Option<usize>> {
        let row = match &self.order {
            Some(order) => {
                let job = &mut Job::new(&Backend::holding([order])?);
                let wanted = Wanted::Between(element.into(), element.into());
                Column::of(order, Scalar::U32).find_next(job, wanted, 0)?
            }
            None => Some(element),
        };
        Ok(row.map(|row| row as usize).filter(|&row| row < self.rows))
    }
}

/// A typed 0.1 must equal the `f32` that is shown as 0.1.
fn as_stored(mesh: &Mesh, attribute: &Attribute, component: usize, wanted: Wanted) -> Wanted {
    let Wanted::Between(low, high) = wanted else { return wanted };
    let is_single = attribute.value_type().scalar() == Scalar::F32;
    let stored = |end: f64| end - mesh.report_offset(attribute, component);
    let [low, high] =
        [low, high].map(stored).map(|end| if is_single { f64::from(end as f32) } else { end });
    Wanted::Between(low, high)
}

/// For each element, its value in full in each of [`columns`].
pub fn cells(mesh: &Mesh, domain: Domain, elements: &[u32]) -> Result<Vec<Vec<String>>> {
    let mut rows = vec![Vec::new(); elements.len()];
    for attribute in mesh.attributes().iter().filter(|found| found.domain() == domain) {
        let values = attribute.values_at(elements)?;
        for (row, value) in rows.iter_mut().zip(values.chunks(attribute.value_type().components()))
        {
            row.extend(format::components(mesh, attribute, value));
        }
    }
    Ok(rows)
}

/// With a heading, as a spreadsheet takes it from the clipboard.
pub fn tab_separated(mesh: &Mesh, domain: Domain, elements: &[u32]) -> Result<String> {
    let mut text = domain.name().to_owned();
    for column in columns(mesh, domain) {
        text += &format!("\t{}", crate::io::spreadsheet_text(&column.title));
    }
    for (element, row) in elements.iter().zip(cells(mesh, domain, elements)?) {
        text += &format!("\n{element}");
        text.extend(row.iter().flat_map(|cell| ["\t", cell]));
    }
    Ok(text + "\n")
}
