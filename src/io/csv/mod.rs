//! Tables of numbers, as spreadsheets, pandas and NumPy save them.

mod cells;
mod write;

use cells::Cells;
pub(crate) use write::spreadsheet_text;
pub(super) use write::write;

use super::draft::narrowest;
use super::words::quote;
use crate::compute::{Scalar, ValueType};
use crate::mesh::{Attribute, Domain};
use crate::{Result, error::refuse};

/// Of headings, in one message.
const MOST_NAMED: usize = 20;
/// Even without a heading, a first column that counts so many rows from 0 is their index.
const SURELY_INDEX: usize = 8;

struct Column {
    heading: String,
    values: Vec<f64>,
    /// Whether every cell is written as an integer.
    is_whole: bool,
    /// About its first cell that is no number. It matters if the column is used.
    complaint: Option<String>,
}

impl Column {
    fn new(heading: &str) -> Self {
        // An apostrophe is what keeps a spreadsheet from taking it for a formula.
        let heading = heading.trim_start_matches('\'').into();
        Self { heading, values: Vec::new(), is_whole: true, complaint: None }
    }

    fn numbers(&self) -> Result<&[f64]> {
        match &self.complaint {
            Some(complaint) => refuse!("{complaint}"),
            None => Ok(&self.values),
        }
    }

    /// Whether it is an `id` that only counts up from 0 or 1.
    fn counts_rows(&self) -> bool {
        self.heading.eq_ignore_ascii_case("id") && (self.counts_from(0) || self.counts_from(1))
    }

    fn counts_from(&self, first: u32) -> bool {
        (first..).zip(&self.values).all(|(row, &value)| f64::from(row) == value)
    }

    /// Names or remarks, as opposed to numbers with a slip among them.
    fn is_prose(&self) -> bool {
        self.complaint.is_some() && self.values.iter().all(|value| value.is_nan())
    }
}

pub(super) struct Table {
    columns: Vec<Column>,
    /// As the heading of the first column names it.
    pub domain: Option<Domain>,
    pub rows: usize,
    /// Whether a first column has said which element each row is for.
    is_placed: bool,
}

