// Moves each vertex towards the mean of its neighbours. Laplacian smoothing shrinks the mesh.
// Taubin's takes out the noise, but keeps the volume and the borders. Implicit smoothing lets the
// surface diffuse for any time in one stable step. If there is a selection, only that moves.
//
// A pass must not move the positions that its neighbours are reading, so they go in as one array
// and come out as another. Both name the same attribute, and change places at each iteration.
enum class Method { laplacian, taubin, implicit };

JOIN_SEAMS;
In<Vertex, float3> position;
OptionalIn<Vertex, int> selection;
Out<Vertex, float3> smoothed{"position"};
Param<int> iterations = 1;                 // [0, 10000] How many steps to take.
Param<float> step = 0.5f;                  // [0, 1] The share of the way to go.
Param<Method> method = Method::laplacian;  // Taubin's keeps the volume.
Param<float> time = -1;  // Of an implicit step, as an area. With -1, it is that of a typical face.

bool is_selected(Vertex v) { return !selection.exists() || selection[v]; }

// A pass that opens with such a test of a parameter is not even launched.
FOR_EACH(VV, v, ring) {
    if (method != Method::laplacian) return;
    float3 own = position[v], pull = {0, 0, 0};
    for (Vertex other : ring) pull += position[other] - own;
    smoothed[v] = is_selected(v) ? own + step / max(ring.size(), 1) * pull : own;
}

// Taubin (1995) follows each step by one back. If the two are equal, they come to one step against
// the Laplacian of the Laplacian, which lets nothing grow. The volume that this takes from a vertex
// is then given back to the vertices around it, along their normals.
Temp<Vertex, float> spacing;  // The geometric mean of its edges at the start.
Temp<Edge, float> weight;
Temp<Face, float3> share;  // What it adds to the gradient at each of its vertices.
Temp<Vertex, float3> laplacian, shift;
Temp<Vertex, float3> gradient;  // Of the volume; zero where the vertex stays.
Temp<Vertex, float> area;       // The length of that.
Temp<Vertex, float> owed;       // The volume that it has yet to give back.
Temp<Vertex, float> rise;       // What it asks of the vertices around it.

// Borders and non-manifold edges stay. So do the hubs of fans, such as a cone's tip, which would
// drag all the rest along.
Temp<Vertex, int> is_anchor;

// Helpers are given their queries, as one that they asked for would be built for both methods.
template <class Field, class Ring, class Edges>
float3 laplacian_of(const Field& field, Vertex v, Ring ring, Edges edges) {
    float3 own = field[v], sum = {0, 0, 0};
    float total = 0;
    for (int i = 0; i < int(ring.size()); ++i) {
        float pull = weight[edges[i]];
        sum += pull * (field[ring[i]] - own);
        total += pull;
    }
    return total > 0 ? sum / total : sum;
}

FOR_EACH(VV, v, ring) {
    if (method != Method::taubin) return;
    if (spacing[v] > 0) return;
    int faces = context.query<VF>(v).size();
    is_anchor[v] = faces == 0 || faces > 12 || faces != int(ring.size());
    float logarithms = 0, count = 0;
    for (Vertex other : ring) {
        float side = distance(position[other], position[v]);
        if (side > 0) logarithms += log(side), count += 1;
    }
    spacing[v] = count > 0 ? exp(logarithms / count) : 0;
}

// Long edges pull less, or the slivers of a machined part would fold it up.
FOR_EACH(EV, e, v) {
    if (method != Method::taubin) return;
    if (weight[e] > 0) return;
    float reach = distance(position[v[0]], position[v[1]]) + min(spacing[v[0]], spacing[v[1]]);
    weight[e] = reach > 0 ? 1 / reach : 0;
}

FOR_EACH(FV, f, v) {
    if (method != Method::taubin) return;
    share[f] = cross(position[v[1]] - position[v[0]], position[v[2]] - position[v[0]]) / 6;
}

