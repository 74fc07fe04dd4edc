//! A scene's meshes. Each array is an entry of raw little-endian values, stored once however many
//! attributes share it.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use zip::{ZipArchive, ZipWriter};

use super::damaged;
use crate::compute::{Buffer, Progress, Scalar, ValueType};
use crate::mesh::{
    Attribute, AttributeId, Domain, Image, MacroProperty, MacroType, Material, Materials, Mesh,
    Role, Topology,
};
use crate::{Error, Result};

/// Bytes that cross from the GPU at once. No copy stays on the host.
const PIECE: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredMesh {
    origin: [f64; 3],
    faces: String,
    /// Where each patch's faces start.
    patches: String,
    /// Positions first.
    attributes: Vec<StoredAttribute>,
    macros: Vec<StoredMacro>,
    #[serde(default)]
    names: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    materials: BTreeMap<i32, Material>,
    /// The extension and the entry of each.
    #[serde(default)]
    images: Vec<(String, String)>,
    /// What version 1 had in place of those two: the entry of each material's image.
    #[serde(default, skip_serializing)]
    textures: Vec<(i32, String)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredAttribute {
    id: AttributeId,
    #[serde(rename = "type")]
    value_type: String,
    /// Version 1 had none, and went by the name.
    role: Option<Role>,
    array: String,
}

#[derive(Serialize, Deserialize)]
struct StoredMacro {
    name: String,
    #[serde(rename = "type")]
    macro_type: String,
    shape: Vec<usize>,
    array: String,
}

#[derive(Default)]
pub(super) struct ArrayWriter(Vec<Buffer>);

impl ArrayWriter {
    pub fn add(&mut self, buffer: &Buffer) -> String {
        let place =
            self.0.iter().position(|known| known.id() == buffer.id()).unwrap_or_else(|| {
                self.0.push(buffer.clone());
                self.0.len() - 1
            });
        format!("arrays/{place}")
    }

    pub fn attribute(&mut self, found: &Attribute) -> StoredAttribute {
        StoredAttribute {
            id: found.id().clone(),
            value_type: found.value_type().to_string(),
            role: Some(found.role()),
            array: self.add(found.buffer()),
        }
    }

    pub fn store(&mut self, mesh: &Mesh) -> Result<StoredMesh> {
        let patches = mesh.beside(|job| mesh.topology().prefix(job, Domain::Face))?;
        let attributes = mesh.attributes().iter().map(|found| self.attribute(found)).collect();
        let property = |found: &MacroProperty| StoredMacro {
            name: found.name().into(),
            macro_type: found.macro_type().to_string(),
            shape: found.shape().into(),
            array: self.add(found.buffer()),
        };
        let Materials { names, by_label, images } = mesh.materials();
        Ok(StoredMesh {
            macros: mesh.macros().iter().map(property).collect(),
            origin: mesh.origin().to_array(),
            faces: self.add(mesh.topology().corners()),
            patches: self.add(&patches),
            attributes,
            names: names.clone(),
            materials: by_label.clone(),
            images: images
                .iter()
                .map(|image| (image.extension.clone(), self.add(&image.file)))
                .collect(),
            textures: Vec::new(),
        })
    }

    pub fn write(
        &self,
        archive: &mut ZipWriter<impl Write + Seek>,
        progress: &Progress,
    ) -> io::Result<()> {
        for (place, buffer) in self.0.iter().enumerate() {
            archive.start_file(
                format!("arrays/{place}"),
                crate::io::archive_entry(buffer.byte_len()),
            )?;
            for start in (0..buffer.byte_len()).step_by(PIECE) {
                progress.report("writing", place, self.0.len())?;
                let piece = buffer.read::<u8>(start..buffer.byte_len().min(start + PIECE));
                archive.write_all(&piece?)?;
            }
        }
        Ok(())
    }
}

pub(super) struct ArrayReader<'a> {
    archive: ZipArchive<BufReader<File>>,
    /// Nothing is compressed, so all entries together cannot be longer than the file.
    bytes_left: usize,
    known: HashMap<String, Buffer>,
    progress: &'a Progress,
}