impl Table {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let Cells { mut columns, has_headings } = Cells::parse(&super::words::decode(bytes))?;
        if columns.iter().all(Column::is_prose) {
            columns[0].numbers()?;
        }
        let (rows, first) = (columns[0].values.len(), columns[0].heading.to_lowercase());
        let domain = Domain::named(&first).filter(|_| columns.len() > 1);
        // Rows may have been sorted in a spreadsheet. pandas leaves this heading empty.
        let is_index = match has_headings {
            true => domain.is_some() || ["index", ""].contains(&first.as_str()),
            false => rows >= SURELY_INDEX && columns[0].is_whole && columns[0].counts_from(0),
        };
        let is_placed = is_index && columns.len() > 1;
        if is_placed {
            let order = order_of(columns.remove(0).numbers()?)?;
            for column in &mut columns {
                column.values = order.iter().map(|&row| column.values[row]).collect();
            }
        }
        Ok(Self { columns, domain, rows, is_placed })
    }

    /// What may explain a number of rows that fits nothing.
    pub fn doubt(&self) -> Result<Option<String>> {
        for column in self.columns.iter().filter(|column| !column.is_prose()) {
            column.numbers()?;
        }
        let heading =
            self.columns.iter().map(|column| &column.heading).find(|text| !text.is_empty());
        let is_numbered = !self.is_placed
            && (0..).zip(&self.columns).all(|(at, column)| column.values[0] == f64::from(at));
        let numbered = is_numbered.then(|| {
            "if its first line numbers the columns, as pandas does, save it with header=False"
                .into()
        });
        Ok(heading
            .map(|heading| format!("the line with {} was taken for headings", quote(heading)))
            .or(numbered))
    }

    /// Runs of `name.x`, `name.y` and so on, or single columns, each with its name.
    fn vectors(&self) -> Vec<(&str, &[Column])> {
        let (mut vectors, mut rest) = (Vec::new(), &self.columns[..]);
        while let Some(first) = rest.first() {
            let single = (first.heading.as_str(), 1);
            let (name, width) =
                leading_value(rest).map_or(single, |(name, kind)| (name, kind.components()));
            vectors.push((name, &rest[..width]));
            rest = &rest[width..];
        }
        vectors
    }

    /// The vector that has `name` for its heading, in any case if none has it exactly.
    fn headed(&self, name: &str) -> Option<&[Column]> {
        let vectors = self.vectors();
        let in_any_case =
            || vectors.iter().find(|vector| vector.0.to_lowercase() == name.to_lowercase());
        Some(vectors.iter().find(|vector| vector.0 == name).or_else(in_any_case)?.1)
    }

    /// A warning of a column that would put the rows in another order if it were the first.
    pub fn unused_order(&self, domain: Domain) -> Option<String> {
        if self.is_placed || self.columns.len() == 1 {
            return None;
        }
        let reorders = |column: &&Column| {
            ["index", domain.name()].contains(&column.heading.to_lowercase().as_str())
                && order_of(&column.values).is_ok_and(|order| !order.is_sorted())
        };
        let heading = quote(&self.columns.iter().find(reorders)?.heading);
        Some(format!(
            "the rows were taken as they come: if {heading} numbers them, make it the first column"
        ))
    }

    /// A warning of the columns of words, unless `name` asks for just one other column.
    pub fn passed_over(&self, name: Option<&str>) -> Option<String> {
        if name.is_some_and(|name| self.headed(name).is_some()) {
            return None;
        }
        let prose = self.columns.iter().filter(|column| column.is_prose());
        let headings: Vec<_> = prose.map(|column| quote(&column.heading)).collect();
        let listed = headings[..headings.len().min(MOST_NAMED)].join(", ");
        match headings.len() {
            0 => None,
            1 => Some(format!("the column {listed} has no numbers, and was left out")),
            count => Some(format!("{count} columns have no numbers, and were left out: {listed}")),
        }
    }

    pub fn attributes(
        &self,
        domain: Domain,
        name: Option<&str>,
        file_name: &str,
    ) -> Result<Vec<Attribute>> {
        let vectors = self.vectors();
        // What an export says of the mesh itself is not attached to it.
        let is_values = |(heading, columns): &&(&str, &[Column])| {
            !["position", "vertices"].contains(heading) && !columns[0].is_prose()
        };
        let own: Vec<_> = vectors.iter().filter(is_values).copied().collect();
        let headed = name.and_then(|name| Some((name, self.headed(name)?)));
        let chosen = match (name, headed) {
            (_, Some(found)) => vec![found],
            (None, _) if !own.is_empty() && own.iter().all(|vector| !vector.0.is_empty()) => own,
            (Some(name), _) if own.len() == 1 => vec![(name, own[0].1)],
            (Some(name), _)
                if own.len() == 2 && own.iter().any(|found| found.1[0].counts_rows()) =>
            {
                vec![(name, own[usize::from(own[0].1[0].counts_rows())].1)]
            }
            (Some(name), _) if self.columns.len() <= 4 && !are_components(&self.columns) => {
                let headings: Vec<_> = vectors.iter().map(|vector| quote(vector.0)).collect();
                refuse!(
                    "it has no column {}, so the name must be one of {}",
                    quote(name),
                    headings.join(", ")
                )
            }
            _ if self.columns.len() <= 4 => vec![(name.unwrap_or(file_name), &self.columns[..])],
            _ if vectors[0].0.is_empty() => match self.columns.len() {
                ..=ValueType::MOST_COMPONENTS => {
                    vec![(name.unwrap_or(file_name), &self.columns[..])]
                }
                count => refuse!(
                    "it has {count} columns, and an attribute can have 64: add a line of headings"
                ),
            },
            _ => {
                let headings: Vec<_> =
                    vectors.iter().take(MOST_NAMED).map(|vector| quote(vector.0)).collect();
                refuse!(
                    "it has more than 4 columns, so the name must be one of {}",
                    headings.join(", ")
                )
            }
        };
        let mut names = std::collections::HashSet::new();
        if let Some((name, _)) = chosen.iter().find(|vector| !names.insert(vector.0)) {
            refuse!("two columns have the heading {}", quote(name));
        }
        for column in chosen.iter().flat_map(|(_, columns)| *columns) {
            column.numbers()?;
        }
        let attribute = |(name, columns): (&str, &[Column])| {
            let numbers =
                (0..self.rows).flat_map(|row| columns.iter().map(move |column| column.values[row]));
            let whole =
                leading_value(columns).filter(|found| found.1.components() == columns.len());
            let shape = whole.map_or(ValueType::new(Scalar::F64, columns.len()), |found| found.1);
            let is_whole = shape.rows().is_none() && columns.iter().all(|column| column.is_whole);
            let (scalar, values) = narrowest(numbers.collect(), is_whole);
            Attribute::from_buffer(domain, name, shape.with_scalar(scalar), values)
        };
        Ok(chosen.into_iter().map(attribute).collect())
    }
}

/// The name and shape of a run such as `name.x`, `name.y`, if the columns start with one.
fn leading_value(columns: &[Column]) -> Option<(&str, ValueType)> {
    let headings = columns.iter().map(|column| column.heading.as_str());
    ValueType::leading('.', headings)
}

/// Whether the columns have no headings, or those of one vector: `nx, ny, nz`, `red, green, blue`.
fn are_components(columns: &[Column]) -> bool {
    let series = [
        "x y z w",
        "r g b a",
        "u v w",
        "s t",
        "i j k",
        "0 1 2 3",
        "1 2 3 4",
        "red green blue alpha",
    ];
    let headings: Vec<_> = columns.iter().map(|column| column.heading.to_lowercase()).collect();
    let follows = |series: &str| {
        let parts: Vec<_> = series.split(' ').collect();
        let around = headings[0]
            .match_indices(parts[0])
            .map(|(at, part)| (&headings[0][..at], &headings[0][at + part.len()..]));
        around.into_iter().any(|(before, after)| {
            headings.iter().enumerate().all(|(i, heading)| {
                parts.get(i).is_some_and(|part| *heading == [before, part, after].concat())
            })
        })
    };
    headings.iter().all(String::is_empty) || series.into_iter().any(follows)
}

/// The row of each element.
fn order_of(indices: &[f64]) -> Result<Vec<usize>> {
    let mut order = vec![usize::MAX; indices.len()];
    for (row, &index) in indices.iter().enumerate() {
        match order
            .get_mut(index as usize)
            .filter(|slot| **slot == usize::MAX && index >= 0.0 && index.fract() == 0.0)
        {
            Some(slot) => *slot = row,
            None => refuse!(
                "its first column must have each number from 0 to {} once, but has {index} in row {}",
                indices.len() - 1,
                row + 1
            ),
        }
    }
    Ok(order)
}
