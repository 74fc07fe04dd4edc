// From an attribute's bits to a colour. `values(i)` gives word `i` of its array.
//
// WGSL may assume that no float is NaN or infinite, so those are told by their bits.

const F32 = 0u;
const F64 = 1u;
const I32 = 2u;

const AS_COLOR = 0u;
const AS_DIRECTION = 1u;
const AS_COMPONENT = 2u;
const AS_MAGNITUDE = 3u;
const AS_LABEL = 4u;
const AS_CHECKER = 5u;
const AS_ARROW = 6u;
const AS_TEXTURE = 7u;

// The logarithm that stands for that of zero and below.
const NO_LOGARITHM = -2000.0;

const FINITE = 0u;
const INFINITE = 1u;
const NAN = 2u;

// A number divided by 2^frame.exponent, as the sum of two floats, so that large integers and
// doubles that lie close together are still told apart.
struct Number {
    parts: vec2f,
    // To base 2, and not divided.
    logarithm: f32,
    state: u32,
}

// A colour, a vector, or in `x` a place along the colour map. Each can be interpolated.
struct Value {
    data: vec3f,
    state: u32,
}

fn state_of(is_special: bool, mantissa: u32) -> u32 {
    return select(FINITE, select(NAN, INFINITE, mantissa == 0u), is_special);
}

// A mantissa of 24 bits and 29 more. What lies far outside the range is brought nearer.
fn scaled(high: u32, low: u32, exponent: i32, sign_bit: u32, state: u32) -> Number {
    let scale = ldexp(1.0, clamp(exponent - frame.exponent, -70, 40) - 23);
    let parts = vec2f(f32(high), ldexp(f32(low), -29));
    let logarithm = log2(max(parts.x + parts.y, 1e-20)) + f32(exponent - 23);
    let is_positive = sign_bit == 0u && (high | low) != 0u;
    return Number(parts * select(scale, -scale, sign_bit != 0u), select(NO_LOGARITHM, logarithm, is_positive), state);
}

fn number_at(index: u32) -> Number {
    if frame.scalar == F64 {
        let low = values(2u * index);
        let high = values(2u * index + 1u);
        let exponent = (high >> 20u) & 0x7ffu;
        let mantissa = (u32(exponent != 0u) << 23u) | ((high & 0xfffffu) << 3u) | (low >> 29u);
        let state = state_of(exponent == 0x7ffu, (high & 0xfffffu) | low);
        return scaled(mantissa, low & 0x1fffffffu, i32(max(exponent, 1u)) - 1023, high >> 31u, state);
    }
    let bits = values(index);
    if frame.scalar == F32 {
        let exponent = (bits >> 23u) & 0xffu;
        let mantissa = (u32(exponent != 0u) << 23u) | (bits & 0x7fffffu);
        let state = state_of(exponent == 0xffu, bits & 0x7fffffu);
        return scaled(mantissa, 0u, i32(max(exponent, 1u)) - 127, bits >> 31u, state);
    }
    let is_negative = frame.scalar == I32 && bits >> 31u != 0u;
    let size = select(bits, 0u - bits, is_negative);
    return scaled(size >> 8u, (size & 0xffu) << 21u, 31, u32(is_negative), FINITE);
}

fn place_in_range(number: Number) -> Value {
    let above = number.parts - frame.low;
    var place = (above.x + above.y) * frame.inverse_span;
    if has(LOGARITHMIC) {
        place = max((number.logarithm - frame.low.x) * frame.inverse_span, -1.0);
    }
    return Value(vec3f(place, 0.0, 0.0), number.state);
}

fn value_of(element: u32) -> Value {
    let first = element * frame.components;
    if frame.reading == AS_LABEL {
        let label = values(first + frame.component);
        let is_negative = frame.scalar == I32 && label >> 31u != 0u;
        let entry = select(label % LABEL_COLORS, LABEL_COLORS - 1u - ~label % LABEL_COLORS, is_negative);
        return Value(vec3f((f32(entry) + 0.5) / f32(LABEL_COLORS), 0.0, 0.0), FINITE);
    }
    var number: Number;
    var vector = vec4f(0.0);
    var state = FINITE;
    for (var i = 0u; i < select(frame.components, 1u, frame.reading == AS_COMPONENT); i++) {
        number = number_at(first + frame.component + i);
        vector[i] = number.parts.x + number.parts.y;
        state = max(state, number.state);
    }
    if frame.reading == AS_COMPONENT {
        return place_in_range(number);
    }
    if frame.reading == AS_MAGNITUDE {
        let size = length(vector);
        let logarithm = select(NO_LOGARITHM, log2(max(size, 1e-30)) + f32(frame.exponent), size > 0.0);
        return place_in_range(Number(vec2f(size, 0.0), logarithm, state));
    }
    if frame.reading == AS_DIRECTION {
        return Value(0.5 + 0.5 * vector.xyz / max(length(vector.xyz), 1e-12), state);
    }
    return Value(vector.xyz, state);
}

