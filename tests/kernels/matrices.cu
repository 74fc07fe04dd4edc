// The maths of matrices and arrays.
In<Vertex, double4x4> given;
Out<Vertex, double4x4> inverted, product, u4, v4, vectors4;
Out<Vertex, double4> singular4, values4;
Out<Vertex, float3x3> rotation, stretch, u3, v3, vectors3, spread;
Out<Vertex, float3> singular3, values3, turned;
Out<Vertex, float2x2> inverted2;
Out<Vertex, Array<float, 2 * 3>> numbers;
InOut<Vertex, Array<int, 5>> tallies;
InOut<Vertex, float2> least, most;

struct Kept {
    float3x3 corner;
    bool is_set;
    double more[9];
};
Temp<Vertex, Kept> kept;

FOR_EACH(V, v) {
    double4x4 m = given[v];
    inverted[v] = inverse(m);
    product[v] = m * transpose(m) - 2 * double4x4::identity();
    auto parts = svd(m);
    u4[v] = parts.u, singular4[v] = parts.values, v4[v] = parts.v;
    auto eigen = eigen_symmetric(m + transpose(m));
    values4[v] = eigen.values, vectors4[v] = eigen.vectors;
    for (int i = 0; i < 9; ++i) kept[v].corner(i / 3, i % 3) = given[v](i / 3, i % 3);
    kept[v].is_set = true, kept[v].more[8] = determinant(m);
}

FOR_EACH(V, v) {
    float3x3 m = kept[v].corner;
    auto [r, s] = polar(m);
    rotation[v] = r, stretch[v] = s;
    auto parts = svd(m);
    u3[v] = parts.u, singular3[v] = parts.values, v3[v] = parts.v;
    auto eigen = eigen_symmetric(m + transpose(m));
    values3[v] = eigen.values, vectors3[v] = eigen.vectors;
    spread[v] = outer(m.row(0), m.column(1));
    turned[v] = m * float3{1, 2, 3};
    float2x2 small = {m(0, 0), m(0, 1), m(1, 0), m(1, 1)};
    inverted2[v] = inverse(small);
    numbers[v] = {float(kept[v].more[8]),
                  determinant(m),
                  determinant(small),
                  trace(m),
                  length(m),
                  random(7, v)};
    Vertex first = {0};
    atomic_add(tallies[first], {1, 0, 0, 0, kept[v].is_set * 2});
    atomic_min(least[first], float2{m(0, 0), m(0, 1)});
    atomic_max(most[first].y, m(0, 1));
}
