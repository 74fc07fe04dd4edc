// What every shader knows of the frame. `render/uniforms.rs` fills it.

struct Frame {
    // The camera's axes. View space is scaled so that the point looked at lies at z = -1.
    right: vec3f,
    focal_x: f32,
    up: vec3f,
    focal_y: f32,
    back: vec3f,
    near: f32,
    centre: vec3f,
    inverse_distance: f32,

    size: vec2f,
    pixels_per_point: f32,
    style: u32,

    sky: vec3f,
    draws_edges: u32,
    ground: vec3f,
    normal_domain: u32,
    plain: vec3f,
    unused: u32,
    ink: vec3f,
    value_domain: u32,

    scalar: u32,
    components: u32,
    reading: u32,
    component: u32,
    // Values are divided by 2^exponent, and `low` is the sum of its two parts.
    low: vec2f,
    inverse_span: f32,
    exponent: i32,

    // 256 colours, four to an entry.
    palette: array<vec4u, 64>,
}

const VERTEX = 0u;
const EDGE = 1u;
const FACE = 2u;
const CORNER = 3u;
const NOWHERE = 4u;

@group(0) @binding(0) var<uniform> frame: Frame;

fn rotate_to_view(direction: vec3f) -> vec3f {
    return vec3f(dot(frame.right, direction), dot(frame.up, direction), dot(frame.back, direction));
}

fn to_view(position: vec3f) -> vec3f {
    return rotate_to_view((position - frame.centre) * frame.inverse_distance) - vec3f(0.0, 0.0, 1.0);
}

// Depth is near / distance, which spreads a float's precision evenly and needs no far plane.
fn to_clip(view: vec3f) -> vec4f {
    return vec4f(view.x * frame.focal_x, view.y * frame.focal_y, frame.near, -view.z);
}
