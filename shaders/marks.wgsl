// What is singled out on the surface. `marks` has 16 bits for each face and then for each vertex,
// as `render/marks.rs` sets them.

const MARKED_SIDES = 0u;
const MARKED_CORNERS = 3u;
const MARKED = 6u;
const IN_RIBBON = 7u;
const BORDER_SIDES = 8u;
const DIAGONALS = 11u;
const PINS = 14u;
const PIN_COLOR = vec4f(0.1, 0.42, 1.0, 1.0);

fn marks_of(id: u32) -> u32 {
    return select(0u, marks((id - 1u) / 2u) >> (16u * ((id - 1u) % 2u)), has(MARKS));
}

fn is_set(bits: u32, bit: u32) -> bool {
    return ((bits >> bit) & 1u) != 0u;
}

// How much of the pixel the face's sides cover, of those whose bits start at `first`.
fn side_coverage(bits: u32, first: u32, location: Location, half_width: f32) -> f32 {
    var coverage = 0.0;
    for (var side = 0u; side < 3u; side++) {
        let own = line_coverage(location.pixels_to_sides[(side + 2u) % 3u], half_width);
        coverage = max(coverage, select(0.0, own, is_set(bits, first + side)));
    }
    return coverage;
}

// A polygon's diagonals do not count, unless they have values to show.
fn pixels_to_outline(face: u32, location: Location) -> f32 {
    let bits = select(marks_of(face + 1u), 0u, frame.value_domain == EDGE);
    let is_hidden = vec3(is_set(bits, DIAGONALS + 1u), is_set(bits, DIAGONALS + 2u), is_set(bits, DIAGONALS));
    let away = select(location.pixels_to_sides, vec3f(1e9), is_hidden);
    return min(away.x, min(away.y, away.z));
}

fn with_marks(plain: vec4f, face: Face, location: Location, pixel: vec2f) -> vec4f {
    if !has(MARKS) {
        return plain;
    }
    let bits = marks_of(face.index + 1u);
    var color = mix(plain, vec4f(1.0), select(0.0, 0.55, is_set(bits, IN_RIBBON)));
    let pins = (bits >> PINS) & 3u;
    color = mix(color, PIN_COLOR, select(0.0, 0.2 + 0.15 * f32(pins), pins > 0u));
    color = mix(color, vec4f(0.04, 0.04, 0.06, 1.0), side_coverage(bits, BORDER_SIDES, location, 1.1));
    var marked = max(select(0.0, 0.7, is_set(bits, MARKED)), side_coverage(bits, MARKED_SIDES, location, 2.2));
    for (var i = 0u; i < 3u; i++) {
        let dot = line_coverage(distance(pixel, pixel_of(face.points[i])), clamp(location.pixels_across / frame.pixels_per_point / 3.0, 1.8, 4.0));
        marked = max(marked, select(0.0, dot, is_set(bits, MARKED_CORNERS + i)));
    }
    return mix(color, vec4f(MARK_COLOR, 1.0), marked);
}
