// Lists the faces that may cover a sample. They keep their order, which decides between equal depths.

// As in `render/culling.rs`. A workgroup takes a batch of faces, and marks them in so many words.
const THREADS = 256u;
const BATCH = 2048u;
const WORDS = BATCH / 32u;

// In pixels. The rasteriser rounds each vertex to a 256th.
const SNAP = 1.0 / 200.0;

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage, read> corners: array<u32>;
// The words of all batches, and then a count for each.
@group(0) @binding(2) var<storage, read_write> marks: array<u32>;
// For `mark`.
@group(0) @binding(3) var<storage, read> positions: array<f32>;
// For `list`.
@group(0) @binding(3) var<storage, read_write> kept_corners: array<u32>;
@group(0) @binding(4) var<storage, read_write> kept_faces: array<u32>;
// The arguments of two draws: of the list, and of all faces if that has no room.
@group(0) @binding(5) var<storage, read_write> draws: array<u32, 10>;

var<workgroup> bits: array<atomic<u32>, WORDS>;
var<workgroup> starts: array<u32, WORDS>;
var<workgroup> total: atomic<u32>;

// The pixel, how far from that the rasteriser may put it, and the distance in front of the camera.
fn project(corner: u32) -> vec4f {
    let at = 3u * corners[corner];
    let view = to_view(vec3f(positions[at], positions[at + 1u], positions[at + 2u]));
    let clip = to_clip(view);
    let rounding = 2e-7 * (length(view) + 1.0) * frame.focal_y * frame.size.y / clip.w;
    return vec4f((vec2f(0.5, -0.5) * clip.xy / clip.w + 0.5) * frame.size, SNAP + rounding, clip.w);
}

fn may_cover(face: u32) -> bool {
    let a = project(3u * face);
    let b = project(3u * face + 1u);
    let c = project(3u * face + 2u);
    if !(min(a.w, min(b.w, c.w)) > 0.0) {
        return true;
    }
    let margin = max(a.z, max(b.z, c.z));
    let low = max(min(a.xy, min(b.xy, c.xy)) - margin, vec2f(0.0));
    let high = min(max(a.xy, max(b.xy, c.xy)) + margin, frame.size);
    if any(high < low) {
        return false;
    }
    let along_x = vec3f(b.x - a.x, c.x - b.x, a.x - c.x);
    let along_y = vec3f(b.y - a.y, c.y - b.y, a.y - c.y);
    let lengths = abs(along_x) + abs(along_y);
    if !all(lengths < vec3f(4.0)) {
        return true;
    }
    // The standard pattern of Vulkan, Direct3D and Metal.
    var samples = array(vec2f(0.375, 0.125), vec2f(0.875, 0.375), vec2f(0.125, 0.625), vec2f(0.625, 0.875));
    for (var i = 0u; i < 4u; i++) {
        let first = vec2i(ceil(low - samples[i]));
        let last = vec2i(floor(high - samples[i]));
        for (var y = first.y; y <= last.y; y++) {
            for (var x = first.x; x <= last.x; x++) {
                let point = vec2f(vec2i(x, y)) + samples[i];
                let sides = along_x * (point.y - vec3f(a.y, b.y, c.y)) - along_y * (point.x - vec3f(a.x, b.x, c.x));
                if all(sides >= -margin * lengths) || all(sides <= margin * lengths) {
                    return true;
                }
            }
        }
    }
    return false;
}

fn count_place(batch: u32) -> u32 {
    return (frame.face_count + BATCH - 1u) / BATCH * WORDS + batch;
}

@compute @workgroup_size(THREADS)
fn mark(@builtin(workgroup_id) batch: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var i = thread; i < BATCH; i += THREADS) {
        let face = batch.x * BATCH + i;
        if face < frame.face_count && may_cover(face) {
            atomicOr(&bits[i / 32u], 1u << (i % 32u));
        }
    }
    workgroupBarrier();
    if thread < WORDS {
        let word = atomicLoad(&bits[thread]);
        marks[batch.x * WORDS + thread] = word;
        atomicAdd(&total, countOneBits(word));
    }
    workgroupBarrier();
    if thread == 0u {
        marks[count_place(batch.x)] = atomicLoad(&total);
    }
}

@compute @workgroup_size(THREADS)
fn list(@builtin(workgroup_id) batch: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Batches are so few that each can add up those before it.
    var before = 0u;
    for (var other = thread; other < batch.x; other += THREADS) {
        before += marks[count_place(other)];
    }
    atomicAdd(&total, before);
    workgroupBarrier();
    let room = arrayLength(&kept_faces);
    if thread == 0u {
        var count = atomicLoad(&total);
        for (var word = 0u; word < WORDS; word++) {
            starts[word] = count;
            count += countOneBits(marks[batch.x * WORDS + word]);
        }
        if (batch.x + 1u) * BATCH >= frame.face_count {
            let all_faces = select(0u, frame.face_count, count > room);
            draws = array(select(3u * count, 0u, count > room), 1u, 0u, 0u, 0u, 3u * all_faces, 1u, 0u, 0u, 0u);
        }
    }
    workgroupBarrier();
    for (var i = thread; i < BATCH; i += THREADS) {
        let word = marks[batch.x * WORDS + i / 32u];
        let bit = 1u << (i % 32u);
        let place = starts[i / 32u] + countOneBits(word & (bit - 1u));
        if (word & bit) != 0u && place < room {
            let face = batch.x * BATCH + i;
            kept_faces[place] = face;
            for (var k = 0u; k < 3u; k++) {
                kept_corners[3u * place + k] = corners[3u * face + k];
            }
        }
    }
}
