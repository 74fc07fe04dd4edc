// A material's texture, repeating, from the array that `render/texels.rs` makes.

// `size` is that of the level, which begins at `start`.
fn texel(start: u32, size: vec2u, at: vec2i) -> vec3f {
    let wrapped = vec2u(at + vec2i(size)) % size;
    return unpack4x8unorm(texels(start + wrapped.y * size.x + wrapped.x)).rgb;
}

fn textured(face: u32, sample: Sample) -> vec3f {
    let material = materials(face) + 1u;
    let record = 1u + 3u * select(0u, material, material < texels(0u));
    var start = texels(record);
    var size = vec2u(texels(record + 1u), texels(record + 2u));
    // The first level in which a pixel spans less than two texels.
    while any(size > vec2u(1u)) && max(length(sample.along_x * vec2f(size)), length(sample.along_y * vec2f(size))) > 2.0 {
        start += size.x * size.y;
        size = max(size / 2u, vec2u(1u));
    }
    let place = fract(sample.value.data.xy * vec2f(1.0, -1.0)) * vec2f(size) - 0.5;
    let corner = vec2i(floor(place));
    let share = place - floor(place);
    let upper = mix(texel(start, size, corner), texel(start, size, corner + vec2i(1, 0)), share.x);
    let lower = mix(texel(start, size, corner + vec2i(0, 1)), texel(start, size, corner + vec2i(1, 1)), share.x);
    return mix(upper, lower, share.y);
}
