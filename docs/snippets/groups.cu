// The grouped products that the manual shows. Each is checked to be legal.

#include <heddle/heddle.hpp>

namespace hd = heddle;

namespace groups {

constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;
constexpr auto w = hd::matrix<"w", hd::bf16, hd::col_major>;
constexpr auto y = hd::matrix<"y", hd::bf16, hd::row_major>;
constexpr auto bias = hd::per_column<"bias", float>;

// [rows]
constexpr auto ends = hd::row_groups<"ends">;
constexpr auto experts = hd::gemm(y = hd::matmul(x, w, ends) + bias);
// [rows]
static_assert(hd::supported(experts));

hd::Status forward(int tokens, int n, int k, int count, const hd::bf16* px, const hd::bf16* pw,
                   const std::int32_t* pe, const float* pb, hd::bf16* py) {
  // [run]
  return hd::run(experts, {tokens, n, k, count},         // all rows, and the number of groups
                 ends(pe), x(px), y(py),                 // one array each, for all groups
                 w(pw), bias(pb, hd::batch_stride(n)));  // each group has its own
  // [run]
}

constexpr auto dy = hd::matrix<"dy", hd::bf16, hd::row_major>;
constexpr auto dw = hd::matrix<"dw", hd::bf16, hd::col_major>;

// [depth]
constexpr auto spans = hd::depth_groups<"spans">;
constexpr auto gradients = hd::gemm(dw = hd::matmul(hd::transpose(x), dy, spans));
// [depth]
static_assert(hd::supported(gradients));

constexpr auto gate = hd::matrix<"gate", hd::bf16, hd::col_major>;
constexpr auto up = hd::matrix<"up", hd::bf16, hd::col_major>;
constexpr auto down = hd::matrix<"down", hd::bf16, hd::col_major>;
constexpr auto t = hd::matrix<"t", hd::bf16, hd::row_major>;
constexpr auto weight = hd::per_row<"weight", float>;

// [indices]
constexpr auto token = hd::per_row<"token", std::int32_t>;
constexpr auto slot = hd::per_row<"slot", std::int32_t>;

constexpr auto expand =
    hd::gemm(t = hd::silu(hd::matmul(x[token], gate, ends)) * hd::matmul(x[token], up, ends));
constexpr auto contract = hd::gemm(y[slot] = hd::matmul(t, down, ends) * weight);
// [indices]
static_assert(hd::supported(expand) && hd::supported(contract));

}  // namespace groups
