//! VTK's XML file for an unstructured grid, as ParaView reads it.

use std::io::{self, Write};

use base64::prelude::BASE64_STANDARD;

use super::omissions::Omissions;
use super::outlines::Outlines;
use super::rows::Values;
use crate::compute::Scalar;
use crate::mesh::{Attribute, Domain, Mesh};

/// VTK's numbers for cells.
const VERTEX: u8 = 1;
const TRIANGLE: u8 = 5;
const POLYGON: u8 = 7;
const QUAD: u8 = 9;

pub(super) fn write(
    out: &mut impl Write,
    mesh: &Mesh,
    omissions: &mut Omissions,
) -> io::Result<()> {
    let [of_points, of_cells] = [Domain::Vertex, Domain::Face]
        .map(|domain| omissions.take_all(|found| found.domain() == domain));
    let outlines = Outlines::new(mesh, &of_cells, usize::MAX)?;
    let vertices = mesh.topology().faces().as_flattened();
    let mut corners = Vec::<u32>::new();
    let mut ends = Vec::new();
    let mut kinds = Vec::new();
    for outline in (0..outlines.count()).map(|polygon| outlines.corners(polygon)) {
        kinds.push([TRIANGLE, QUAD].get(outline.len() - 3).copied().unwrap_or(POLYGON));
        corners.extend(outline.map(|corner| vertices[corner]));
        ends.push(corners.len() as u32);
    }
    let points = mesh.count(Domain::Vertex);
    // ParaView draws only cells, so each point of a cloud is one.
    if kinds.is_empty() {
        corners = (0..points as u32).collect();
        ends = (1..=points as u32).collect();
        kinds = vec![VERTEX; points];
    }

    writeln!(out, r#"<?xml version="1.0"?>"#)?;
    writeln!(
        out,
        r#"<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#
    )?;
    writeln!(
        out,
        r#"<UnstructuredGrid><Piece NumberOfPoints="{points}" NumberOfCells="{}">"#,
        kinds.len()
    )?;
    writeln!(out, "<Points>")?;
    let positions = mesh.absolute(mesh.positions())?;
    attribute(out, &positions, positions.buffer().host()?)?;
    writeln!(out, "</Points><Cells>")?;
    array(out, "Int32", "connectivity", 1, bytemuck::cast_slice(&corners))?;
    array(out, "Int32", "offsets", 1, bytemuck::cast_slice(&ends))?;
    array(out, "UInt8", "types", 1, &kinds)?;
    writeln!(out, "</Cells><PointData>")?;
    of_points.iter().try_for_each(|found| attribute(out, found, found.buffer().host()?))?;
    writeln!(out, "</PointData><CellData>")?;
    for found in of_cells.iter().filter(|found| found.count() > 0) {
        let values = Values::of(found)?;
        let rows: Vec<_> = (0..outlines.count())
            .flat_map(|polygon| values.bytes_at(outlines.face(polygon)))
            .copied()
            .collect();
        attribute(out, found, &rows)?;
    }
    writeln!(out, "</CellData></Piece></UnstructuredGrid></VTKFile>")
}

fn attribute(out: &mut impl Write, attribute: &Attribute, bytes: &[u8]) -> io::Result<()> {
    let kind = match attribute.value_type().scalar() {
        Scalar::F32 => "Float32",
        Scalar::F64 => "Float64",
        Scalar::I32 => "Int32",
        Scalar::U32 => "UInt32",
    };
    array(out, kind, attribute.name(), attribute.value_type().components(), bytes)
}

fn array(
    out: &mut impl Write,
    kind: &str,
    name: &str,
    components: usize,
    bytes: &[u8],
) -> io::Result<()> {
    let name = quick_xml::escape::escape(
        name.replace(|c: char| c.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&c), " "),
    );
    let width = if components > 1 { &format!(r#" NumberOfComponents="{components}""#) } else { "" };
    writeln!(out, r#"<DataArray type="{kind}" Name="{name}"{width} format="binary">"#)?;
    let mut encoder = base64::write::EncoderWriter::new(out, &BASE64_STANDARD);
    encoder.write_all(&(bytes.len() as u64).to_le_bytes())?;
    encoder.write_all(bytes)?;
    writeln!(encoder.finish()?, "\n</DataArray>")
}
