//! NumPy's NPZ: a ZIP archive with an NPY file for each array.

use std::io::{self, Seek, Write};

use npyz::{AutoSerialize, WriterBuilder};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::compute::with_scalar;
use crate::mesh::Mesh;

pub(super) fn write(out: &mut (impl Write + Seek), mesh: &Mesh) -> io::Result<Vec<String>> {
    let mut archive = ZipWriter::new(out);
    array(&mut archive, "faces", 3, mesh.topology().faces().as_flattened())?;
    array(&mut archive, "edges", 2, mesh.topology().edges().as_flattened())?;
    for attribute in mesh.attributes() {
        let attribute = mesh.absolute(attribute).map_err(io::Error::other)?;
        let (name, value_type) = (attribute.id().to_string(), attribute.value_type());
        with_scalar!(value_type.scalar(), T => {
            let values = attribute.buffer().host::<T>().map_err(io::Error::other)?;
            array(&mut archive, &name, value_type.components(), values)?;
        });
    }
    archive.finish()?;
    Ok(Vec::new())
}

fn array<T: AutoSerialize + Copy>(
    archive: &mut ZipWriter<impl Write + Seek>,
    name: &str,
    columns: usize,
    values: &[T],
) -> io::Result<()> {
    let options = SimpleFileOptions::default().large_file(size_of_val(values) >= 1 << 31);
    archive.start_file(format!("{name}.npy"), options)?;
    let shape = [(values.len() / columns) as u64, columns as u64];
    let shape = &shape[..if columns == 1 { 1 } else { 2 }];
    let mut buffered = io::BufWriter::with_capacity(1 << 16, archive);
    let options = npyz::WriteOptions::new().default_dtype().shape(shape);
    let mut writer = options.writer(&mut buffered).begin_nd()?;
    writer.extend(values.iter().copied())?;
    writer.finish()?;
    buffered.flush()
}
