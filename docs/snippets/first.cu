// The README's code. examples/linear.cu runs the same layer.

// [first]
#include <heddle/heddle.hpp>
namespace hd = heddle;

constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;  // m x k
constexpr auto w = hd::matrix<"w", hd::bf16, hd::col_major>;  // k x n
constexpr auto y = hd::matrix<"y", hd::bf16, hd::row_major>;  // m x n
constexpr auto bias = hd::per_column<"bias", float>;

constexpr auto linear = hd::gemm(y = hd::relu(hd::matmul(x, w) + bias));

hd::Status layer(int m, int n, int k, hd::bf16* px, hd::bf16* pw, float* pb, hd::bf16* py) {
  return hd::run(linear, {m, n, k}, x(px), w(pw), bias(pb), y(py));
}
// [first]
