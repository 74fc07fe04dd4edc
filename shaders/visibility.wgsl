// Finds what each sample sees: one more than the index of a face, or of a vertex counted on
// from the faces. The number is cut into bytes, as 32-bit targets need not be multisampled.

const POINT_RADIUS = 1.9;

@group(0) @binding(0) var<uniform> frame: Frame;

fn as_bytes(id: u32) -> vec4u {
    return (vec4u(id) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
}

@vertex
fn face_vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return to_clip(to_view(position));
}

@fragment
fn face_fragment(@builtin(primitive_index) face: u32) -> @location(0) vec4u {
    return as_bytes(frame.first_face + face + 1u);
}

// The faces that `cull.wgsl` has listed.
@group(0) @binding(1) var<storage, read> kept_faces: array<u32>;

@fragment
fn kept_fragment(@builtin(primitive_index) place: u32) -> @location(0) vec4u {
    return as_bytes(kept_faces[place] + 1u);
}

// Discarding is slow, so clipped faces have a pipeline of their own.
struct Clipped {
    @builtin(position) clip: vec4f,
    @location(0) beyond: f32,
}

@vertex
fn clipped_vertex(@location(0) position: vec3f) -> Clipped {
    let view = to_view(position);
    return Clipped(to_clip(view), dot(frame.clip, vec4f(view, 1.0)));
}

@fragment
fn clipped_fragment(@location(0) beyond: f32, @builtin(primitive_index) face: u32) -> @location(0) vec4u {
    if beyond > 0.0 {
        discard;
    }
    return as_bytes(frame.first_face + face + 1u);
}

// A triangle that stands for a face.
struct Previewed {
    @builtin(position) clip: vec4f,
    @location(0) beyond: f32,
    @location(1) @interpolate(flat) face: u32,
}

@vertex
fn preview_vertex(@location(0) position: vec3f, @location(1) face: u32) -> Previewed {
    let view = to_view(position);
    return Previewed(to_clip(view), dot(frame.clip, vec4f(view, 1.0)), face);
}

@fragment
fn preview_fragment(triangle: Previewed) -> @location(0) vec4u {
    if triangle.beyond > 0.0 {
        discard;
    }
    return as_bytes(triangle.face + 1u);
}

struct Sprite {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) vertex: u32,
}

@vertex
fn point_vertex(
    @location(0) position: vec3f,
    @location(1) vertex: u32,
    @builtin(vertex_index) corner: u32,
) -> Sprite {
    let offset = vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0;
    let view = to_view(position);
    let radius = select(POINT_RADIUS, 0.0, dot(frame.clip, vec4f(view, 1.0)) > 0.0);
    let clip = to_clip(view);
    let shift = offset * radius * frame.pixels_per_point * 2.0 / frame.size * clip.w;
    return Sprite(clip + vec4f(shift, 0.0, 0.0), offset, vertex);
}

@fragment
fn point_fragment(sprite: Sprite) -> @location(0) vec4u {
    if length(sprite.offset) > 1.0 {
        discard;
    }
    return as_bytes(frame.face_count + sprite.vertex + 1u);
}
