// Colours each pixel from what its samples see. Working from the faces' own arrays, it needs no
// per-corner copy of anything, and costs the same however many faces are hidden.
//
// `positions`, `corners`, `sides` and `normals` each give word `i` of that array.

const FLAT = 1u;
const WIREFRAME = 2u;
const BACK_COLOR = vec3f(0.72, 0.36, 0.34);

@group(0) @binding(1) var seen: texture_multisampled_2d<u32>;
@group(0) @binding(2) var picture: texture_storage_2d<rgba8unorm, write>;

// Where a pixel lies in a face. Entry `i` of the distances is for the side opposite corner `i`.
struct Location {
    weights: vec3f,
    // How the weights change from one pixel to the next.
    along_x: vec3f,
    along_y: vec3f,
    pixels_to_sides: vec3f,
    // The face's size on the screen: the diameter of its incircle.
    pixels_across: f32,
}

fn position_of(vertex: u32) -> vec3f {
    let at = 3u * vertex;
    return bitcast<vec3f>(vec3u(positions(at), positions(at + 1u), positions(at + 2u)));
}

struct Face {
    index: u32,
    vertices: vec3u,
    points: mat3x3f,
}

fn face_of(index: u32) -> Face {
    let vertices = vec3u(corners(3u * index), corners(3u * index + 1u), corners(3u * index + 2u));
    return Face(index, vertices, mat3x3f(position_of(vertices.x), position_of(vertices.y), position_of(vertices.z)));
}

fn id_at(pixel: vec2u, sample: i32) -> u32 {
    return dot(textureLoad(seen, pixel, sample), vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u));
}

// In homogeneous coordinates about the pixel, which hold even if a corner is behind the camera.
fn locate(points: mat3x3f, pixel: vec2f) -> Location {
    let centre = vec2f(2.0, -2.0) * (pixel / frame.size - 0.5);
    var around: mat3x3f;
    for (var i = 0u; i < 3u; i++) {
        let clip = to_clip(to_view(points[i]));
        around[i] = vec3f((clip.xy - centre * clip.w) * frame.size / 2.0, clip.w);
    }
    let lines = transpose(mat3x3f(
        cross(around[1], around[2]), cross(around[2], around[0]), cross(around[0], around[1])));
    let slopes = max(sqrt(lines[0] * lines[0] + lines[1] * lines[1]), vec3f(1e-20));
    let total = dot(lines[2], vec3f(1.0));
    let inside = max(select(lines[2], -lines[2], total < 0.0), vec3f(1e-20));
    let across = 2.0 * abs(total) / dot(slopes, vec3f(1.0));
    let weights = inside / dot(inside, vec3f(1.0));
    let divisor = select(total, 1e-20, abs(total) < 1e-20);
    let along_x = (lines[0] - weights * dot(lines[0], vec3f(1.0))) / divisor;
    let along_y = (lines[1] - weights * dot(lines[1], vec3f(1.0))) / divisor;
    return Location(weights, along_x, along_y, abs(lines[2]) / slopes, across);
}

// A vertex's normal is an average over a crease, so it gives way where it leans far from the face.
fn smooth_normal(face: u32, vertices: vec3u, weights: vec3f, flat: vec3f) -> vec3f {
    var sum = 1e-6 * flat;
    for (var i = 0u; i < 3u; i++) {
        let at = 3u * select(vertices[i], 3u * face + i, frame.normal_domain == CORNER);
        let bits = vec3u(normals(at), normals(at + 1u), normals(at + 2u));
        let is_usable = all((bits & vec3u(0x7fffffffu)) < vec3u(0x5f000000u));
        let given = bitcast<vec3f>(select(vec3u(0u), bits, is_usable));
        let normal = given / max(length(given), 1e-18);
        let doubt = select(0.7, 0.0, frame.normal_domain == CORNER);
        sum += weights[i] * mix(flat, normal, smoothstep(doubt, doubt + 0.15, dot(normal, flat)));
    }
    return normalize(sum);
}

fn line_coverage(pixels_away: f32, half_width_in_points: f32) -> f32 {
    return saturate(half_width_in_points * frame.pixels_per_point + 0.5 - pixels_away);
}

// The elements whose values a pixel blends: the same three times, where a face has but one.
fn elements_at(domain: u32, face: Face, location: Location) -> vec3u {
    if domain == EDGE {
        let opposite = largest(-location.pixels_to_sides);
        return vec3u(sides(3u * face.index + (opposite + 1u) % 3u) >> 1u);
    }
    if domain == FACE {
        return vec3u(face.index);
    }
    return select(face.vertices, 3u * face.index + vec3u(0u, 1u, 2u), domain == CORNER);
}

