// What every shader knows of the frame. `render/uniforms.rs` fills it, and each pass binds it as `frame`.

struct Frame {
    // The camera's axes. View space is scaled so that the point looked at lies at z = -1.
    right: vec3f,
    focal_x: f32,
    up: vec3f,
    focal_y: f32,
    back: vec3f,
    // In perspective the near plane; else what brings depth within 0 to 1.
    depth_scale: f32,
    centre: vec3f,
    inverse_distance: f32,

    size: vec2f,
    pixels_per_point: f32,
    style: u32,

    sky: vec3f,
    flags: u32,
    ground: vec3f,
    normal_domain: u32,
    plain: vec3f,
    // An id beyond this, less one more, is a vertex that is drawn as a point.
    face_count: u32,
    ink: vec3f,
    value_domain: u32,
    // In view space. What lies on its positive side is cut away.
    clip: vec4f,
    // Of the slice that is being drawn, within which the adapter counts faces from zero.
    first_face: u32,
    finish: u32,
    // In view space.
    occlusion_radius: f32,
    arrow_domain: u32,
    // In points, and in units of that.
    arrow_spacing: f32,
    @size(12) arrow_length: f32,
    // From view space to the ground's square, 0 to 1 along x and y, and to the height above it.
    to_ground: mat3x4f,

    scalar: u32,
    components: u32,
    reading: u32,
    component: u32,
    // Values are divided by 2^exponent, and `low` is the sum of its two parts.
    low: vec2f,
    inverse_span: f32,
    exponent: i32,

    // The steps into which isolines cut the range; zero for none.
    isolines: f32,
    // For each unit of uv.
    @size(12) checks: f32,

    // 256 colours, four to an entry.
    palette: array<vec4u, 64>,
}

const VERTEX = 0u;
const EDGE = 1u;
const FACE = 2u;
const CORNER = 3u;
const NOWHERE = 4u;

const EDGES = 1u;
const TINTED_BACKS = 2u;
const ORTHOGRAPHIC = 4u;
const TRANSPARENT = 8u;
const MARKS = 16u;
const LOGARITHMIC = 32u;
const CYCLIC = 64u;
const ARROW_HEADS = 128u;

fn has(flag: u32) -> bool {
    return (frame.flags & flag) != 0u;
}

fn rotate_to_view(direction: vec3f) -> vec3f {
    return vec3f(dot(frame.right, direction), dot(frame.up, direction), dot(frame.back, direction));
}

fn to_view(position: vec3f) -> vec3f {
    return rotate_to_view((position - frame.centre) * frame.inverse_distance) - vec3f(0.0, 0.0, 1.0);
}

// In perspective, depth is near / distance, which spreads a float's precision evenly and needs no far plane.
fn to_clip(view: vec3f) -> vec4f {
    let across = view.xy * vec2f(frame.focal_x, frame.focal_y);
    if has(ORTHOGRAPHIC) {
        return vec4f(across, 0.5 + (view.z + 1.0) * frame.depth_scale, 1.0);
    }
    return vec4f(across, frame.depth_scale, -view.z);
}

fn pixel_of(position: vec3f) -> vec2f {
    let clip = to_clip(to_view(position));
    return (vec2f(0.5, -0.5) * clip.xy / clip.w + 0.5) * frame.size;
}

// The point of view space that is seen at `pixel`, and lies so far in front of the camera.
fn unproject(pixel: vec2f, distance: f32) -> vec3f {
    let across = vec2f(2.0, -2.0) * (pixel / frame.size - 0.5) / vec2f(frame.focal_x, frame.focal_y);
    return vec3f(across * select(distance, 1.0, has(ORTHOGRAPHIC)), -distance);
}