FOR_EACH(VF, v, faces) {
    if (method != Method::taubin) return;
    if (is_anchor[v]) return;
    laplacian[v] = laplacian_of(position, v, context.query<VV>(v), context.query<VE>(v));
    if (!is_selected(v)) return;
    float3 sum = {0, 0, 0};
    for (Face f : faces) sum += share[f];
    gradient[v] = sum;
    area[v] = length(sum);
}

FOR_EACH(VV, v, ring) {
    if (method != Method::taubin) return;
    if (is_anchor[v] || !is_selected(v)) return;
    // At the default step this is Taubin's 0.5 * 0.5, and at no step enough to overshoot.
    float3 move = -step / (1 + 2 * step) * laplacian_of(laplacian, v, ring, context.query<VE>(v));
    float size = length(move), most = spacing[v] / 4;
    if (size > most) move *= most / size;
    float taken = dot(move, gradient[v]), around = 3 * area[v];
    for (Vertex other : ring) around += area[other];
    shift[v] = move;
    rise[v] = around > 0 ? (owed[v] - taken) / around : 0;
    owed[v] = taken;
}

FOR_EACH(VV, v, ring) {
    if (method != Method::taubin) return;
    float height = 3 * rise[v], most = spacing[v] / 4;
    for (Vertex other : ring) height += rise[other];
    float3 normal = area[v] > 0 ? gradient[v] / area[v] : float3{0, 0, 0};
    smoothed[v] = position[v] + (shift[v] + clamp(height, -most, most) * normal);
    owed[v] += height * area[v];
}

// The gradient changed on the way. Its mean gives the exact volume, and what is amiss stays owed.
FOR_EACH(FV, f, v) {
    if (method != Method::taubin) return;
    float3 a0 = position[v[1]] - position[v[0]], b0 = position[v[2]] - position[v[0]];
    float3 a1 = smoothed[v[1]] - smoothed[v[0]], b1 = smoothed[v[2]] - smoothed[v[0]];
    share[f] = (cross(a0, 2 * b0 + b1) + cross(a1, b0 + 2 * b1)) / 36;
}

FOR_EACH(VF, v, faces) {
    if (method != Method::taubin) return;
    if (area[v] == 0) return;
    float3 mean = {0, 0, 0};
    for (Face f : faces) mean += share[f];
    owed[v] -= dot(smoothed[v] - position[v], mean);
}

// One backward Euler step (Desbrun, Meyer, Schröder and Barr, 1999): (M + time L) x = M p, with the
// vertices' areas in M and the cotangent weights in L. We solve for the change x - p, as that keeps
// its digits wherever the mesh lies.
TempMacro<double> total_area;
Temp<Edge, double> stiffness;
Temp<Vertex, double> mass;
Temp<Vertex, double3> force, change;
Temp<Vertex, int> stays;

ONCE {
    if (method != Method::implicit) return;
    total_area = 0;
}

FOR_EACH(V, v) {
    if (method != Method::implicit) return;
    double own = context.vertex_area(v, position);
    mass[v] = own;
    total_area += own;
}

FOR_EACH(E, e) {
    if (method != Method::implicit) return;
    // The few large faces of a machined part would ask for a time that melts it.
    float typical = total_area / max(context.get_num<Face>(), 10000);
    stiffness[e] = (time < 0 ? typical : time) * context.cotan_weight(e, position);
}

FOR_EACH(VE, v, edges) {
    if (method != Method::implicit) return;
    auto ring = context.query<VV>(v);
    double3 own = cast<double3>(position[v]), sum = {0, 0, 0};
    for (int i = 0; i < ring.size(); ++i) sum += stiffness[edges[i]] * (position[ring[i]] - own);
    force[v] = sum;
    stays[v] = !is_selected(v);
}

if (method == Method::implicit) SOLVE(change, mass, stiffness, force, stays, 1e-6);

FOR_EACH(V, v) {
    if (method != Method::implicit) return;
    smoothed[v] = cast<float3>(position[v] + change[v]);
}
