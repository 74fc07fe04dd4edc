//! What users call each built-in operator, the group that it stands in, and finding it by words.

use super::Operator;

/// Operators for one kind of work.
pub struct Group {
    pub title: &'static str,
    /// Each operator's name, its title, and what else it is called, as in MeshLab and Blender.
    rows: &'static [[&'static str; 3]],
}

#[rustfmt::skip]
pub const GROUPS: &[Group] = &[
    Group { title: "Measure", rows: &[
        ["edge_length", "Edge length", ""],
        ["face_area", "Face area", ""],
        ["face_quality", "Face quality", "triangle shape, aspect ratio, slivers"],
        ["corner_angle", "Corner angle", ""],
        ["dihedral_angle", "Dihedral angle", "edge angle, creases, sharpness"],
        ["curvature", "Curvature", "discrete curvatures, mean, Gaussian"],
        ["principal_curvature", "Principal curvature", "curvature principal directions"],
        ["geodesic", "Geodesic distance", "shortest path"],
        ["thickness", "Wall thickness", "shape diameter function"],
        ["ambient_occlusion", "Ambient occlusion", "AO, dirty vertex colors"],
        ["valence", "Valence", "degree, vertex neighbors"],
        ["boundary", "Boundary", "border, open edges"],
        ["components", "Components", "connected pieces, mesh islands, loose parts"],
        ["cotan_weight", "Cotangent weights", "Laplacian, Laplace-Beltrami"],
    ] },
    Group { title: "Normals", rows: &[
        ["vertex_normal", "Vertex normals", "re-compute vertex normals, shade smooth"],
        ["face_normal", "Face normals", "re-compute face normals, shade flat"],
        ["corner_normal", "Corner normals", "auto smooth, smooth by angle, split normals"],
        ["refit_normals", "Refit normals", ""],
    ] },
    Group { title: "Attributes", rows: &[
        ["expr", "Formula", "expression, per vertex quality function, math, calculator"],
        ["attach", "Attach values", "import NPY, CSV"],
        ["convert", "Change domain", "convert attribute, transfer quality between vertex and face"],
        ["difference", "Difference", "subtract"],
        ["scan", "Running total", "prefix sum, cumulative, accumulate field"],
        ["histogram", "Histogram", "statistics"],
        ["harmonic", "Fill in values", "interpolate, scalar harmonic field"],
        ["vertex_color", "Vertex colours", "color by height"],
        ["bake", "Bake colours", "colorize by vertex quality, color ramp"],
        ["paint", "Paint", "vertex paint, weight paint, Z-painting"],
        ["set_value", "Set one value", ""],
        ["freeze", "Freeze", "keep stale values"],
        ["rename", "Rename attribute", ""],
        ["remove", "Remove attribute", "delete attribute"],
    ] },
    Group { title: "Select", rows: &[
        ["select", "Select by value", "conditional selection, select by quality, threshold"],
        ["select_health", "Select defects", "select non manifold, select border, select all by trait"],
        ["select_elements", "Select by number", "index"],
        ["select_view", "Select by camera", ""],
        ["selection", "Change selection", "invert, grow, shrink, dilate, erode, select more, less, linked"],
    ] },
    Group { title: "Move and cut", rows: &[
        ["transform", "Transform", "move, translate, rotate, scale, proportional editing"],
        ["smooth", "Smooth", "Laplacian smooth, Taubin smooth, denoise, fairing, relax"],
        ["deform", "Bend", "ARAP, as rigid as possible, Laplacian deform"],
        ["pin", "Pin", "anchor, hook"],
        ["delete", "Delete", "delete selected faces and vertices"],
        ["crop", "Crop", "keep the selection"],
    ] },
    Group { title: "Repair", rows: &[
        ["clean", "Clean", "remove duplicate faces, zero area faces, unreferenced vertices, isolated pieces, delete loose, degenerate dissolve"],
        ["weld", "Weld", "merge close vertices, merge by distance, remove doubles"],
        ["orient", "Orient faces", "re-orient all faces coherently, recalculate normals outside, flip normals, winding"],
        ["fill_holes", "Fill holes", "close holes, cap, watertight"],
        ["split_nonmanifold", "Make manifold", "repair non manifold edges and vertices by splitting"],
        ["self_intersections", "Self-intersections", "select self intersecting faces"],
        ["wrap", "Wrap in a solid", "alpha wrap, voxel remesh, uniform mesh resampling, watertight, offset"],
    ] },
    Group { title: "Remesh", rows: &[
        ["decimate", "Simplify", "simplification, quadric edge collapse decimation, reduce, LOD"],
        ["remesh", "Remesh", "isotropic explicit remeshing, retopology"],
        ["subdivide", "Subdivide", "subdivision surfaces, Loop, midpoint, refine"],
        ["delaunay", "Delaunay flips", "beautify faces, planar flipping optimization"],
        ["split_edges", "Split edges", "refine user-defined"],
        ["collapse_edges", "Collapse edges", ""],
        ["flip_edges", "Flip edges", "rotate edges"],
        ["split_edge", "Split one edge", ""],
        ["collapse_edge", "Collapse one edge", "merge at center"],
        ["flip_edge", "Flip one edge", "rotate edge"],
    ] },
    Group { title: "UV and textures", rows: &[
        ["parameterize", "Unwrap", "parametrization, flatten, LSCM, conformal, ARAP, smart UV project"],
        ["distortion", "UV distortion", "texture distortion, stretch"],
    ] },
    Group { title: "Several meshes", rows: &[
        ["distance", "Distance to a mesh", "Hausdorff distance, distance from reference mesh, deviation, compare, geometry proximity"],
        ["align", "Align", "ICP, registration"],
        ["winding_number", "Winding number", "inside, outside"],
        ["transfer", "Transfer values", "vertex attribute transfer, data transfer"],
        ["merge", "Merge meshes", "join, append, flatten visible layers"],
        ["extract", "Extract selection", "separate, move selected faces to another layer"],
    ] },
    Group { title: "Numbering", rows: &[
        ["partition", "Partition", "reorder, sort elements, cache locality"],
        ["patches", "Patches", "ribbons"],
        ["dedup", "Merge duplicates", "deduplicate, remove duplicate vertices"],
        ["unweld", "Unweld", "triangle soup, edge split"],
    ] },
];

