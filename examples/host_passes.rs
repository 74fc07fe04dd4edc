//! Passes and a scan as Rust closures: which faces make up the first half of a mesh's area?
//!
//! `cargo run --example host_passes [MESH]`

use meshlens::compute::{Backend, Job, Reduction, Scan, ScanKind, Segments};
use meshlens::glam::Vec3;
use meshlens::io;
use meshlens::mesh::query::FV;
use meshlens::mesh::{Face, Vertex};

fn main() -> meshlens::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("assets/gear.ply".into());
    let mesh = io::read(&mut Job::new(&Backend::Cpu), path.as_ref())?.mesh;
    let (context, position) = (mesh.context(), mesh.values::<Vertex, Vec3>("position")?);

    let area = context.cells::<Face, f32>();
    context.for_each::<FV>(|face, corners| {
        let [a, b, c] = [0, 1, 2].map(|i| position[corners.at(i)]);
        area.set(face, (b - a).cross(c - a).length() / 2.0);
    })?;

    let all = Segments::whole(context.get_num::<Face>());
    Scan::new(&all, ScanKind::Inclusive, Reduction::Plus)
        .run(|i| area.get(Face(i)), |i, total| area.set(Face(i), total))?;

    let totals = area.to_vec();
    let whole = totals.last().copied().unwrap_or(0.0);
    let count = totals.partition_point(|&total| total < whole / 2.0);
    println!("the first {count} of {} faces hold half of the area of {whole}", totals.len());
    Ok(())
}
