// Searches for the best tile, warps and stages of a linear layer on one problem.
#include <heddle/tune.hpp>

namespace hd = heddle;

constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;
constexpr auto w = hd::matrix<"w", hd::bf16, hd::col_major>;
constexpr auto y = hd::matrix<"y", hd::bf16, hd::row_major>;

// [tune]
constexpr auto linear = hd::gemm(y = hd::matmul(x, w)) | hd::sm80 | hd::aligned<16>;

int main() {
  const auto candidates =
      hd::candidates(linear,  //
                     hd::choices(hd::tile<128, 128, 64>, hd::tile<128, 256, 64>),
                     hd::choices(hd::warps<2, 4>), hd::choices(hd::stages<3>, hd::stages<5>));
  return hd::tune(candidates, {4096, 4096, 4096}).ok() ? 0 : 1;
}
// [tune]
