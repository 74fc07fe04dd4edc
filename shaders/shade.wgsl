// Colours each pixel from what its samples see. Working from the faces' own arrays, it needs no
// per-corner copy of anything, and costs the same however many faces are hidden.
//
// `positions`, `corners`, `sides` and `normals` each give word `i` of that array.

const FLAT = 1u;
const WIREFRAME = 2u;

@group(0) @binding(1) var seen: texture_multisampled_2d<u32>;
@group(0) @binding(2) var picture: texture_storage_2d<rgba8unorm, write>;

// Where a pixel lies in a face. Entry `i` of the distances is for the side opposite corner `i`.
struct Location {
    weights: vec3f,
    pixels_to_sides: vec3f,
    // The face's size on the screen: the diameter of its incircle.
    pixels_across: f32,
}

fn position_of(vertex: u32) -> vec3f {
    let at = 3u * vertex;
    return bitcast<vec3f>(vec3u(positions(at), positions(at + 1u), positions(at + 2u)));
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
    return Location(inside / dot(inside, vec3f(1.0)), abs(lines[2]) / slopes, across);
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

// A soft studio light that moves with the camera. It never brightens a colour past itself by more
// than the highlight, so that the colour bar can be read against the surface.
fn light_on(normal: vec3f, to_eye: vec3f) -> vec2f {
    let key = normalize(vec3f(-0.42, 0.62, 0.66));
    let wrapped = saturate((dot(normal, key) + 0.25) / 1.25);
    let fill = saturate(dot(normal, normalize(vec3f(0.75, -0.15, 0.5))));
    let light = 0.11 + 0.05 * normal.y + 0.2 * saturate(dot(normal, to_eye)) + 0.68 * wrapped * wrapped + 0.12 * fill;
    let highlight = 0.06 * pow(saturate(dot(normal, normalize(key + to_eye))), 48.0);
    return vec2f(light, highlight);
}

// Squaring is close enough to sRGB's curve for light, and leaves a colour in full light as it is.
fn lit(color: vec3f, light: vec2f) -> vec3f {
    return sqrt(color * color * light.x + light.y);
}

fn line_coverage(pixels_away: f32, half_width_in_points: f32) -> f32 {
    return saturate(half_width_in_points * frame.pixels_per_point + 0.5 - pixels_away);
}

// The elements whose values a pixel blends: the same three times, where a face has but one.
fn elements_at(face: u32, vertices: vec3u, location: Location) -> vec3u {
    if frame.value_domain == EDGE {
        let opposite = largest(-location.pixels_to_sides);
        return vec3u(sides(3u * face + (opposite + 1u) % 3u) >> 1u);
    }
    if frame.value_domain == FACE {
        return vec3u(face);
    }
    return select(vertices, 3u * face + vec3u(0u, 1u, 2u), frame.value_domain == CORNER);
}

fn shade_face(face: u32, pixel: vec2f, background: vec3f) -> vec3f {
    let vertices = vec3u(corners(3u * face), corners(3u * face + 1u), corners(3u * face + 2u));
    let points = mat3x3f(position_of(vertices.x), position_of(vertices.y), position_of(vertices.z));
    let location = locate(points, pixel);
    let area = cross((points[1] - points[0]) * frame.inverse_distance, (points[2] - points[0]) * frame.inverse_distance);
    let flat = area / max(length(area), 1e-18);
    var normal = flat;
    if frame.style != FLAT {
        normal = smooth_normal(face, vertices, location.weights, flat);
    }
    let to_eye = -normalize(to_view(points * location.weights));
    normal = rotate_to_view(select(normal, -normal, dot(rotate_to_view(flat), to_eye) < 0.0));

    let light = light_on(normal, to_eye);
    var color = lit(frame.plain, light);
    var line = frame.ink;
    if frame.value_domain != NOWHERE {
        let value = blend(elements_at(face, vertices, location), location.weights);
        line = color_of(value);
        // Unlit, so that no shadow can make a NaN look like a value.
        color = select(line, lit(line, light), value.state == FINITE);
    }
    let away = location.pixels_to_sides[largest(-location.pixels_to_sides)];
    let size = location.pixels_across / frame.pixels_per_point;
    if frame.style == WIREFRAME {
        return mix(background, line, line_coverage(away, clamp(size / 16.0, 0.35, 0.7)));
    }
    if frame.value_domain == EDGE {
        // Where faces are too small to show between their edges, the nearest edge fills them.
        let gap = (1.0 - line_coverage(away, clamp(size / 7.0, 1.0, 2.2))) * smoothstep(3.0, 8.0, size);
        return mix(color, lit(frame.plain * 0.42, light), gap);
    }
    if frame.draws_edges != 0u {
        color = mix(color, 0.2 * color, line_coverage(away, 0.5) * 0.85 * smoothstep(0.5, 6.0, size));
    }
    return color;
}

fn shade(id: u32, pixel: vec2f) -> vec3f {
    let background = mix(frame.sky, frame.ground, pixel.y / frame.size.y);
    if id == 0u {
        return background;
    }
    if !IS_CLOUD {
        return shade_face(id - 1u, pixel, background);
    }
    if frame.value_domain == VERTEX {
        return color_of(value_of(id - 1u));
    }
    return frame.ink;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= textureDimensions(picture)) {
        return;
    }
    var ids: vec4u;
    for (var i = 0; i < 4; i++) {
        ids[i] = dot(textureLoad(seen, thread.xy, i), vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u));
    }
    // Samples that see the same thing are shaded once.
    var sum = vec3f(0.0);
    var waiting = vec4(true);
    while any(waiting) {
        let id = select(select(select(ids.w, ids.z, waiting.z), ids.y, waiting.y), ids.x, waiting.x);
        let same = ids == vec4u(id);
        sum += shade(id, vec2f(thread.xy) + 0.5) * dot(vec4f(same), vec4f(0.25));
        waiting &= !same;
    }
    textureStore(picture, thread.xy, vec4f(sum, 1.0));
}
