// Finds what each sample sees: one more than the index of a face, or of a point in a cloud. The
// number is cut into bytes, as 32-bit targets need not support multisampling.

const POINT_RADIUS = 2.5;

fn as_bytes(id: u32) -> vec4u {
    return (vec4u(id) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
}

@vertex
fn face_vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return to_clip(to_view(position));
}

@fragment
fn face_fragment(@builtin(primitive_index) face: u32) -> @location(0) vec4u {
    return as_bytes(face + 1u);
}

struct Sprite {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) vertex: u32,
}

@vertex
fn point_vertex(
    @location(0) position: vec3f,
    @builtin(vertex_index) corner: u32,
    @builtin(instance_index) vertex: u32,
) -> Sprite {
    let offset = vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0;
    let clip = to_clip(to_view(position));
    let shift = offset * POINT_RADIUS * frame.pixels_per_point * 2.0 / frame.size * clip.w;
    return Sprite(clip + vec4f(shift, 0.0, 0.0), offset, vertex);
}

@fragment
fn point_fragment(sprite: Sprite) -> @location(0) vec4u {
    if length(sprite.offset) > 1.0 {
        discard;
    }
    return as_bytes(sprite.vertex + 1u);
}
