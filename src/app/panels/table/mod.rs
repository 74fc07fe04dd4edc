//! The Table tab: a row for each element of a domain, however many there are.

mod filter;
mod grid;

use std::ops::Range;

use egui::Ui;
use filter::Filter;

use crate::analysis::format::count;
use crate::analysis::table::{self, ColumnId, Listing, RowOrder};
use crate::app::panels::{choice, is_entered, set_label};
use crate::app::{Fetch, Picker};
use crate::document::{Document, Task};
use crate::mesh::{Domain, Mesh};

/// More would stall the clipboard and whatever they are pasted into.
const MOST_COPIED: usize = 100_000;

/// The rows in view: their elements, and the text of each cell.
struct Page {
    elements: Vec<u32>,
    cells: Vec<Vec<String>>,
}

/// What a page or a search holds for.
#[derive(Clone, PartialEq)]
struct Contents {
    values: Vec<u64>,
    arrangement: RowOrder,
}

#[derive(Default)]
pub struct Table {
    /// `None` follows the pick, or what is shown.
    domain: Option<Domain>,
    sort: Option<(ColumnId, bool)>,
    filter: Filter,
    typed_index: String,
    /// In rows, of which there are more than `f32` can tell apart.
    top: f64,
    /// The row that was clicked, and the one to which Shift extends that.
    selection: Option<[usize; 2]>,
    /// The pick that the table last scrolled to, and in which order.
    followed: Option<(Domain, u32, Option<u64>)>,
    listing: Fetch<Contents, Listing>,
    page: Fetch<(Contents, Option<u64>, Range<usize>), Page>,
    picked_row: Fetch<(Domain, u32, Option<u64>), Option<usize>>,
    typing: Option<grid::Typing>,
    copying: Option<Task<String>>,
}