fn shade_face(face: Face, location: Location, pixel: vec2f, background: vec4f) -> vec4f {
    let points = face.points;
    let area = cross((points[1] - points[0]) * frame.inverse_distance, (points[2] - points[0]) * frame.inverse_distance);
    let flat = area / max(length(area), 1e-18);
    var normal = flat;
    if frame.style != FLAT {
        normal = smooth_normal(face.index, face.vertices, location.weights, flat);
    }
    let point = to_view(points * location.weights);
    let to_eye = select(-normalize(point), vec3f(0.0, 0.0, 1.0), has(ORTHOGRAPHIC));
    let is_back = dot(rotate_to_view(flat), to_eye) < 0.0;
    normal = rotate_to_view(select(normal, -normal, is_back));

    var light = light_on(normal, to_eye);
    if HAS_OCCLUSION {
        light *= openness(pixel, point.z);
    }
    // An attribute's colours must stay readable, so there the tint is only a hatching.
    let hatch = line_coverage(abs(fract((pixel.x + pixel.y) / (9.0 * frame.pixels_per_point)) - 0.5) * 6.0 * frame.pixels_per_point, 0.8);
    let tint = select(0.0, select(0.9 * hatch, 0.6, frame.value_domain == NOWHERE), is_back && has(TINTED_BACKS));
    var color = lit(mix(frame.plain, BACK_COLOR, tint), light);
    var line = frame.ink;
    if frame.value_domain != NOWHERE {
        let sample = blend(elements_at(frame.value_domain, face, location), location);
        line = color_of(sample);
        if frame.reading == AS_TEXTURE && sample.value.state == FINITE {
            line = textured(face.index, sample);
        }
        // Unlit, so that no shadow can make a NaN look like a value.
        color = select(line, lit(mix(line, BACK_COLOR, tint), light), sample.value.state == FINITE);
    }
    let away = pixels_to_outline(face.index, location);
    let size = location.pixels_across / frame.pixels_per_point;
    if frame.style == WIREFRAME {
        return mix(background, vec4f(line, 1.0), line_coverage(away, clamp(size / 16.0, 0.35, 0.7)));
    }
    if frame.value_domain == EDGE {
        // Where faces are too small to show between their edges, the nearest edge fills them.
        let gap = (1.0 - line_coverage(away, clamp(size / 7.0, 1.0, 2.2))) * smoothstep(3.0, 8.0, size);
        color = mix(color, lit(mix(frame.plain, BACK_COLOR, tint) * 0.42, light), gap);
    } else if has(EDGES) {
        color = mix(color, 0.2 * color, line_coverage(away, 0.5) * 0.85 * smoothstep(0.5, 6.0, size));
    }
    return vec4f(color, 1.0);
}

// Multiplied by its alpha.
fn shade(id: u32, pixel: vec2f) -> vec4f {
    var background = select(vec4f(mix(frame.sky, frame.ground, pixel.y / frame.size.y), 1.0), vec4f(0.0), has(TRANSPARENT));
    if HAS_SHADOW {
        background = mix(background, vec4f(0.0, 0.0, 0.0, 1.0), shadow_at(pixel));
    }
    if id == 0u {
        return background;
    }
    if id <= frame.face_count {
        let face = face_of(id - 1u);
        let location = locate(face.points, pixel);
        return with_marks(shade_face(face, location, pixel, background), face, location, pixel);
    }
    var color = frame.ink;
    if frame.value_domain == VERTEX {
        color = color_of(Sample(value_of(id - 1u - frame.face_count), vec2f(0.0), vec2f(0.0)));
    }
    return vec4f(select(color, MARK_COLOR, is_set(marks_of(id), MARKED)), 1.0);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(local_invocation_index) member: u32) {
    let pixel = vec2f(thread.xy) + 0.5;
    if HAS_ARROWS {
        if member < 49u {
            arrows[member] = arrow_in(floor(pixel / cell_side()) + vec2f(vec2u(member % 7u, member / 7u)) - 3.0);
        }
        workgroupBarrier();
    }
    if any(thread.xy >= textureDimensions(picture)) {
        return;
    }
    let ids = vec4u(id_at(thread.xy, 0), id_at(thread.xy, 1), id_at(thread.xy, 2), id_at(thread.xy, 3));
    // Samples that see the same thing are shaded once.
    var sum = vec4f(0.0);
    var waiting = vec4(true);
    while any(waiting) {
        let id = select(select(select(ids.w, ids.z, waiting.z), ids.y, waiting.y), ids.x, waiting.x);
        let same = ids == vec4u(id);
        sum += shade(id, pixel) * dot(vec4f(same), vec4f(0.25));
        waiting &= !same;
    }
    if HAS_ARROWS {
        sum = with_arrows(sum, pixel);
    }
    textureStore(picture, thread.xy, sum);
}
