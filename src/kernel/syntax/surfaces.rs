//! `Surface` declarations, the attributes that are read from them, and what each pass asks of them.

use super::lexer::Token;
use super::parameter::{Parameter, ParameterKind, THIS_MESH};
use super::parser::Parser;
use super::uses::mentions;
use super::{Declarations, Fault};
use crate::mesh::Domain;

/// What must be built for a pass to use one `Surface`.
#[derive(Clone, Copy, Debug)]
pub struct SurfaceUse {
    pub index: usize,
    pub needs_faces: bool,
    pub needs_moments: bool,
    pub needs_vertices: bool,
}

impl Parser<'_> {
    /// Whether the `Surface` just taken starts a declaration. A file may have its own type or
    /// variable of that name.
    pub fn is_surface_ours(&self) -> bool {
        let defines = |three: &[Token]| {
            three[1].text == "Surface"
                && (matches!(three[0].text, "struct" | "class" | "enum" | "union" | "using")
                    || three[2].text == ";" && three[0].text != ":")
        };
        let starts_statement =
            self.next < 2 || matches!(self.tokens[self.next - 2].text, ";" | "}");
        let is_list = matches!(&self.tokens[self.next..], [name, end, ..] if name.is_word() && [",", ";"].contains(&end.text));
        starts_statement
            && is_list
            && !self.file.is_macro(self.previous())
            && !self.tokens.windows(3).any(defines)
    }

    pub fn surfaces(&mut self, found: &mut Declarations) -> Result<(), Fault> {
        let mut names = vec![self.word()?];
        while self.accept(",") {
            names.push(self.word()?);
        }
        self.expect(";")?;
        for name in names {
            let help = self.trailing_comment();
            found.parameters.push(Parameter::new(name, ParameterKind::Mesh, Some(THIS_MESH), help));
            found.surfaces.push(name.into());
        }
        Ok(())
    }
}

/// An attribute whose name starts with that of a surface and a dot belongs to that surface.
pub fn assign_attributes(source: &str, file: &mut Declarations) -> Result<(), Fault> {
    for declared in &mut file.attributes {
        let parameter = file.parameters.iter_mut().find(|found| found.name == declared.variable);
        let Some(parameter) = parameter else { continue };
        let owner = parameter.default.as_ref().and_then(|name| name.split_once('.'));
        declared.surface = file.surfaces.iter().position(|name| Some(&**name) == owner.unzip().0);
        let Some(surface) = declared.surface.map(|index| &file.surfaces[index]) else { continue };
        if !declared.access.is_input() || declared.domain == Domain::Edge {
            let line = 1 + source[..declared.span.start].matches('\n').count();
            let cause = "so it must be an In or an OptionalIn of vertices, faces or corners";
            return Err((line, format!("`{}` belongs to `{surface}`, {cause}", declared.variable)));
        }
        parameter.kind = ParameterKind::InputOf(surface.clone());
    }
    Ok(())
}

pub fn uses_of_pass(tokens: &[Token], file: &Declarations, pass: usize) -> Vec<SurfaceUse> {
    let says = |word: &str| !mentions(tokens, file, pass, word).is_empty();
    let calls = |word: &str| {
        let mut places = mentions(tokens, file, pass, word).into_iter();
        places.any(|at| tokens.get(at + 1).is_some_and(|next| next.text != "["))
    };
    let on_faces = ["closest_point", "cast_ray", "occluded", "winding_number", "for_each_face_in"];
    let of = |index| SurfaceUse {
        index,
        needs_faces: on_faces.into_iter().any(calls),
        needs_moments: calls("winding_number"),
        needs_vertices: calls("for_each_vertex_within"),
    };
    (0..file.surfaces.len()).filter(|&index| says(&file.surfaces[index])).map(of).collect()
}
