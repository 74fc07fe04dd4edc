// Every atomic, on every type that has it.
constexpr int BINS = 7;

Macro<int, BINS> ints;
Macro<uint32_t> unsigneds;
Macro<uint64_t, 2> longs;
Macro<float, BINS> floats;
Macro<double> doubles;
Macro<uint32_t, 2, 3, 4, 5> cube;
Macro<uint32_t, 10000> wide;
Macro<uint32_t, 4> steps;
Macro<int, 2> int_ends;
Macro<uint32_t, 2> unsigned_ends = 50;
Macro<uint64_t, 2> long_ends = 1ull << 40;
Macro<float, 2> float_ends = -3.0f;
Macro<double, 2> double_ends;
Macro<int> int_lock;
Macro<uint32_t> unsigned_lock;
Macro<uint64_t> long_lock;
Macro<uint16_t, 3> short_locks;
Macro<double> baton = -1;
Macro<float2> pair;
Macro<uint32_t> mixed;
Out<Vertex, uint4> tickets;
Out<Vertex, int> wins, is_new_value;
Out<Vertex, double> received;
Out<Vertex, uint32_t> seen, later;

FOR_EACH(V, v) {
    const int i = v.id;
    ints[i % BINS] += i, ints[0] -= 1;
    unsigneds -= 3;
    longs[i % 2] += 1ull << 33;
    floats[i % BINS] += 0.5f;
    doubles -= 0.25;
    cube[i % 2][i % 3][i % 4][i % 5] += 1;
    wide[i % 10000] += 2;
    tickets[v] = {steps[0]++, ++steps[1], steps[2]--, --steps[3]};

    const int x = i - 100;
    is_new_value[v] = int_ends[0].min(x) <= x && int_ends[1].max(x) >= x &&
                      float_ends[0].min(x) <= x && float_ends[1].max(x) >= x;
    unsigned_ends[0].min(i + 5), unsigned_ends[1].max(i + 5);
    long_ends[0].min(uint64_t(i + 1) << 32), long_ends[1].max(uint64_t(i + 1) << 32);
    double_ends[0].min(x * 0.5), double_ends[1].max(NAN), double_ends[1].max(x * 0.5);

    wins[v] = (int_lock.CAS(0, -7) == 0) + (unsigned_lock.CAS(0, 7) == 0) +
              (long_lock.CAS(0, 7ull << 40) == 0) + (short_locks[1].CAS(0, 7) == 0);
    received[v] = baton.exchange(i);
    pair.exchange({1, 2});
    mixed += 2;
    seen[v] = mixed++;
}

FOR_EACH(V, v) { later[v] = steps[0] + v.id; }
