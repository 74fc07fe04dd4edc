//! The suite's solves and loops, through the path that a user's kernel takes.

use super::passes::unchecked;
use super::row::{Timer, Work};
use super::steps::{opened, timed};
use crate::Result;
use crate::compute::Job;
use crate::mesh::{Domain, Mesh};

/// `(M + 0.001 L) x = M p` for one coordinate. If asked, it works out its own residual.
const DIFFUSION: &str = "
    In<Vertex, float3> position;
    Out<Vertex, double> x;
    Param<bool> of_y, checks;
    Temp<Edge, double> weight;
    Temp<Vertex, double> mass, rhs;
    Macro<double> wanted, missed;
    FOR_EACH(E, e) { weight[e] = 0.001 * context.cotan_weight(e, position); }
    FOR_EACH(V, v) {
        mass[v] = context.vertex_area(v, position);
        rhs[v] = mass[v] * (of_y ? position[v].y : position[v].x);
    }
    SOLVE(x, mass, weight, rhs, 0, 1e-6);
    FOR_EACH(VE, v, edges) {
        if (!checks) return;
        auto ring = context.query<VV>(v);
        double rest = rhs[v] - mass[v] * x[v];
        for (int i = 0; i < ring.size(); ++i) rest -= weight[edges[i]] * (x[v] - x[ring[i]]);
        wanted += rhs[v] * rhs[v], missed += rest * rest;
    }";

const TURNS: usize = 10_000;

pub(super) fn solves(timer: &mut Timer, mesh: &Mesh) -> Result<()> {
    let (kernel, count) = (unchecked("diffusion", DIFFUSION)?, mesh.count(Domain::Vertex));
    let [first, again] = ["step: SOLVE", "step: SOLVE again"].map(|name| Work::whole(name, count));
    let fresh = opened(timer.job, mesh, None)?;
    let checked = kernel.run(timer.job, &fresh, &[("checks", "true")])?.mesh;
    let sum = |name| checked.macro_property(name)?.get::<f64>(&[]);
    let is_right = sum("missed")? <= 1e-12 * sum("wanted")?;
    first.check(1, |_| is_right)?;
    timer.first_run(again, |job| timed(job, |job| kernel.run(job, &fresh, &[("of_y", "true")])))?;
    drop((fresh, checked));
    timer.first_run(first, |job| {
        let fresh = opened(job, mesh, None)?;
        timed(job, |job| kernel.run(job, &fresh, &[]))
    })
}

/// Its one pass does next to nothing.
pub(super) fn turn(timer: &mut Timer) -> Result<()> {
    let source = format!(
        "Macro<uint32_t> turns; REPEAT(1000000); ONCE {{ ++turns; }} UNTIL(turns == {TURNS});"
    );
    let (kernel, mesh) = (unchecked("turn", &source)?, Mesh::new(Vec::new(), Vec::new())?);
    let work = Work::whole("a turn of REPEAT", 1);
    let turns = kernel.run(timer.job, &mesh, &[])?.mesh.macro_property("turns")?.get::<u32>(&[])?;
    work.check(1, |_| turns as usize == TURNS)?;
    let each = |job: &mut Job| Ok(timed(job, |job| kernel.run(job, &mesh, &[]))? / TURNS as f64);
    timer.first_run(work, each)
}
