// The descriptions that the tutorial adds to the README's layer. Each is checked to be legal.

#include "first.cu"

// [grow]
constexpr auto skip = hd::matrix<"skip", hd::bf16, hd::row_major>;  // m x n
constexpr auto gain = hd::scalar<"gain", float>;

constexpr auto residual = hd::gemm(y = gain * hd::relu(hd::matmul(x, w) + bias) + skip);
// [grow]

// [pin]
constexpr auto on_ampere = residual | hd::sm80 | hd::tile<128, 128, 32>;
constexpr auto on_cpu = residual | hd::host;  // takes host pointers, which suits unit tests
// [pin]
static_assert(hd::supported(on_ampere) && hd::supported(on_cpu));
