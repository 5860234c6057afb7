// The descriptions that the manual shows. Each is checked to be legal.

#include <heddle/heddle.hpp>

#include <cuda/std/complex>

namespace hd = heddle;

// [operands]
constexpr auto x = hd::matrix<"x", hd::f16, hd::row_major>;
constexpr auto w = hd::matrix<"w", hd::f16, hd::col_major>;
constexpr auto y = hd::matrix<"y", hd::f16, hd::row_major>;
constexpr auto residual = hd::matrix<"residual", hd::f16, hd::row_major>;
constexpr auto row_scale = hd::per_row<"row_scale", float>;
constexpr auto bias = hd::per_column<"bias", float>;
constexpr auto alpha = hd::scalar<"alpha", float>;
// [operands]

// [expressions]
constexpr auto xw = hd::matmul(x, w);

constexpr auto linear = hd::gemm(y = hd::relu(xw + bias));
constexpr auto block = hd::gemm(y = hd::silu(xw * row_scale + bias) + residual);
constexpr auto swish = hd::gemm(y = xw * hd::sigmoid(alpha * xw));  // one product, used twice
constexpr auto relu6 = hd::gemm(y = hd::clamp(xw + bias, 0, 6));
// [expressions]
static_assert(hd::supported(block) && hd::supported(swish) && hd::supported(relu6));

// [map]
struct CausalMask {
  __host__ __device__ float operator()(float score, std::int64_t i, std::int64_t j) const {
    return j <= i ? score : -INFINITY;
  }
};

constexpr auto scores = hd::gemm(y = hd::map(CausalMask{}, alpha* xw, hd::row, hd::column));
// [map]
static_assert(hd::supported(scores));

// [clauses]
constexpr auto pinned = linear | hd::sm80 | hd::tile<128, 256, 64> | hd::stages<3>;

static_assert(hd::supported(pinned));
static_assert(!hd::supported(linear | hd::sm75 | hd::stages<3>));  // Turing has no cp.async
// [clauses]

// [invariant]
constexpr auto steady = linear | hd::invariant;
// [invariant]
static_assert(hd::supported(steady));

// [lowered]
using Policies = hd::lowered_t<decltype(pinned), hd::backends::Sm80>;

static_assert(hd::backends::Mma<Policies::Mma> && hd::backends::Loader<Policies::LoaderA>);
static_assert(Policies::plan.stages == 3 && Policies::plan.shared_bytes == 147456);
// [lowered]

// [split]
constexpr auto a = hd::matrix<"a", float, hd::row_major>;
constexpr auto b = hd::matrix<"b", float, hd::col_major>;
constexpr auto c = hd::matrix<"c", float, hd::row_major>;

constexpr auto sgemm = hd::gemm(c = hd::matmul(a, b));  // true float, on the ordinary cores
constexpr auto rounded = sgemm | hd::tf32;              // tensor cores, 11 bits of each factor
constexpr auto corrected = sgemm | hd::split_f16;       // tensor cores, float's accuracy
// [split]
static_assert(hd::supported(sgemm) && hd::supported(rounded) && hd::supported(corrected));

// [cutlass]
constexpr auto like_cutlass = hd::gemm(y = alpha * hd::matmul(x, w) + residual) | hd::sm80 |
                              hd::tile<128, 256, 64> | hd::warps<2, 4> | hd::stages<3> |
                              hd::raster<8> | hd::aligned<16>;
// [cutlass]
static_assert(hd::supported(like_cutlass));
