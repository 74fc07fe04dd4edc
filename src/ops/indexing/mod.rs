//! Operators that renumber vertices and faces on either back end.

mod dedup;
mod partition;
mod reindex;
mod unweld;

pub(super) fn operators() -> Vec<super::Operator> {
    vec![dedup::operator(), partition::operator(), unweld::operator()]
}
