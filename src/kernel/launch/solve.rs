//! The host's side of a `SOLVE` pass: from the kernel's arrays to the solver, and back.

use std::sync::Arc;

use super::Launch;
use crate::compute::passes::sparse;
use crate::compute::sparse::{Cause, Solution, Solver, System, Unsolvable};
use crate::compute::{Buffer, Column, Job, Phase, Scalar};
use crate::kernel::syntax::solves::{Operand, SolveHeader};
use crate::kernel::{Kernel, SolveReport};
use crate::mesh::{Domain, Query};
use crate::{Error, Finding, Result};

#[derive(Default)]
pub(super) struct SolveRun {
    /// For its latest matrix, however many others the kernel has.
    solver: Option<Arc<Solver>>,
    report: SolveReport,
}

impl SolveRun {
    pub fn restart(&mut self) {
        self.report = SolveReport::default();
    }

    pub fn report(&self) -> Option<SolveReport> {
        (self.report.solves > 0).then(|| self.report.clone())
    }
}

impl Launch {
    pub(super) fn run_solve(
        &mut self,
        job: &mut Job,
        index: usize,
        header: &SolveHeader,
    ) -> Result<()> {
        // A failed check would explain a bad system better than the solver can.
        self.check_so_far(job)?;
        self.memory.flush(job)?;
        self.streams.settle()?;
        let line = self.kernel.file().passes[index].line;
        let name = format!("{}, SOLVE at line {line}", self.kernel.name());
        let width = header.value_type.components();
        let (system, right_side, start) = job.stage(Phase::Kernel, &name, |job| {
            let system = self.system(job, header)?;
            let right_side = self.numbers(job, header.right_side, Domain::Vertex, width)?;
            let start =
                self.numbers(job, Operand::Attribute(header.unknown), Domain::Vertex, width)?;
            Ok((system, right_side, start))
        })?;
        let (kernel, topology) = (self.kernel.clone(), self.mesh.topology());
        let explained = |cause| Error::Check(explanation(&kernel, index, header, cause));
        let own = self.solves[index].get_or_insert_default();
        let kept = own.solver.take().filter(|known| known.is_for(&system));
        let solver = match kept.or_else(|| topology.solvers.find(&system)) {
            Some(known) => known,
            None => {
                own.report.set_ups += 1;
                let set_up = |job: &mut Job| Solver::new(job, &system);
                let solver = job.stage(Phase::Kernel, &format!("{name}, set-up"), set_up)?;
                topology.solvers.keep(solver.map_err(explained)?)
            }
        };
        let solution = job.stage(Phase::Kernel, &name, |job| {
            solver.solve(job, &system, [&start, &right_side], width, header.tolerance)
        });
        let solution = solution?.map_err(explained)?;
        own.solver = Some(solver);
        let Solution { method, iterations, residual, .. } = solution;
        own.report.add(&SolveReport { line, method, solves: 1, set_ups: 0, iterations, residual });

        let values = match header.value_type.scalar() {
            Scalar::F64 => solution.values,
            _ => job.stage(Phase::Kernel, &name, |job| {
                sparse::single(job, solution.values.byte_len() / 8, &solution.values)
            })?,
        };
        let array = self.bindings.0[header.unknown].array.as_mut().expect("it can be written");
        self.memory.reach(job, array)?.load(job, &name, &values)?;
        self.checks
            .iter_mut()
            .try_for_each(|own| own.note_written(job, &mut self.memory, header.unknown))
    }

    fn system(&mut self, job: &mut Job, header: &SolveHeader) -> Result<System> {
        let diagonal = self.numbers(job, header.diagonal, Domain::Vertex, 1)?;
        let weights = self.numbers(job, header.weight, Domain::Edge, 1)?;
        let fixed = self.numbers(job, header.fixed, Domain::Vertex, 1)?;
        // The other copies at a seam are no part of the surface.
        let first_copy = self.split.as_ref().map(|split| &split.1.first_copy);
        let fixed = sparse::is_fixed(job, self.mesh.count(Domain::Vertex), &fixed, first_copy)?;
        let topology = self.mesh.topology();
        let (neighbours, edges) =
            (topology.relation(job, Query::VV)?, topology.items(job, Query::VE)?);
        System::new(job, neighbours, edges, [diagonal, weights, fixed])
    }

    /// As `f64`, with `width` for each element. An attribute that is missing gives zeros.
    fn numbers(
        &mut self,
        job: &mut Job,
        operand: Operand,
        domain: Domain,
        width: usize,
    ) -> Result<Buffer> {
        let count = width * self.mesh.topology().counted(job, domain)?;
        let index = match operand {
            Operand::Number(number) => return sparse::constant(job, count, number),
            Operand::Attribute(index) => index,
        };
        let scalar = self.bindings.0[index].declared.known_type().scalar();
        match self.bindings.values(job, &mut self.memory, index)? {
            Some(values) if scalar == Scalar::F64 => Ok(values),
            Some(values) => Column::of(&values, scalar).numbers(job),
            None => sparse::constant(job, count, 0.0),
        }
    }
}

fn explanation(
    kernel: &Kernel,
    pass: usize,
    header: &SolveHeader,
    Unsolvable { cause, index }: Unsolvable,
) -> Finding {
    let file = kernel.file();
    let called = |operand, role: &str| match operand {
        Operand::Attribute(at) => format!("its {role} `{}`", file.attributes[at].variable),
        Operand::Number(_) => format!("its {role}"),
    };
    let not_finite =
        |operand, role| format!("cannot start, as {} is NaN or infinite at", called(operand, role));
    let what = match cause {
        Cause::Diagonal => not_finite(header.diagonal, "diagonal"),
        Cause::Weight => not_finite(header.weight, "weight"),
        Cause::RightSide => not_finite(header.right_side, "right side"),
        Cause::FixedValue => not_finite(Operand::Attribute(header.unknown), "fixed value"),
        Cause::Indefinite => "has a matrix that is indefinite or singular: look for a negative diagonal, or \
             negative weights that outweigh the others, near".into(),
        Cause::Unbalanced => format!(
            "has no solution, as {} does not sum to zero over a part that nothing anchors: subtract its \
             mean, fix a vertex or give it a diagonal. That part has",
            called(header.right_side, "right side")
        ),
        Cause::Unconverged => "does not converge, as its matrix is too nearly singular or its numbers too large; the residual is largest at".into(),
    };
    let domain = if cause == Cause::Weight { Domain::Edge } else { Domain::Vertex };
    let message = format!("{} {what} {domain} {index}", file.describe_pass(pass));
    Finding { line: Some(file.passes[pass].line), ..Finding::at(domain, index, message) }
}
