// Every form of SCAN.
In<Corner, int> x;
ReadOnlyMacro<uint32_t, 6> cuts;
Param<int> first = 1;
InOut<Corner, int> in_place{"copy"};
Out<Corner, int> whole, by_face, by_patch, least, greatest, odd_only, odd_segments, ranged, listed;
Out<Corner, double> wide;
Out<Corner, float> counted;
Out<Vertex, uint32_t> ring_total;

SCAN(
    Inclusive, Plus, C, [&](Corner c) { return x[c]; }, [&](Corner c, int sum) { whole[c] = sum; });

SCAN(
    Inclusive, Multiplies, FV, [&](Face f, int i, Corner) { return x[corner(f, i)]; },
    [&](Corner c, int product) { by_face[c] = product; });

SCAN(
    Exclusive, Plus, patches(C), [&](Corner c) { return x[c]; },
    [&](Corner c, int sum) { by_patch[c] = sum; });

SCAN(
    Exclusive, Min, offsets(cuts), [&](uint32_t i) { return x[{i}]; },
    [&](uint32_t i, int value) { least[{i}] = value; });

SCAN(
    Inclusive, Max, offsets(cuts),
    [&](int segment, int local, uint32_t i) { return x[{i}] + segment - local; },
    [&](uint32_t i, int value) { greatest[{i}] = value; });

SCAN(
    Inclusive, Plus, offsets(cuts), [&](uint32_t i) { return in_place[{i}]; },
    [&](uint32_t i, int sum) { in_place[{i}] = sum; },
    [&](int, int, uint32_t i) { return in_place[{i}] > 0; });

SCAN(
    Inclusive, Plus, offsets(cuts), [&](uint32_t i) { return x[{i}]; },
    [&](uint32_t i, int sum) { odd_only[{i}] = sum; },
    [](int, int local, int) { return local % 2 == 1; });

SCAN(
    Inclusive, Plus, offsets(cuts), [&](uint32_t i) { return x[{i}]; },
    [&](uint32_t i, int sum) { odd_segments[{i}] = sum; },
    [](int segment) { return segment % 2 == 1; });

SCAN(
    Inclusive, Plus, range(offsets(cuts), first, 4), [&](uint32_t i) { return x[{i}]; },
    [&](uint32_t i, int sum) { ranged[{i}] = sum; });

SCAN(
    Exclusive, Plus, list(offsets(cuts), 4, 0, 2), [&](uint32_t i) { return x[{i}]; },
    [&](uint32_t i, int sum) { listed[{i}] = sum; });

SCAN(
    Inclusive, Plus, C, [&](Corner c) { return x[c] * 0.5; },
    [&](Corner c, double sum) { wide[c] = sum; });

SCAN(
    Exclusive, Plus, C, [](Corner) { return 1.0f; },
    [&](Corner c, float sum) { counted[c] = sum; });

SCAN(
    Inclusive, Plus, VV, [&](Vertex v, int i, int) { return context.query<VV>(v)[i].id; },
    [&](Vertex v, int i, int, uint32_t sum) {
        if (i + 1 == context.query<VV>(v).size()) ring_total[v] = sum;
    });
