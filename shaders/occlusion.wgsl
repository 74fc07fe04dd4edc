// How open the surroundings of each pixel are, judged by the depths near it, with its own z. Each
// pixel of a 4 × 4 tile looks at other places, and the shading takes the mean of a tile.

@group(0) @binding(1) var depths: texture_depth_multisampled_2d;
@group(0) @binding(2) var occlusion: texture_storage_2d<rg32float, write>;

const TAPS = 14u;
const FAR = 1e9;

fn point_at(pixel: vec2i) -> vec3f {
    let depth = textureLoad(depths, clamp(pixel, vec2i(0), vec2i(frame.size) - 1), 0);
    let distance = select(frame.depth_scale / max(depth, 1e-20), 1.0 - (depth - 0.5) / frame.depth_scale, has(ORTHOGRAPHIC));
    return unproject(vec2f(pixel) + 0.5, select(FAR, distance, depth > 0.0));
}

// Of the two neighbours, the one that more likely lies on the same surface.
fn tangent(pixel: vec2i, step: vec2i, point: vec3f) -> vec3f {
    let ahead = point_at(pixel + step) - point;
    let behind = point - point_at(pixel - step);
    return normalize(select(ahead, behind, abs(behind.z) < abs(ahead.z)));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = vec2i(thread.xy);
    if any(thread.xy >= textureDimensions(occlusion)) {
        return;
    }
    let point = point_at(pixel);
    var hidden = 0.0;
    if point.z > -FAR {
        let across = cross(tangent(pixel, vec2i(0, 1), point), tangent(pixel, vec2i(1, 0), point));
        let normal = across / max(length(across), 1e-12);
        let pixels_per_unit = 0.5 * frame.focal_y * frame.size.y / select(-point.z, 1.0, has(ORTHOGRAPHIC));
        let radius = min(frame.occlusion_radius, 0.25 * min(frame.size.x, frame.size.y) / pixels_per_unit);
        let member = f32((thread.x % 4u * 4u + thread.y % 4u) * 7u % 16u);
        for (var tap = 0u; tap < TAPS; tap++) {
            let number = 16.0 * f32(tap) + member;
            // A sunflower's spiral, denser towards the middle.
            let away = 1.5 + radius * pixels_per_unit * number / f32(16u * TAPS);
            let offset = point_at(pixel + vec2i(round(away * vec2f(cos(2.399963 * number), sin(2.399963 * number))))) - point;
            let rise = dot(normal, offset) / max(length(offset), 1e-12);
            hidden += saturate((rise - 0.1) / 0.9) * (1.0 - smoothstep(radius, 2.5 * radius, length(offset)));
        }
    }
    let open = saturate(1.0 - 1.7 * hidden / f32(TAPS));
    textureStore(occlusion, pixel, vec4f(0.06 + 0.94 * open * open, point.z, 0.0, 0.0));
}
