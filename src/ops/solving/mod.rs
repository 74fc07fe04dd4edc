//! Operators that prepare a mesh for the kernel file of their name, and finish what that gives.

mod deform;
mod harmonic;
mod parameterize;

use super::Operator;

pub(super) fn operators() -> Vec<Operator> {
    [deform::operators(), vec![harmonic::operator()], parameterize::operators()].concat()
}
