// Arrows for a vector attribute. The screen is cut into cells, and each shows at most one element
// that is visible in it, so arrows stay apart and readable however fine the mesh is.
//
// `vectors` has them as floats, in units of the length that fills an arrow. An arrow starts within its
// own cell, and is so short that a pixel need look only three cells away.

// Start and end, in pixels, for the cells around that of the workgroup.
var<workgroup> arrows: array<vec4f, 49>;

// A multiple of the workgroup's side.
fn cell_side() -> f32 {
    return 8.0 * max(round(frame.arrow_spacing * frame.pixels_per_point / 8.0), 1.0);
}

struct Anchor {
    element: u32,
    position: vec3f,
}

fn anchor_at(id: u32, pixel: vec2f) -> Anchor {
    if id > frame.face_count {
        let vertex = id - 1u - frame.face_count;
        return Anchor(vertex, position_of(vertex));
    }
    let face = face_of(id - 1u);
    let location = locate(face.points, pixel);
    let nearest = largest(location.weights);
    let element = elements_at(frame.arrow_domain, face, location)[nearest];
    let centre = face.points * vec3f(1.0 / 3.0);
    if frame.arrow_domain == EDGE {
        let opposite = largest(-location.pixels_to_sides);
        return Anchor(element, (face.points[(opposite + 1u) % 3u] + face.points[(opposite + 2u) % 3u]) / 2.0);
    }
    let inwards = select(select(0.0, 0.35, frame.arrow_domain == CORNER), 1.0, frame.arrow_domain == FACE);
    return Anchor(element, mix(face.points[nearest], centre, inwards));
}

fn arrow_in(cell: vec2f) -> vec4f {
    let side = cell_side();
    // The middle first, then towards the corners, as an element may be at the mesh's outline.
    for (var turn = 0u; turn < 5u; turn++) {
        let towards = select(vec2f(vec2u(turn & 1u, (turn >> 1u) & 1u)) - 0.5, vec2f(0.0), turn == 0u);
        let pixel = (cell + 0.5 + 0.9 * towards) * side;
        if any(pixel < vec2f(0.0)) || any(pixel >= frame.size) {
            continue;
        }
        let id = id_at(vec2u(pixel), 0);
        if id == 0u || (id > frame.face_count && frame.arrow_domain != VERTEX) {
            continue;
        }
        let anchor = anchor_at(id, pixel);
        let start = pixel_of(anchor.position);
        let at = 3u * anchor.element;
        let bits = vec3u(vectors(at), vectors(at + 1u), vectors(at + 2u));
        if any(floor(start / side) != cell) || any((bits & vec3u(0x7fffffffu)) >= vec3u(0x7f800000u)) {
            continue;
        }
        let given = bitcast<vec3f>(bits);
        let vector = given / max(max(abs(given.x), abs(given.y)), max(abs(given.z), 1.0));
        let along = rotate_to_view(vector / max(length(vector), 1.0));
        let ray = select(to_view(anchor.position), vec3f(0.0, 0.0, -1.0), has(ORTHOGRAPHIC));
        let across = along.xy - ray.xy * along.z / ray.z;
        let shaft = vec2f(1.0, -1.0) * across / max(length(across), 1.0) * frame.arrow_length * side;
        let tail = start - select(0.5, 0.0, has(ARROW_HEADS)) * shaft;
        return vec4f(tail, tail + shaft);
    }
    return vec4f(-1e6);
}

fn pixels_to_segment(pixel: vec2f, start: vec2f, end: vec2f) -> f32 {
    let along = end - start;
    return distance(pixel, start + along * saturate(dot(pixel - start, along) / max(dot(along, along), 1e-6)));
}

fn with_arrows(color: vec4f, pixel: vec2f) -> vec4f {
    var away = 1e6;
    for (var i = 0u; i < 49u; i++) {
        let tip = arrows[i].zw;
        let shaft = tip - arrows[i].xy;
        if tip.x < -1e5 {
            continue;
        }
        let head = select(0.0, 6.0 * frame.pixels_per_point, has(ARROW_HEADS));
        let back = shaft * min(0.4, head / max(length(shaft), 1e-3));
        let wing = 0.45 * vec2f(-back.y, back.x);
        away = min(away, pixels_to_segment(pixel, arrows[i].xy, tip));
        away = min(away, min(pixels_to_segment(pixel, tip - back + wing, tip), pixels_to_segment(pixel, tip - back - wing, tip)));
    }
    // No one colour stands out against every colour map, but black on white does.
    let is_over_colors = frame.value_domain != NOWHERE && frame.reading != AS_ARROW;
    let rim = select(vec3f(0.08, 0.06, 0.02), vec3f(1.0), is_over_colors);
    let core = select(vec3f(1.0, 0.74, 0.2), vec3f(0.05), is_over_colors);
    let outlined = mix(color, vec4f(rim, 1.0), 0.7 * line_coverage(away, select(1.7, 1.4, is_over_colors)));
    return mix(outlined, vec4f(core, 1.0), line_coverage(away, 0.8));
}