impl Table {
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, picker: &mut Picker) {
        let Some(mesh) = document.mesh().cloned() else { return };
        let picked = picker.element();
        // A new pick brings the table to its domain.
        if picked.is_some() && picked != self.followed.map(|(domain, index, _)| (domain, index)) {
            self.domain = picked.map(|(domain, _)| domain);
        }
        let domain = self.domain.unwrap_or(picker.clicked_domain(document));
        let columns = table::columns(&mesh, domain);
        self.sort.take_if(|(column, _)| !columns.contains(column));
        let arrangement =
            RowOrder { domain, sort: self.sort.clone(), filter: self.filter.wanted(&columns) };
        let contents = Contents { values: mesh.fingerprint(), arrangement: arrangement.clone() };
        let shared = mesh.clone();
        let failure = self.listing.want(&document.tasks, contents.clone(), || {
            move || Listing::new(&shared, &arrangement)
        });
        let failure = failure.and_then(|result| result.as_ref().err().cloned());
        // While values change, as in Play, the last order of the same elements serves.
        let is_usable = |key: &Contents| {
            key.arrangement == contents.arrangement && key.values.last() == contents.values.last()
        };
        let listing =
            self.listing.latest().filter(|(key, _)| is_usable(key)).map(|(_, found)| found.clone());

        ui.horizontal_wrapped(|ui| {
            self.toolbar(ui, document, picker, (&mesh, domain), &columns, listing.as_ref())
        });
        let Some(listing) = listing else {
            ui.weak(failure.map_or("Arranging the rows…".into(), |error| error.to_string()));
            return;
        };
        let visible = grid::rows_that_fit(ui);
        self.follow(document, &listing, picked.filter(|found| found.0 == domain), visible);
        self.top = self.top.clamp(0.0, listing.rows.saturating_sub(visible) as f64);

        let rows = self.top as usize..self.top as usize + visible + 1;
        let source = listing.clone();
        self.page.want(&document.tasks, (contents.clone(), listing.id(), rows.clone()), || {
            move || {
                let elements = source.elements(rows)?;
                Ok(Page { cells: table::cells(&mesh, domain, &elements)?, elements })
            }
        });
        let page = self.page.latest().filter(|((key, ..), page)| {
            is_usable(key) && page.cells.iter().all(|row| row.len() == columns.len())
        });
        let view = grid::View {
            domain,
            columns: &columns,
            rows: listing.rows,
            page: page.map(|((.., rows), page)| (rows.start, page)),
            selected: self.selected(),
            picked: picked.filter(|found| found.0 == domain).map(|found| found.1),
        };
        if let Some((row, element)) = view.show(ui, &mut self.top, &mut self.sort, &mut self.typing)
        {
            let anchor = self.selection.filter(|_| ui.input(|input| input.modifiers.shift));
            self.selection = Some([anchor.map_or(row, |ends| ends[0]), row]);
            picker.pick(document, (domain, element));
        }
        if let Some(typed) = self.typing.take_if(|typing| typing.is_entered) {
            let given = [
                ("attribute", format!("{domain}.{}", typed.column.name).into()),
                ("index", (typed.element as i32).into()),
                ("component", (typed.column.component as i32).into()),
                ("value", typed.text.trim().replace(',', ".").into()),
            ];
            document.edit("set_value", given);
        }
    }

    fn selected(&self) -> Range<usize> {
        self.selection.map_or(0..0, |[a, b]| a.min(b)..a.max(b) + 1)
    }

    /// Scrolls to the pick's row once for each pick and each order.
    fn follow(
        &mut self,
        document: &Document,
        listing: &Listing,
        picked: Option<(Domain, u32)>,
        visible: usize,
    ) {
        let Some((domain, index)) = picked else { return };
        let key = (domain, index, listing.id());
        let source = listing.clone();
        let is_new_pick = self.followed.is_none_or(|old| (old.0, old.1) != (domain, index));
        if self.followed == Some(key) {
            return;
        }
        let Some(row) = self.picked_row.want(&document.tasks, key, || move || source.row_of(index))
        else {
            return;
        };
        let row = row.clone().ok().flatten();
        self.followed = Some(key);
        if self.selection.map(|ends| ends[1]) != row {
            self.selection = row.map(|row| [row; 2]);
        }
        // After sorting, it is the top that the user wants to see.
        let in_view = self.top as usize..self.top as usize + visible;
        if let Some(row) = row.filter(|row| is_new_pick && !in_view.contains(row)) {
            self.top = row.saturating_sub(visible / 2) as f64;
        }
    }

    fn toolbar(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        picker: &mut Picker,
        (mesh, domain): (&Mesh, Domain),
        columns: &[ColumnId],
        listing: Option<&Listing>,
    ) {
        let mut chosen = domain;
        let list = egui::ComboBox::from_id_salt("domain").width(76.0);
        let list = choice(ui, list, &mut chosen, Domain::ALL, |domain| domain.plural().into());
        set_label(&list, "Domain");
        if self.filter.show(ui, columns) || chosen != domain {
            self.domain = Some(chosen);
            self.top = 0.0;
            self.selection = None;
        }

        let field = ui.add(
            egui::TextEdit::singleline(&mut self.typed_index)
                .hint_text("Go to index")
                .desired_width(88.0),
        );
        set_label(&field, "Go to index");
        if is_entered(&field) {
            match self.typed_index.replace([',', ' '], "").parse() {
                Ok(index) => picker.jump_to(document, (domain, index)),
                Err(_) => document.fail(crate::Error::Usage(format!(
                    "`{}` is not the number of an element",
                    self.typed_index
                ))),
            }
        }

        let Some(listing) = listing else { return };
        let selected = self.selected();
        let mut copy_button = |label: &str, rows: Range<usize>| {
            if is_copy_clicked(ui, label, rows.len()) {
                let (mesh, listing) = (mesh.clone(), listing.clone());
                let copy =
                    move |_: &_| table::tab_separated(&mesh, domain, &listing.elements(rows)?);
                self.copying = Some(document.tasks.spawn(copy));
            }
        };
        if selected.len() == 1 {
            copy_button("Copy row", selected.clone());
        }
        copy_button("Copy rows", if selected.len() > 1 { selected } else { 0..listing.rows });
        match Task::take_finished(&mut self.copying) {
            Some(Ok(text)) => ui.ctx().copy_text(text),
            Some(Err(error)) => document.fail(error),
            None => {}
        }
        let of =
            if listing.rows < listing.total { &format!("{} of ", count(listing.rows)) } else { "" };
        ui.weak(format!("{of}{} rows", count(listing.total)));
    }
}

fn is_copy_clicked(ui: &mut Ui, label: &str, rows: usize) -> bool {
    let advice = format!("Filter the rows, or Shift-click to select up to {}", count(MOST_COPIED));
    let tip = format!("Copy {} for a spreadsheet. Shift-click selects a range", count(rows));
    let button = ui.add_enabled((1..=MOST_COPIED).contains(&rows), egui::Button::new(label));
    button.on_disabled_hover_text(advice).on_hover_text(tip).clicked()
}
