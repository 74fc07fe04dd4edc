// Finds what is seen at a pixel or, failing that, nearest to it within a radius.

struct Pick {
    pixel: vec2i,
    radius: i32,
    id: u32,
    depth: f32,
    // The square of the distance to where it was found.
    miss: i32,
}

@group(0) @binding(0) var seen: texture_multisampled_2d<u32>;
@group(0) @binding(1) var depths: texture_depth_multisampled_2d;
@group(0) @binding(2) var<storage, read_write> pick: Pick;

@compute @workgroup_size(1)
fn main() {
    var nearest = pick.radius * pick.radius + 1;
    for (var y = -pick.radius; y <= pick.radius; y++) {
        for (var x = -pick.radius; x <= pick.radius; x++) {
            let at = pick.pixel + vec2i(x, y);
            if x * x + y * y >= nearest || any(vec2u(at) >= textureDimensions(seen)) {
                continue;
            }
            let id = dot(textureLoad(seen, at, 0), vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u));
            if id != 0u {
                nearest = x * x + y * y;
                pick.id = id;
                pick.depth = textureLoad(depths, at, 0);
                pick.miss = nearest;
            }
        }
    }
}
