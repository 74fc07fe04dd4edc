// The mesh as it is seen from straight above: the top and the bottom of what stands over each texel of
// the ground. The target keeps the greatest of each channel.

@group(0) @binding(0) var<uniform> frame: Frame;

struct Raised {
    @builtin(position) clip: vec4f,
    @location(0) height: f32,
    @location(1) beyond: f32,
}

// It is drawn twice, leaning a little in two ways, or an upright sheet would cover nothing.
@vertex
fn raise(@location(0) position: vec3f, @builtin(instance_index) turn: u32) -> Raised {
    let view = vec4f(to_view(position), 1.0);
    let place = view * frame.to_ground;
    let lean = 0.07 * place.z * select(vec2f(1.0, 0.4), vec2f(-0.4, 1.0), turn == 1u);
    return Raised(vec4f(vec2f(2.0, -2.0) * (place.xy + lean - 0.5), 0.5, 1.0), place.z, dot(frame.clip, view));
}

@fragment
fn keep(@location(0) height: f32, @location(1) beyond: f32) -> @location(0) vec4f {
    if beyond > 0.0 {
        discard;
    }
    return vec4f(height, 1.0 - height, 1.0, 0.0);
}
