//! From a table's text to columns of numbers. Where a comma could mean two things, it is refused.

use super::Column;
use crate::io::words::quote;
use crate::{Error, Result, error::refuse};

/// What spreadsheets and statistics programs write for a missing value, in lower case.
const MISSING: [&str; 8] = ["", "na", "n/a", "#n/a", "null", "none", "#num!", "#div/0!"];

const SEPARATORS: [char; 4] = [',', ';', '\t', ' '];

/// As many as a sheet of Excel has.
const MAX_COLUMNS: usize = 16_384;

pub(super) struct Cells {
    /// At least one, and all of one length.
    pub columns: Vec<Column>,
    pub has_headings: bool,
}

fn number(cell: &str) -> Option<f64> {
    fast_float2::parse(cell).ok().or_else(|| match cell.to_lowercase().as_str() {
        "true" => Some(1.0),
        "false" => Some(0.0),
        word if MISSING.contains(&word) => Some(f64::NAN),
        word => fast_float2::parse(word.replacen(',', ".", 1).replacen('−', "-", 1)).ok(),
    })
}

/// As a row does whose first cell is `#N/A`, which is no comment.
fn starts_with_value(line: &str) -> bool {
    line.split(SEPARATORS).next().and_then(number).is_some()
}

/// As in `12,345`, where the comma may part thousands or decimals.
fn could_be_thousands(cell: &str) -> bool {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches('-').split_once(',').is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && is_digits(whole)
            && is_digits(rest)
    })
}

fn first_line(text: &str) -> &str {
    text.split(['\n', '\r']).next().unwrap_or_default()
}

/// The text from its first row on, and what parts its cells.
fn layout(text: &str) -> Result<(&str, u8)> {
    let mut text = text.trim_start_matches(['\n', '\r']);
    // Excel's own way of saying it.
    if let [b's', b'e', b'p', b'=', delimiter] = *first_line(text).as_bytes() {
        return Ok((&text[5..], delimiter));
    }
    // NumPy writes the headings as a comment.
    while let Some(rest) = text.strip_prefix('#').filter(|_| !starts_with_value(first_line(text))) {
        let next = rest[first_line(rest).len()..].trim_start_matches(['\n', '\r']);
        let cells = |line: &str| line.split(SEPARATORS).filter(|cell| !cell.is_empty()).count();
        let is_data = first_line(next).split(SEPARATORS).all(|cell| number(cell).is_some());
        text = if is_data && cells(first_line(rest)) == cells(first_line(next)) {
            rest.trim_start()
        } else {
            next
        };
    }
    Ok((text, delimiter(text)?))
}

/// A single column is parted by NUL.
fn delimiter(text: &str) -> Result<u8> {
    let mut lines =
        text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).take(1000);
    let first = lines.clone().next().unwrap_or_default();
    let second = lines.clone().nth(1);
    let unquoted: String = first_line(text).split('"').step_by(2).collect();
    let is_blank_parted =
        first.contains(' ') && !first.contains(", ") && second.unwrap_or(first).contains(' ');
    let unmistakable = [b'\t', b';'].into_iter().find(|&byte| unquoted.contains(char::from(byte)));
    Ok(match unmistakable {
        Some(delimiter) => delimiter,
        None if is_blank_parted && !second.unwrap_or(first).contains(", ") => b' ',
        None if !unquoted.contains(',') => 0,
        None if first == ",0" => b',',
        None => {
            let is_decimal = |line: &str| {
                !line.contains('.')
                    && !line.contains(",-")
                    && !line.contains(", ")
                    && number(line).is_some()
            };
            match (lines.clone().all(is_decimal), lines.all(|line| line.contains(','))) {
                (true, true) => refuse!(
                    "lines such as {} could be two integers or one number with a decimal comma: \
                     add a line of headings",
                    quote(first)
                ),
                (true, false) => 0,
                (false, _) => b',',
            }
        }
    })
}

impl Cells {
    pub fn parse(whole: &str) -> Result<Self> {
        let (text, delimiter) = layout(whole)?;
        let mut reader = csv::ReaderBuilder::new();
        let mut reader = reader
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut cells = Self { columns: Vec::new(), has_headings: false };
        let mut record = csv::StringRecord::new();
        // The first of the cells with a comma, while each could be thousands.
        let (mut doubtful, mut has_decimal_comma, mut empty_rows) = (None, false, 0);
        while reader.read_record(&mut record).map_err(|cause| Error::Invalid(cause.to_string()))? {
            let fault = |cause: String| {
                let offset =
                    whole.len() - text.len() + record.position().map_or(0, |at| at.byte() as usize);
                let start = whole.len() - whole[offset..].trim_start_matches(['\n', '\r']).len();
                let line = whole[..start].replace("\r\n", "\n").matches(['\n', '\r']).count() + 1;
                format!("line {line}: {cause}")
            };
            let mut row: Vec<_> = record
                .iter()
                .map(str::trim)
                .filter(|cell| delimiter != b' ' || !cell.is_empty())
                .collect();
            while row.len() > cells.columns.len() && row.last() == Some(&"") {
                row.pop();
            }
            // Those at the end are only what a spreadsheet once had there.
            if row.iter().all(|cell| cell.is_empty()) {
                // pandas writes a lone missing value as `""`. A line of blanks is no row.
                let is_row = record.len() > 1 || (cells.columns.len() == 1 && record[0].is_empty());
                empty_rows += usize::from(is_row && !cells.columns.is_empty());
                continue;
            }
            if cells.columns.is_empty() {
                // pandas numbers the columns that have no names, after an empty cell for its index.
                let is_numbered = row[0].is_empty()
                    && (0..).zip(&row[1..]).all(|(at, cell)| *cell == format!("{at}"));
                let is_named = row.iter().any(|cell| number(cell).is_none());
                cells.has_headings = is_named || is_numbered;
                let heading = |cell| if is_named { cell } else { "" };
                cells.columns = row.iter().map(|&cell| Column::new(heading(cell))).collect();
                if cells.has_headings {
                    continue;
                }
            }
            if cells.columns.len() > MAX_COLUMNS {
                refuse!("it has more than {MAX_COLUMNS} columns");
            }
            if row.len() != cells.columns.len() {
                let (found, expected) = (row.len(), cells.columns.len());
                let cause = format!("it has {found} cells, but the first line has {expected}");
                return Err(Error::Invalid(fault(cause)));
            }
            for (column, cell) in cells.columns.iter_mut().zip(row) {
                let value = number(cell).unwrap_or_else(|| {
                    column
                        .complaint
                        .get_or_insert_with(|| fault(format!("{} is not a number", quote(cell))));
                    f64::NAN
                });
                column.values.extend(std::iter::repeat_n(f64::NAN, empty_rows).chain([value]));
                column.is_whole &= empty_rows == 0
                    && value.fract() == 0.0
                    && !cell.contains(['.', ','])
                    && !cell.contains("e+");
                has_decimal_comma |= cell.contains(',') && !could_be_thousands(cell);
                if doubtful.is_none() && delimiter != b';' && could_be_thousands(cell) {
                    doubtful = Some(fault(quote(cell)));
                }
            }
            empty_rows = 0;
        }
        match doubtful.filter(|_| !has_decimal_comma) {
            Some(place) => refuse!(
                "{place} could have a decimal comma or one between thousands: save it with a point, or without"
            ),
            None if cells.columns.first().is_none_or(|first| first.values.is_empty()) => {
                refuse!("it has no rows of numbers")
            }
            None => Ok(cells),
        }
    }
}