fn largest(weights: vec3f) -> u32 {
    return select(select(2u, 1u, weights.y >= weights.z), 0u, weights.x >= max(weights.y, weights.z));
}

// A pixel's value, and how its first two numbers change towards the next pixels.
struct Sample {
    value: Value,
    along_x: vec2f,
    along_y: vec2f,
}

// Integers are not interpolated, and a NaN holds the part of the face that is nearest to it.
fn blend(elements: vec3u, location: Location) -> Sample {
    let nearest = largest(location.weights);
    var first: Value;
    var sum = vec4f(0.0);
    var slopes = vec4f(0.0);
    for (var step = 0u; step < 3u; step++) {
        let i = (nearest + step) % 3u;
        let value = value_of(elements[i]);
        if step == 0u {
            first = value;
            if value.state != FINITE || frame.scalar >= I32 || all(elements == elements.yzx) {
                break;
            }
        }
        var offset = value.data - first.data;
        // On a cyclic map, by the shorter way round.
        offset.x -= select(0.0, round(offset.x), has(CYCLIC));
        if value.state == FINITE {
            sum += location.weights[i] * vec4f(offset, 1.0);
            slopes += vec4f(location.along_x[i] * offset.xy, location.along_y[i] * offset.xy);
        }
    }
    return Sample(Value(first.data + sum.xyz / max(sum.w, 1e-6), first.state), slopes.xy, slopes.zw);
}

// The dark checks change colour along u and v, which shows flips and seams.
fn checker(sample: Sample) -> vec3f {
    let uv = sample.value.data.xy;
    let blur = max(frame.checks * (abs(sample.along_x) + abs(sample.along_y)), vec2f(1e-4));
    let wave = clamp((abs(fract(frame.checks * uv / 2.0 - 0.25) - 0.5) - 0.25) * 4.0 / blur, vec2f(-1.0), vec2f(1.0));
    let dark = vec3f(0.1, 0.25, 0.6) + vec3f(0.65 * fract(uv.x), 0.4 * fract(uv.y), 0.0);
    return mix(dark, vec3f(0.96), 0.5 + 0.5 * wave.x * wave.y);
}

fn color_of(sample: Sample) -> vec3f {
    let value = sample.value;
    if value.state != FINITE {
        return select(NAN_COLOR, INFINITY_COLOR, value.state == INFINITE);
    }
    if frame.reading <= AS_DIRECTION {
        return saturate(value.data);
    }
    if frame.reading == AS_CHECKER {
        return checker(sample);
    }
    if frame.reading == AS_ARROW {
        return 0.62 * frame.plain;
    }
    let place = select(saturate(value.data.x), fract(value.data.x), has(CYCLIC));
    let entry = min(u32(place * 256.0), 255u);
    let color = unpack4x8unorm(frame.palette[entry / 4u][entry % 4u]).rgb;
    let steps = value.data.x * frame.isolines;
    let slope = length(vec2f(sample.along_x.x, sample.along_y.x)) * frame.isolines;
    let is_in_range = has(CYCLIC) || abs(value.data.x - 0.5) * frame.isolines < 0.5 * frame.isolines + 0.25;
    // Lines that would be closer than a few pixels fade away.
    let ink = line_coverage(abs(steps - round(steps)) / max(slope, 1e-12), 0.6) * (1.0 - smoothstep(0.15, 0.4, slope));
    let line = select(0.25 * color, 0.45 + 0.55 * color, dot(color, vec3f(0.3, 0.6, 0.1)) < 0.2);
    return mix(color, line, select(0.0, ink, slope > 0.0 && is_in_range));
}
