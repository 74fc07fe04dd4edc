//! Kernels to start from: one for each kind of pass, each of which runs as it stands.

/// A kernel to start from.
pub struct Template {
    /// Its query, or what else it shows.
    pub title: &'static str,
    /// Its text.
    pub source: String,
    /// Whether it is just a pass over one domain or query.
    pub is_one_pass: bool,
}

/// Title, description, domain, the pass's header, and statements that work out `value`.
#[rustfmt::skip]
const PASSES: [[&str; 5]; 16] = [
    ["V", "The height of each vertex.", "Vertex", "FOR_EACH(V, v)",
        "float value = position[v].y;"],
    ["E", "The height of each edge's lower-numbered vertex.", "Edge", "FOR_EACH(E, e)",
        "float value = position[context.query<EV>(e)[0]].y;"],
    ["F", "The height of each face's first vertex.", "Face", "FOR_EACH(F, f)",
        "float value = position[context.query<FV>(f)[0]].y;"],
    ["C", "The height of each corner.", "Corner", "FOR_EACH(C, c)",
        "Face f = context.get_handle<Face>(c.id / 3);\nfloat value = position[context.query<FV>(f)[c.id % 3]].y;"],
    ["VV", "How far each vertex is from the mean of its neighbours.", "Vertex", "FOR_EACH(VV, v, ring)",
        "float3 pull = {0, 0, 0};\nfor (Vertex u : ring) pull += position[u] - position[v];\nfloat value = length(pull) / max(ring.size(), 1);"],
    ["VE", "The longest edge at each vertex.", "Vertex", "FOR_EACH(VE, v, edges)",
        "float value = 0;\nfor (Edge e : edges) {\n    auto ends = context.query<EV>(e);\n    value = max(value, distance(position[ends[0]], position[ends[1]]));\n}"],
    ["VF", "A third of the area of the faces around each vertex.", "Vertex", "FOR_EACH(VF, v, faces)",
        "float value = 0;\nfor (Face f : faces) {\n    auto at = context.query<FV>(f);\n    float3 a = position[at[0]];\n    value += length(cross(position[at[1]] - a, position[at[2]] - a)) / 6;\n}"],
    ["EV", "The length of each edge.", "Edge", "FOR_EACH(EV, e, ends)",
        "float value = distance(position[ends[0]], position[ends[1]]);"],
    ["EF", "The number of faces on each edge.", "Edge", "FOR_EACH(EF, e, faces)",
        "float value = faces.size();"],
    ["EVDiamond", "The length that each edge would have if it were flipped.", "Edge", "FOR_EACH(EVDiamond, e, v)",
        "bool has_two_faces = v[1].is_valid() && v[3].is_valid();\nfloat value = has_two_faces ? distance(position[v[1]], position[v[3]]) : 0;"],
    ["FV", "The perimeter of each face.", "Face", "FOR_EACH(FV, f, v)",
        "float value = 0;\nfor (int i = 0; i < 3; ++i) value += distance(position[v[i]], position[v[(i + 1) % 3]]);"],
    ["FE", "How many of each face's edges are on the boundary.", "Face", "FOR_EACH(FE, f, edges)",
        "float value = 0;\nfor (Edge e : edges) value += context.query<EF>(e).size() == 1;"],
    ["FF", "How far each face's number is from those of its neighbours.", "Face", "FOR_EACH(FF, f, others)",
        "float value = 0;\nfor (Face other : others) value = max(value, abs(int(other.id - f.id)));"],
    ["VV, oriented", "The length of the way around each vertex.", "Vertex", "FOR_EACH_ORIENTED(VV, v, ring)",
        "float value = 0;\nfor (int i = 0; i < ring.size(); ++i) {\n    value += distance(position[ring[i]], position[ring[(i + 1) % ring.size()]]);\n}"],
    ["VE, oriented", "Whether the edges around each vertex start at a boundary.", "Vertex", "FOR_EACH_ORIENTED(VE, v, edges)",
        "float value = edges.size() > 0 && context.query<EF>(edges[0]).size() == 1;"],
    ["VF, oriented", "How often the faces' numbers fall on the way around each vertex.", "Vertex", "FOR_EACH_ORIENTED(VF, v, faces)",
        "float value = 0;\nfor (int i = 1; i < faces.size(); ++i) value += faces[i] < faces[i - 1];"],
];

const FILES: [(&str, &str); 7] = [
    ("Macro property", include_str!("../../cuda/templates/macro.cu")),
    ("Scan", include_str!("../../cuda/templates/scan.cu")),
    ("Loop", include_str!("../../cuda/templates/loop.cu")),
    ("Linear solve", include_str!("../../cuda/templates/solve.cu")),
    ("Nearest point of another mesh", include_str!("../../cuda/templates/surface.cu")),
    ("Block for each patch", include_str!("../../cuda/templates/patch.cu")),
    ("Wave, to play", include_str!("../../cuda/templates/wave.cu")),
];

impl Template {
    /// Every template.
    pub fn all() -> impl Iterator<Item = Self> {
        let around_pass = |[title, description, domain, header, body]: [&'static str; 5]| {
            let seed = domain[..1].to_lowercase();
            let body = body.replace('\n', "\n    ");
            let input =
                if body.contains("position") { "In<Vertex, float3> position;\n" } else { "" };
            let source = format!(
                "// {description}\n{input}Out<{domain}, float> result;\n\
                 Param<float> scale = 1.0f;  // [0, 10] Multiplies it.\n\n\
                 {header} {{\n    {body}\n    result[{seed}] = scale * value;\n}}\n"
            );
            Self { title, source, is_one_pass: true }
        };
        let files =
            FILES.map(|(title, source)| Self { title, source: source.into(), is_one_pass: false });
        PASSES.into_iter().map(around_pass).chain(files)
    }
}
