// A material's texture, from the array that `render/texels.rs` makes.

const RECORD_WORDS = 15u;
const CLAMP = 1u;
const MIRROR = 2u;

fn texel_pair(at: u32) -> vec2u {
    return vec2u(texels(at), texels(at + 1u));
}

// `size` is that of the level, which begins at `start`. `at` is at most one texel outside it.
fn texel(start: u32, size: vec2u, wrap: vec2u, at: vec2i) -> vec3f {
    let repeated = vec2u(at + vec2i(size)) % size;
    let clamped = vec2u(clamp(at, vec2i(0), vec2i(size) - 1));
    let inside = select(clamped, repeated, wrap == vec2u(0u));
    return unpack4x8unorm(texels(start + inside.y * size.x + inside.x)).rgb;
}

fn linear_from_srgb(color: vec3f) -> vec3f {
    return select(pow((max(color, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(max(color, vec3f(1e-9)), vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}

fn textured(face: u32, sample: Sample) -> vec3f {
    let number = materials(face) - texels(1u) + 1u;
    let record = 2u + RECORD_WORDS * select(0u, number, number < texels(0u));
    var start = texels(record);
    var size = texel_pair(record + 1u);
    let wrap = texel_pair(record + 3u);
    let tint = bitcast<vec3f>(vec3u(texel_pair(record + 6u), texels(record + 8u)));
    let turn = mat2x2f(bitcast<vec2f>(texel_pair(record + 9u)), bitcast<vec2f>(texel_pair(record + 11u)));
    // The first level in which a pixel spans less than two texels.
    while any(size > vec2u(1u)) && max(length(turn * sample.along_x * vec2f(size)), length(turn * sample.along_y * vec2f(size))) > 2.0 {
        start += size.x * size.y;
        size = max(size / 2u, vec2u(1u));
    }
    let uv = turn * sample.value.data.xy + bitcast<vec2f>(texel_pair(record + 13u));
    let free = vec2f(uv.x, 1.0 - uv.y);
    let mirrored = 1.0 - abs(2.0 * fract(free / 2.0) - 1.0);
    let inside = select(select(fract(free), saturate(free), wrap == vec2u(CLAMP)), mirrored, wrap == vec2u(MIRROR));
    let place = inside * vec2f(size) - 0.5;
    let corner = vec2i(floor(place));
    let share = select(place - floor(place), step(vec2f(0.5), place - floor(place)), texels(record + 5u) == 1u);
    let upper = mix(texel(start, size, wrap, corner), texel(start, size, wrap, corner + vec2i(1, 0)), share.x);
    let lower = mix(texel(start, size, wrap, corner + vec2i(0, 1)), texel(start, size, wrap, corner + vec2i(1, 1)), share.x);
    return saturate(srgb_from_linear(linear_from_srgb(mix(upper, lower, share.y)) * linear_from_srgb(tint)));
}
