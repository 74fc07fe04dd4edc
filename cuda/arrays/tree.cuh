// A finished tree as a pass takes it.
namespace meshlens::arrays {

using bvh::nearest_in, bvh::Nearest, bvh::share_along;

struct Tree {
    In<bvh::Node> nodes;
    In<float4> points;
    Maybe<float4> residuals;
    Maybe<bvh::Moments> moments;
    Maybe<bvh::Slant> slants;
    uint64_t width, is_closed;

    ALWAYS_INLINE bvh::Bvh queries() const {
        return {nodes.data,  points.data,     residuals.data, moments.data,
                slants.data, uint32_t(width), is_closed != 0};
    }
};

ALWAYS_INLINE uint32_t first_item(uint32_t leaf) { return (leaf & ~bvh::LEAF) >> 2; }
ALWAYS_INLINE uint32_t last_item(uint32_t leaf) { return first_item(leaf) + leaf % 4; }

}  // namespace meshlens::arrays
