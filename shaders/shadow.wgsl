// The share of the sky that the mesh hides from each texel of the ground. Along each direction, a bit
// stands for a band of the sky that gives a 32nd of its light, as in Therrien, Levesque and Gilet,
// "Screen space indirect lighting with visibility bitmask" (2023).

@group(0) @binding(0) var heights: texture_2d<f32>;
@group(0) @binding(1) var shadow: texture_storage_2d<rgba8unorm, write>;

const DIRECTIONS = 16u;
const STEPS = 56u;
const REACH = 0.6;

// The sky is brightest overhead, which keeps the shadow near the mesh.
fn band(away: f32, height: f32) -> f32 {
    let squared_cosine = height * height / max(height * height + away * away, 1e-12);
    return 32.0 * (1.0 - squared_cosine * squared_cosine);
}

fn below(band: f32) -> u32 {
    return select((1u << u32(band)) - 1u, 0xffffffffu, band >= 32.0);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let place = (vec2f(thread.xy) + 0.5) / vec2f(textureDimensions(shadow));
    let turn = f32(2u * ((thread.x ^ thread.y) & 1u) + (thread.y & 1u)) / 4.0;
    var hidden = 0u;
    for (var direction = 0u; direction < DIRECTIONS; direction++) {
        let angle = 6.2831853 * (f32(direction) + turn) / f32(DIRECTIONS);
        let rounding = fract(0.618034 * f32(direction) + turn);
        var bands = 0u;
        for (var step = 0u; step < STEPS; step++) {
            let ends = vec2f(f32(step), f32(step + 1u)) / f32(STEPS);
            let away = REACH * ends * (0.2 + 0.8 * ends);
            let at = place + mix(away.x, away.y, rounding) * vec2f(cos(angle), sin(angle));
            let texel = textureLoad(heights, vec2u(clamp(at, vec2f(0.0), vec2f(0.999)) * vec2f(textureDimensions(heights))), 0);
            let covered = below(band(away.y, max(1.0 - texel.y, 0.0)) + rounding) & ~below(band(away.x, max(texel.x, 1e-4)) + rounding);
            bands |= select(0u, covered, texel.z > 0.0);
        }
        hidden += countOneBits(bands);
    }
    textureStore(shadow, thread.xy, vec4f(f32(hidden) / f32(32u * DIRECTIONS)));
}
