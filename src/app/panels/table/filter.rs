//! Which rows of the table are wanted.

use egui::{ComboBox, Ui};

use crate::analysis::format::typed_number;
use crate::analysis::table::ColumnId;
use crate::app::shell::widgets::set_label;
use crate::compute::Wanted;

#[derive(Clone, Copy, Default, PartialEq)]
enum Test {
    #[default]
    AtLeast,
    AtMost,
    Equal,
    Nan,
}

const TESTS: [(Test, &str); 4] = [
    (Test::AtLeast, "at least"),
    (Test::AtMost, "at most"),
    (Test::Equal, "equal to"),
    (Test::Nan, "is NaN"),
];

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    column: Option<ColumnId>,
    test: Test,
    text: String,
}

impl Filter {
    /// `None` until it is complete.
    pub fn wanted(&self, columns: &[ColumnId]) -> Option<(ColumnId, Wanted)> {
        let wanted = match (self.test, typed_number(&self.text)) {
            (Test::Nan, _) => Wanted::NotANumber,
            (Test::AtLeast, number) => Wanted::Between(number?, f64::INFINITY),
            (Test::AtMost, number) => Wanted::Between(f64::NEG_INFINITY, number?),
            (Test::Equal, number) => Wanted::Between(number?, number?),
        };
        Some((self.column.clone().filter(|column| columns.contains(column))?, wanted))
    }

    /// Whether it was changed.
    pub fn show(&mut self, ui: &mut Ui, columns: &[ColumnId]) -> bool {
        self.column.take_if(|column| !columns.contains(column));
        let before = self.clone();
        let title = |column: &Option<ColumnId>| {
            column.as_ref().map_or("no filter", |column| &column.title).to_owned()
        };
        let list = ComboBox::from_id_salt("column")
            .width(104.0)
            .truncate()
            .selected_text(title(&self.column))
            .show_ui(ui, |ui| {
                for column in [None].into_iter().chain(columns.iter().cloned().map(Some)) {
                    let text = title(&column);
                    ui.selectable_value(&mut self.column, column, text);
                }
            });
        set_label(&list.response, "Filter column");
        if self.column.is_some() {
            let list = ComboBox::from_id_salt("test")
                .width(72.0)
                .selected_text(TESTS[self.test as usize].1);
            let list = list.show_ui(ui, |ui| {
                TESTS.map(|(test, name)| ui.selectable_value(&mut self.test, test, name))
            });
            set_label(&list.response, "Filter test");
            if self.test != Test::Nan {
                let color = (!self.text.is_empty() && typed_number(&self.text).is_none())
                    .then(|| ui.visuals().error_fg_color);
                let field = egui::TextEdit::singleline(&mut self.text)
                    .hint_text("number")
                    .text_color_opt(color);
                set_label(&ui.add(field.desired_width(64.0)), "Filter value");
            }
        }

        *self != before
    }
}
