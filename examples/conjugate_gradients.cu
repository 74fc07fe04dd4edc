// Smooths the height by conjugate gradients, written out by hand. It solves
// x[v] + strength * sum(x[v] - x[neighbour]) = height[v], as one SOLVE would.
In<Vertex, float3> position;
Out<Vertex, double> x{"smooth_height"};
Param<float> strength = 50;  // [0, 10000]
Temp<Vertex, double> r, p, q;
TempMacro<double> first, rr, next_rr, pq, alpha, beta;
Macro<double> residual;

FOR_EACH(V, v) {
    x[v] = 0, r[v] = p[v] = position[v].y;
    first += r[v] * r[v];
}
ONCE { rr = first; }

REPEAT(10000);
FOR_EACH(VV, v, ring) {
    double sum = p[v];
    for (Vertex u : ring) sum += strength * (p[v] - p[u]);
    q[v] = sum;
    pq += p[v] * sum;
}
ONCE { alpha = pq > 0 ? rr / pq : 0; }
FOR_EACH(V, v) {
    x[v] += alpha * p[v], r[v] -= alpha * q[v];
    next_rr += r[v] * r[v];
}
ONCE {
    beta = rr > 0 ? next_rr / rr : 0, residual = first > 0 ? sqrt(next_rr / first) : 0;
    rr = next_rr, next_rr = 0, pq = 0;
}
FOR_EACH(V, v) { p[v] = r[v] + beta * p[v]; }
UNTIL(residual < 1e-10);
