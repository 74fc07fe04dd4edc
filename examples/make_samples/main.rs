//! Generates the meshes in `assets/`: `cargo run --example make_samples -- assets`.

mod ammonite;
mod amphora;
mod gear;
mod surface;

use std::path::PathBuf;

use meshlens::compute::{Backend, Job};

fn main() -> meshlens::Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or("assets".into()));
    let job = &mut Job::new(&Backend::Cpu);
    for (name, mesh) in
        [("ammonite", ammonite::mesh()?), ("gear", gear::mesh()?), ("amphora", amphora::mesh()?)]
    {
        let path = folder.join(name).with_extension("ply");
        meshlens::io::write(job, &path, &mesh)?;
        println!("{}: {} faces", path.display(), mesh.topology().faces().len());
    }
    Ok(())
}
