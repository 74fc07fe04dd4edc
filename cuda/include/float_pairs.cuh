// Numbers of about 46 bits as the sum of two floats (Dekker, 1971). A GeForce does 64 operations on
// floats in the time of one on doubles. The range is that of floats, and a sum is exact to 46 bits
// of its larger term.

namespace meshlens {

struct FloatPair {
    float high, low;

    ALWAYS_INLINE FloatPair(float high = 0, float low = 0) : high(high), low(low) {}

    friend ALWAYS_INLINE FloatPair operator-(FloatPair a) { return {-a.high, -a.low}; }
    friend ALWAYS_INLINE FloatPair operator-(FloatPair a, FloatPair b) { return a + -b; }

    friend ALWAYS_INLINE FloatPair operator+(FloatPair a, FloatPair b) {
        const float sum = a.high + b.high, taken = sum - a.high;
        const float rest = (a.high - (sum - taken)) + (b.high - taken) + (a.low + b.low);
        const float high = sum + rest;
        return {high, rest - (high - sum)};
    }

    friend ALWAYS_INLINE FloatPair operator*(FloatPair a, FloatPair b) {
        // A plain product could be fused into the next sum, which would undo its rounding.
        const float high = fmaf(a.high, b.high, 0), lost = fmaf(a.high, b.high, -high);
        return {high, fmaf(a.high, b.low, fmaf(a.low, b.high, lost))};
    }

    // By one step of Newton's method.
    friend ALWAYS_INLINE FloatPair rsqrt(FloatPair a) {
        const float guess = 1 / sqrtf(a.high);
        return {guess, 0.5f * guess * (1 - a * guess * guess).high};
    }
};

struct FloatPair3 {
    FloatPair x, y, z;
};

template <>
struct Vector<FloatPair3> {
    using Type = FloatPair3;
    using Scalar = FloatPair;
    static constexpr int SIZE = 3;
};

// For code that takes either pairs or doubles, where it needs their digits no longer.
ALWAYS_INLINE float shortened(FloatPair a) { return a.high + a.low; }
ALWAYS_INLINE double shortened(double a) { return a; }
ALWAYS_INLINE double3 shortened(double3 v) { return v; }
ALWAYS_INLINE float3 shortened(FloatPair3 v) {
    return {shortened(v.x), shortened(v.y), shortened(v.z)};
}

}  // namespace meshlens
