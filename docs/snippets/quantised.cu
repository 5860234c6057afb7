// The scaled and narrow factors that the manual shows. Each is checked to be legal.

#include <heddle/heddle.hpp>

namespace hd = heddle;

namespace quantised {

constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;
constexpr auto y = hd::matrix<"y", hd::bf16, hd::row_major>;

// [weights]
constexpr auto q = hd::matrix<"q", hd::u4, hd::col_major>;               // k x n
constexpr auto s = hd::per_block<"s", hd::bf16, 128, 1, hd::col_major>;  // k/128 x n
constexpr auto zero = hd::per_block<"zero", hd::u4, 128, 1, hd::col_major>;

constexpr auto symmetric = hd::gemm(y = hd::matmul(x, (q - 8) * s));
constexpr auto asymmetric = hd::gemm(y = hd::matmul(x, (q - zero) * s));
// [weights]
static_assert(hd::supported(symmetric) && hd::supported(asymmetric));

// clang-format off: it takes `w8 * sw` for a pointer.
// [fp8]
constexpr auto x8 = hd::matrix<"x8", hd::e4m3, hd::row_major>;
constexpr auto w8 = hd::matrix<"w8", hd::e4m3, hd::col_major>;
constexpr auto sx = hd::per_block<"sx", float, 1, 128, hd::col_major>;    // m x k/128
constexpr auto sw = hd::per_block<"sw", float, 128, 128, hd::col_major>;  // k/128 x n/128

constexpr auto deepseek = hd::gemm(y = hd::matmul(x8 * sx, w8 * sw));
// [fp8]
// clang-format on
static_assert(hd::supported(deepseek));

constexpr auto ends = hd::row_groups<"ends">;

// [experts]
constexpr auto gate = hd::matrix<"gate", hd::e2m1, hd::col_major> *
                      hd::per_block<"gate_scale", hd::e8m0, 32, 1, hd::col_major>;
constexpr auto up = hd::matrix<"up", hd::e2m1, hd::col_major> *
                    hd::per_block<"up_scale", hd::e8m0, 32, 1, hd::col_major>;

constexpr auto mxfp4_experts =
    hd::gemm(y = hd::silu(hd::matmul(x, gate, ends)) * hd::matmul(x, up, ends));
// [experts]
static_assert(hd::supported(mxfp4_experts));

}  // namespace quantised