impl Group {
    pub fn operators(&self) -> impl Iterator<Item = &'static Operator> {
        self.rows
            .iter()
            .filter_map(|row| Operator::all().iter().find(|found| found.name() == row[0]))
    }
}

impl Operator {
    fn row(&self) -> Option<(&'static Group, &'static [&'static str; 3])> {
        let mut rows =
            GROUPS.iter().flat_map(|group| group.rows.iter().map(move |row| (group, row)));
        rows.find(|(_, row)| self.is_built_in && row[0] == self.name())
    }

    /// That of a built-in one in plain words, and else its name.
    pub fn title(&self) -> &str {
        self.row().map_or(self.name(), |(_, row)| row[1])
    }

    /// What else it is called, with commas between.
    pub(crate) fn synonyms(&self) -> &'static str {
        self.row().map_or("", |(_, row)| row[2])
    }

    pub(crate) fn wording(&self) -> Wording<'_> {
        let group = self.row().map_or("", |(group, _)| group.title);
        Wording {
            names: [self.name(), self.title()],
            related: [self.synonyms(), group],
            description: self.description(),
        }
    }

    /// The few built-in ones that may have been meant.
    pub(super) fn nearest(word: &str) -> Vec<&'static str> {
        let likeness = |found: &&Self| {
            strsim::normalized_damerau_levenshtein(&word.to_lowercase(), found.name())
        };
        let mut alike = Vec::from_iter(Self::all().iter().filter(|found| likeness(found) >= 0.6));
        alike.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        let mut meant = search(word, Self::all(), |found| found.wording());
        meant.retain(|found| {
            !word.is_empty() && !alike.iter().any(|other| other.name() == found.name())
        });
        alike.into_iter().chain(meant).map(Self::name).take(4).collect()
    }
}

/// The words by which something can be found, the most telling first.
#[derive(Default)]
pub(crate) struct Wording<'a> {
    pub names: [&'a str; 2],
    pub related: [&'a str; 2],
    pub description: &'a str,
}

const BY_DESCRIPTION: usize = 5;

fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace("colour", "color");
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

impl Wording<'_> {
    /// Lower is better. Each wanted word must start one of its own, or be its plural.
    fn rank(&self, wanted: &[String]) -> Option<usize> {
        let names = self.names.map(words);
        if names.iter().any(|name| name == wanted) {
            return Some(0);
        }
        let fields = [
            names.concat(),
            words(self.related[1]),
            words(self.related[0]),
            words(self.description),
        ];
        let rank_of = |word: &String| {
            let fits = |own: &String| own.starts_with(word) || word.strip_suffix('s') == Some(own);
            let field = fields.iter().position(|field| field.iter().any(fits))?;
            Some(2 + field)
        };
        let worst = wanted.iter().map(rank_of).try_fold(2, |worst, rank| Some(worst.max(rank?)))?;
        let leads = names.iter().any(|name| name.join(" ").starts_with(&wanted.join(" ")));
        Some(if leads { 1 } else { worst })
    }
}

/// Those that fit, the best first. A description counts only if nothing else does.
pub(crate) fn search<T>(
    query: &str,
    items: impl IntoIterator<Item = T>,
    wording: impl Fn(&T) -> Wording,
) -> Vec<T> {
    let wanted = words(query);
    if wanted.is_empty() {
        return items.into_iter().collect();
    }
    let mut found = Vec::from_iter(
        items.into_iter().filter_map(|item| Some((wording(&item).rank(&wanted)?, item))),
    );
    found.sort_by_key(|found| found.0);
    let has_better = found.first().is_some_and(|best| best.0 < BY_DESCRIPTION);
    found
        .into_iter()
        .filter(|found| !has_better || found.0 < BY_DESCRIPTION)
        .map(|found| found.1)
        .collect()
}
