// How much light a point gets. Each finish gives a factor for the surface's colour, and white to add.

const CLAY = 1u;
const GLOSSY = 2u;
const METAL = 3u;
const UNLIT = 4u;

// A soft studio light that moves with the camera. The default finish never brightens a colour past
// itself by more than a faint highlight, so that the colour bar can be read against the surface.
fn light_on(normal: vec3f, to_eye: vec3f) -> vec2f {
    let key = normalize(vec3f(-0.42, 0.62, 0.66));
    let wrapped = saturate((dot(normal, key) + 0.25) / 1.25);
    let fill = saturate(dot(normal, normalize(vec3f(0.75, -0.15, 0.5))));
    let facing = saturate(dot(normal, to_eye));
    let light = 0.11 + 0.05 * normal.y + 0.2 * facing + 0.68 * wrapped * wrapped + 0.12 * fill;
    let glint = saturate(dot(normal, normalize(key + to_eye)));
    if frame.finish == 0u {
        return vec2f(light, 0.06 * pow(glint, 48.0));
    }
    let mirrored = reflect(-to_eye, normal);
    let sky = smoothstep(-0.15, 0.35, mirrored.y + 0.25 * mirrored.z);
    switch frame.finish {
        case CLAY: {
            return vec2f(0.24 + 0.08 * normal.y + 0.62 * wrapped + 0.1 * fill, 0.0);
        }
        case GLOSSY: {
            let rim = (0.015 + 0.4 * pow(1.0 - facing, 4.0)) * sky;
            return vec2f(0.92 * light, 0.6 * smoothstep(0.986, 0.996, glint) + 0.08 * pow(glint, 40.0) + rim);
        }
        case METAL: {
            let lamp = pow(saturate(dot(mirrored, key)), 6.0);
            let floor = 0.22 * smoothstep(0.3, 1.0, -mirrored.y);
            return vec2f(0.16 + 0.42 * sky + floor + 0.95 * lamp + 0.2 * pow(fill, 8.0), 0.25 * pow(glint, 160.0));
        }
        default: {
            return vec2f(1.0, 0.0);
        }
    }
}

// Squaring is close enough to sRGB's curve for light, and leaves a colour in full light as it is.
fn lit(color: vec3f, light: vec2f) -> vec3f {
    return sqrt(color * color * light.x + light.y);
}

// The mean over one tile of the pattern in `occlusion.wgsl`, of the pixels that are about as far away.
fn openness(pixel: vec2f, z: f32) -> f32 {
    var sum = vec2f(1e-4);
    for (var i = 0; i < 16; i++) {
        let texel = occlusion_texel(vec2i(pixel) + vec2i(i % 4, i / 4) - 2);
        sum += vec2f(texel.x, 1.0) * saturate(1.0 - abs(texel.y - z) / (0.2 * frame.occlusion_radius));
    }
    return sum.x / sum.y;
}

// How dark the ground is that `pixel` sees. From below there is no ground.
fn shadow_at(pixel: vec2f) -> f32 {
    let near = vec4f(unproject(pixel, 0.0), 1.0) * frame.to_ground;
    let along = vec4f(unproject(pixel, 1.0), 1.0) * frame.to_ground - near;
    if along.z > -1e-9 || (near.z < 0.0 && !has(ORTHOGRAPHIC)) {
        return 0.0;
    }
    let place = near.xy - along.xy * near.z / along.z;
    let fading = 1.0 - smoothstep(0.25, 0.5, distance(place, vec2f(0.5)));
    if fading <= 0.0 {
        return 0.0;
    }
    // A wide bell hides both the texels and their noise.
    let at = place * vec2f(shadow_size()) - 0.5;
    var sum = vec2f(0.0);
    for (var i = 0; i < 16; i++) {
        let texel = floor(at) + vec2f(vec2i(i % 4, i / 4) - 1);
        let weights = smoothstep(vec2f(0.0), vec2f(2.0), 2.0 - abs(texel - at));
        sum += vec2f(shadow_texel(vec2i(texel)).x, 1.0) * weights.x * weights.y;
    }
    return 0.62 * fading * sum.x / sum.y;
}
