//! Which rows of the table are wanted.

use egui::{ComboBox, Ui};

use crate::analysis::format::typed_number;
use crate::analysis::table::ColumnId;
use crate::app::panels::{choice, set_label};
use crate::compute::Wanted;

#[derive(Clone, Copy, Default, PartialEq)]
enum Test {
    #[default]
    AtLeast,
    AtMost,
    Equal,
    Nan,
}

const TESTS: [Test; 4] = [Test::AtLeast, Test::AtMost, Test::Equal, Test::Nan];
const TEST_NAMES: [&str; 4] = ["at least", "at most", "equal to", "is NaN"];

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
        let list = ComboBox::from_id_salt("column").width(104.0).truncate();
        let options = [None].into_iter().chain(columns.iter().cloned().map(Some));
        set_label(&choice(ui, list, &mut self.column, options, title), "Filter column");
        if self.column.is_some() {
            let list = ComboBox::from_id_salt("test").width(72.0);
            let name = |test: &Test| TEST_NAMES[*test as usize].into();
            set_label(&choice(ui, list, &mut self.test, TESTS, name), "Filter test");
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
