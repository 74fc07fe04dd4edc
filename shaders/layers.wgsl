// Puts the pictures of several meshes together. `pack` keeps one picture's colour and depth for each
// pixel, and `blend` lays all that fall on a pixel over each other, the farthest first.

struct Layer {
    corner: vec2i,
    opacity: f32,
    // Depths are comparable once 0.5 is taken off and they are multiplied by this, unless it is zero.
    depth_factor: f32,
}

struct Layers {
    sky: vec4f,
    ground: vec4f,
    all: array<Layer>,
}

@group(0) @binding(0) var colors: texture_2d<f32>;
@group(0) @binding(1) var depths: texture_depth_multisampled_2d;
@group(0) @binding(2) var packed: texture_storage_2d<rg32uint, write>;

@compute @workgroup_size(8, 8)
fn pack(@builtin(global_invocation_id) thread: vec3u) {
    let at = thread.xy;
    if any(at >= textureDimensions(colors)) {
        return;
    }
    let nearest = max(max(textureLoad(depths, at, 0), textureLoad(depths, at, 1)), max(textureLoad(depths, at, 2), textureLoad(depths, at, 3)));
    textureStore(packed, at, vec4u(pack4x8unorm(textureLoad(colors, at, 0)), bitcast<u32>(nearest), 0u, 0u));
}

@group(0) @binding(0) var<storage, read> layers: Layers;
@group(0) @binding(1) var pixels: texture_2d_array<u32>;
@group(0) @binding(2) var picture: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn blend(@builtin(global_invocation_id) thread: vec3u) {
    let size = textureDimensions(picture);
    if any(thread.xy >= size) {
        return;
    }
    var sum = mix(layers.sky, layers.ground, (f32(thread.y) + 0.5) / f32(size.y));
    let count = i32(arrayLength(&layers.all));
    // Of layers at the same depth, the earlier one lies in front.
    var done_depth = -3e38;
    var done = count;
    loop {
        var next = -1;
        var next_depth = 3e38;
        var color = vec4f(0.0);
        for (var i = count - 1; i >= 0; i--) {
            let layer = layers.all[i];
            let at = vec2i(thread.xy) - layer.corner;
            if any(vec2u(at) >= textureDimensions(pixels)) {
                continue;
            }
            let pixel = textureLoad(pixels, at, i, 0);
            let raw = bitcast<f32>(pixel.y);
            let depth = select((raw - 0.5) * layer.depth_factor, raw, layer.depth_factor == 0.0);
            if pixel.x != 0u && (depth > done_depth || (depth == done_depth && i < done)) && depth < next_depth {
                next = i;
                next_depth = depth;
                color = unpack4x8unorm(pixel.x) * layer.opacity;
            }
        }
        if next < 0 {
            break;
        }
        sum = color + sum * (1.0 - color.a);
        done = next;
        done_depth = next_depth;
    }
    textureStore(picture, thread.xy, sum);
}
