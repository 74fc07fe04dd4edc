// CUDA's intrinsics. Each vertex gets one whole and one real result.
Out<Vertex, uint32_t> whole;
Out<Vertex, float> real;
Param<float> half = 0.5f;
Param<int> twelve = 12;

FOR_EACH(V, v) {
    float sine, cosine;
    __sincosf(half, &sine, &cosine);
    // clang-format off
    const long long wholes[] = {
        __popc(twelve), __popcll(-twelve), __clz(twelve), __clz(twelve - 12), __ffs(twelve), __brev(twelve),
        __float_as_int(half), __float_as_uint(-half), __float2int_rn(5 * half), __float2int_rd(-half),
        __float2uint_rz(-4 * half), __float2int_ru(1e20f * half), __umulhi(1u << 31, twelve),
        __mul24(-twelve, twelve), (long long)__umul64hi(~0ull, twelve), __mulhi(-twelve, 1 << 30),
    };
    const float reals[] = {
        __expf(half), __logf(half), __sinf(half), cosine, __powf(half, 3), __fdividef(1, half),
        __saturatef(3 * half), __saturatef(-half), __saturatef(half), __int_as_float(twelve << 27),
        __fmaf_rn(half, 4, 1), __frcp_rn(half), sinpif(half), norm3df(half, 1, 1), __exp10f(half),
        log1pf(half),
    };
    // clang-format on
    whole[v] = wholes[v.id % 16];
    real[v] = reals[v.id % 16];
}