impl<'a> ArrayReader<'a> {
    pub fn open(path: &Path, progress: &'a Progress) -> Result<Self> {
        let length = crate::io::require_regular_file(path)?;
        crate::compute::require_memory(length, "reading it")?;
        let file = File::open(path).map_err(|cause| Error::file(path, cause))?;
        let archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        Ok(Self { archive, bytes_left: length, known: HashMap::new(), progress })
    }

    pub fn entry(&mut self, name: &str) -> Result<Buffer> {
        if let Some(buffer) = self.known.get(name) {
            return Ok(buffer.clone());
        }
        self.progress.report("reading", self.known.len(), self.archive.len())?;
        let failed = |cause: &dyn std::fmt::Display| damaged(format!("{name}: {cause}"));
        let mut entry = self.archive.by_name(name).map_err(|cause| failed(&cause))?;
        let length = entry.size() as usize;
        self.bytes_left = self
            .bytes_left
            .checked_sub(length)
            .ok_or_else(|| failed(&"it is longer than the file"))?;
        let buffer = Buffer::read_from(&mut entry, length).map_err(|cause| failed(&cause))?;
        // The checksum is tested on reading past the end.
        entry.read(&mut [0]).map_err(|cause| failed(&cause))?;
        Ok(self.known.entry(name.into()).or_insert(buffer).clone())
    }

    pub fn attribute(&mut self, stored: &StoredAttribute) -> Result<Attribute> {
        let StoredAttribute { id, value_type, role, array } = stored;
        let types = Scalar::ALL.into_iter().flat_map(ValueType::all_of);
        let (value_type, values) = (named(types, value_type)?, self.entry(array)?);
        let found = Attribute::from_buffer(id.domain, &id.name, value_type, values);
        Ok(role.iter().fold(found, |found, &role| found.with_role(role)))
    }

    pub fn mesh(&mut self, stored: &StoredMesh) -> Result<Mesh> {
        let attributes = stored.attributes.iter().map(|found| self.attribute(found));
        let attributes = attributes.collect::<Result<Vec<_>>>()?;
        let positions = attributes
            .first()
            .filter(|found| found.is_position())
            .ok_or_else(|| damaged("it has no positions"))?;
        let faces = self.entry(&stored.faces)?;
        let topology = Topology::new(positions.count(), faces)?
            .with_checked_face_patches(self.entry(&stored.patches)?)?;
        let mut mesh = Mesh::new(Vec::new(), Vec::new())?
            .with_origin(stored.origin.into())
            .with_elements(positions.clone(), topology);
        for attribute in attributes {
            mesh.insert(attribute)?;
        }
        for StoredMacro { name, macro_type, shape, array } in &stored.macros {
            mesh.insert_macro(MacroProperty::checked(
                name,
                named(MacroType::ALL, macro_type)?,
                shape,
                self.entry(array)?,
            )?);
        }
        Ok(mesh.with_materials(self.materials(stored)?))
    }

    fn materials(&mut self, stored: &StoredMesh) -> Result<Materials> {
        let (mut materials, mut files) = (stored.materials.clone(), stored.images.clone());
        for (label, entry) in &stored.textures {
            materials.insert(*label, Material::textured(files.len()));
            files.push((String::new(), entry.clone()));
        }
        let image = |(extension, entry): &(String, String)| {
            Image::new(self.entry(entry)?, extension)
                .ok_or_else(|| damaged(format!("{entry} is no image")))
        };
        Ok(Materials {
            names: stored.names.clone(),
            by_label: materials,
            images: files.iter().map(image).collect::<Result<_>>()?,
        })
    }
}

fn named<T: ToString>(all: impl IntoIterator<Item = T>, name: &str) -> Result<T> {
    all.into_iter()
        .find(|found| found.to_string() == name)
        .ok_or_else(|| damaged(format!("there is no type {name}")))
}
