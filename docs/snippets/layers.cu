// The whole layers that the manual shows. Each is checked to be legal.

#include <heddle/heddle.hpp>

namespace hd = heddle;

namespace layers {

constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;
constexpr auto w = hd::matrix<"w", hd::bf16, hd::col_major>;
constexpr auto y = hd::matrix<"y", hd::bf16, hd::row_major>;
constexpr auto saved = hd::matrix<"saved", hd::bf16, hd::row_major>;
constexpr auto bias = hd::per_column<"bias", float>;

// [outputs]
constexpr auto h = hd::matmul(x, w) + bias;

constexpr auto forward = hd::gemm(saved = h, y = hd::gelu_tanh(h));
// [outputs]
static_assert(hd::supported(forward));

constexpr auto gate = hd::matrix<"gate", hd::bf16, hd::col_major>;
constexpr auto up = hd::matrix<"up", hd::bf16, hd::col_major>;
constexpr auto u = hd::matrix<"u", hd::bf16, hd::row_major>;
constexpr auto v = hd::matrix<"v", hd::bf16, hd::col_major>;

// [products]
constexpr auto swiglu = hd::gemm(y = hd::silu(hd::matmul(x, gate)) * hd::matmul(x, up));

constexpr auto rank = hd::depth<"rank">;  // u is m x rank, and v is rank x n. Bound as rank(16)
constexpr auto lora = hd::gemm(y = hd::matmul(x, w) + hd::matmul(u, v, rank));
// [products]
static_assert(hd::supported(swiglu) && hd::supported(lora));

constexpr auto dy = hd::matrix<"dy", hd::bf16, hd::row_major>;
constexpr auto dx = hd::matrix<"dx", hd::bf16, hd::row_major>;
constexpr auto dw = hd::matrix<"dw", float, hd::col_major>;

// [transpose]
constexpr auto to_input = hd::gemm(dx = hd::matmul(dy, hd::transpose(w)));
constexpr auto to_weight = hd::gemm(dw += hd::matmul(hd::transpose(x), dy));
// [transpose]
static_assert(hd::supported(to_input) && hd::supported(to_weight));

constexpr auto norms = hd::per_column<"norms", float>;
constexpr auto target = hd::per_row<"target", std::int32_t>;

// [reductions]
constexpr auto nearest = hd::per_row<"nearest", std::int32_t>;
constexpr auto loss = hd::per_row<"loss", float>;
constexpr auto dbias = hd::per_column<"dbias", float>;
constexpr auto largest = hd::scalar<"largest", float>;
constexpr auto z = hd::matmul(x, w);

constexpr auto assign = hd::gemm(nearest = hd::argmin(norms - 2 * z));
constexpr auto cross_entropy =
    hd::gemm(loss = hd::logsumexp(z) - hd::sum(hd::where(hd::column == target, z, 0)));
constexpr auto watched = hd::gemm(y = h, dbias += hd::sum(h), largest = hd::max(hd::abs(h)));
// [reductions]
static_assert(hd::supported(assign) && hd::supported(cross_entropy) && hd::supported(watched));

constexpr auto cosines = hd::matrix<"cosines", hd::bf16, hd::row_major>;
constexpr auto sines = hd::matrix<"sines", hd::bf16, hd::row_major>;

// [partner]
constexpr auto turned = hd::where(hd::column % 128 < 64, -hd::partner<64>(z), hd::partner<64>(z));
constexpr auto rotary = hd::gemm(y = z * cosines + turned * sines);  // heads of 128 columns
// [partner]
static_assert(hd::supported(rotary));

// [words]
constexpr auto rounded = hd::cast<hd::bf16>(z);  // what a store to bf16 would keep
constexpr auto lost = hd::gemm(y = rounded, saved = z - rounded);

constexpr auto spread = hd::per_row<"spread", float>;
constexpr auto mixed =
    hd::gemm(y = hd::log(1 + hd::exp(hd::minimum(z, 20))), saved = hd::sqrt(hd::maximum(z, 0)),
             spread = hd::rsqrt(hd::max(z) - hd::min(z)) * (hd::argmax(z) != target));
// [words]
static_assert(hd::supported(lost) && hd::supported(mixed));

}  // namespace layers
