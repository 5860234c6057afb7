// Checks and times a linear layer on two problems, with Google Benchmark.
#include <heddle/benchmark.hpp>

namespace hd = heddle;

constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;
constexpr auto w = hd::matrix<"w", hd::bf16, hd::col_major>;
constexpr auto y = hd::matrix<"y", hd::bf16, hd::row_major>;
constexpr auto bias = hd::per_column<"bias", float>;
constexpr auto linear = hd::gemm(y = hd::relu(hd::matmul(x, w) + bias));

// [register]
HEDDLE_BENCHMARK(linear, {4096, 4096, 4096}, {16, 4096, 4096});

BENCHMARK_MAIN();
// [register]
