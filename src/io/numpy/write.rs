//! The layout that `docs/formats.md` describes.

use std::io::{self, Seek, Write};

use npyz::{AutoSerialize, WriterBuilder};
use zip::ZipWriter;

use crate::compute::with_scalar;
use crate::io::omissions::Omissions;
use crate::mesh::{Mesh, RESIDUAL, with_entries};

pub(in crate::io) fn write(
    out: &mut (impl Write + Seek),
    mesh: &Mesh,
    omissions: &mut Omissions,
) -> io::Result<()> {
    omissions.take_all(|_| true);
    omissions.macros.clear();
    let mut archive = ZipWriter::new(out);
    let (faces, edges) = (mesh.topology().faces(), mesh.topology().edges());
    array(&mut archive, "faces", &[faces.len(), 3], faces.as_flattened())?;
    array(&mut archive, "edges", &[edges.len(), 2], edges.as_flattened())?;
    for attribute in mesh.attributes().iter().filter(|found| found.name() != RESIDUAL) {
        let attribute = mesh.absolute(attribute)?;
        // With a slash, unpacking the archive would put it in another folder.
        let id = attribute.id().to_string();
        let value_type = attribute.value_type();
        let name = id.replace(['/', '\\', '\0'], "_");
        if name != id {
            omissions.notes.push(format!("{id:?} is written as `{name}`"));
        }
        with_scalar!(value_type.scalar(), T => {
            let values = attribute.buffer().host::<T>()?;
            let shape = [vec![attribute.count()], value_type.shape()].concat();
            array(&mut archive, &name, &shape, values)?;
        });
    }
    for property in mesh.macros() {
        let name = format!("macro.{}", property.name());
        with_entries!(property, values => array(&mut archive, &name, property.shape(), values)?);
    }
    archive.finish()?;
    Ok(())
}

fn array<T: AutoSerialize + Copy>(
    archive: &mut ZipWriter<impl Write + Seek>,
    name: &str,
    shape: &[usize],
    values: &[T],
) -> io::Result<()> {
    let options = crate::io::archive_entry(size_of_val(values));
    archive.start_file(format!("{name}.npy"), options)?;
    let shape: Vec<_> = shape.iter().map(|&size| size as u64).collect();
    let mut buffered = io::BufWriter::with_capacity(1 << 16, archive);
    let options = npyz::WriteOptions::new().default_dtype().shape(&shape);
    let mut writer = options.writer(&mut buffered).begin_nd()?;
    writer.extend(values.iter().copied())?;
    writer.finish()?;
    buffered.flush()
}
