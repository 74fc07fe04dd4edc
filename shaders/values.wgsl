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

const FINITE = 0u;
const INFINITE = 1u;
const NAN = 2u;

// A number divided by 2^frame.exponent, as the sum of two floats, so that large integers and
// doubles that lie close together are still told apart.
struct Number {
    parts: vec2f,
    state: u32,
}

// A colour, or in `x` a place along the colour map. Either can be interpolated.
struct Value {
    data: vec3f,
    state: u32,
}

fn state_of(is_special: bool, mantissa: u32) -> u32 {
    return select(FINITE, select(NAN, INFINITE, mantissa == 0u), is_special);
}

// A mantissa of 24 bits and 29 more. What lies far outside the range is brought nearer.
fn scaled(high: u32, low: u32, exponent: i32, sign_bit: u32) -> vec2f {
    let scale = ldexp(1.0, clamp(exponent - frame.exponent, -70, 40) - 23);
    return vec2f(f32(high), ldexp(f32(low), -29)) * select(scale, -scale, sign_bit != 0u);
}

fn number_at(index: u32) -> Number {
    if frame.scalar == F64 {
        let low = values(2u * index);
        let high = values(2u * index + 1u);
        let exponent = (high >> 20u) & 0x7ffu;
        let mantissa = (u32(exponent != 0u) << 23u) | ((high & 0xfffffu) << 3u) | (low >> 29u);
        let parts = scaled(mantissa, low & 0x1fffffffu, i32(max(exponent, 1u)) - 1023, high >> 31u);
        return Number(parts, state_of(exponent == 0x7ffu, (high & 0xfffffu) | low));
    }
    let bits = values(index);
    if frame.scalar == F32 {
        let exponent = (bits >> 23u) & 0xffu;
        let mantissa = (u32(exponent != 0u) << 23u) | (bits & 0x7fffffu);
        let parts = scaled(mantissa, 0u, i32(max(exponent, 1u)) - 127, bits >> 31u);
        return Number(parts, state_of(exponent == 0xffu, bits & 0x7fffffu));
    }
    let is_negative = frame.scalar == I32 && bits >> 31u != 0u;
    let size = select(bits, 0u - bits, is_negative);
    return Number(scaled(size >> 8u, (size & 0xffu) << 21u, 31, u32(is_negative)), FINITE);
}

fn place_in_range(parts: vec2f) -> vec3f {
    let above = parts - frame.low;
    return vec3f((above.x + above.y) * frame.inverse_span, 0.0, 0.0);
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
        return Value(place_in_range(number.parts), state);
    }
    if frame.reading == AS_MAGNITUDE {
        return Value(place_in_range(vec2f(length(vector), 0.0)), state);
    }
    if frame.reading == AS_DIRECTION {
        return Value(0.5 + 0.5 * vector.xyz / max(length(vector.xyz), 1e-12), state);
    }
    return Value(vector.xyz, state);
}

fn largest(weights: vec3f) -> u32 {
    return select(select(2u, 1u, weights.y >= weights.z), 0u, weights.x >= max(weights.y, weights.z));
}

// Integers are not interpolated, and a NaN holds the part of the face that is nearest to it.
fn blend(elements: vec3u, weights: vec3f) -> Value {
    let nearest = largest(weights);
    var sum = vec4f(0.0);
    for (var step = 0u; step < 3u; step++) {
        let i = (nearest + step) % 3u;
        let value = value_of(elements[i]);
        if step == 0u && (value.state != FINITE || frame.scalar >= I32 || all(elements == elements.yzx)) {
            return value;
        }
        sum += select(vec4f(0.0), weights[i] * vec4f(value.data, 1.0), value.state == FINITE);
    }
    return Value(sum.xyz / sum.w, FINITE);
}

fn color_of(value: Value) -> vec3f {
    if value.state != FINITE {
        return select(NAN_COLOR, INFINITY_COLOR, value.state == INFINITE);
    }
    if frame.reading <= AS_DIRECTION {
        return saturate(value.data);
    }
    let entry = min(u32(saturate(value.data.x) * 256.0), 255u);
    return unpack4x8unorm(frame.palette[entry / 4u][entry % 4u]).rgb;
}
