// A finished tree as a pass takes it.
namespace meshlens::arrays {

using bvh::nearest_in, bvh::Nearest, bvh::share_along;

struct Tree {
    In<bvh::Node> nodes;
    In<float4> points;
    Maybe<float4> residuals;
    Maybe<bvh::Moments> moments;
    uint64_t width;

    ALWAYS_INLINE bvh::Bvh queries() const {
        return {nodes.data, points.data, residuals.data, moments.data, uint32_t(width)};
    }
};

ALWAYS_INLINE uint32_t first_item(uint32_t leaf) { return (leaf & ~bvh::LEAF) >> 2; }
ALWAYS_INLINE uint32_t last_item(uint32_t leaf) { return first_item(leaf) + leaf % 4; }

}  // namespace meshlens::arrays
