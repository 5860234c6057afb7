// A linear layer with its bias and ReLU, as one kernel. Prints the plan, the error and the speed.

// [include]
#include <heddle/heddle.hpp>
namespace hd = heddle;
// [include]

#include "support.hpp"

// [describe]
constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;  // m x k
constexpr auto w = hd::matrix<"w", hd::bf16, hd::col_major>;  // k x n
constexpr auto y = hd::matrix<"y", hd::bf16, hd::row_major>;  // m x n
constexpr auto bias = hd::per_column<"bias", float>;

constexpr auto linear = hd::gemm(y = hd::relu(hd::matmul(x, w) + bias));
// [describe]

int demonstrate(auto layer, const hd::Problem& problem) {
  auto xs = example::random_array<hd::bf16>(problem.m * problem.k, 1);
  auto ws = example::random_array<hd::bf16>(problem.k * problem.n, 2);
  auto biases = example::random_array<float>(problem.n, 3);
  example::Array<hd::bf16> ys(problem.m * problem.n);

  const std::string plan =
      hd::explain(layer, problem, x(xs.data()), w(ws.data()), bias(biases.data()), y(ys.data()));
  std::puts(plan.c_str());

  const double seconds = example::seconds_per_call([&] {
    example::check(
        hd::run(layer, problem, x(xs.data()), w(ws.data()), bias(biases.data()), y(ys.data())));
  });

  constexpr double bf16_rounding = 0x1p-8;
  return example::report(problem, seconds, ys, bf16_rounding, [&](std::int64_t i, std::int64_t j) {
    return std::max(0.0, example::dot(xs, ws, i, j, problem.k) + biases[j]);
  });
}

int main() {
  example::print_device();
  return example::has_gpu() ? demonstrate(linear, {.m = 4096, .n = 4096, .k = 4096})
                            : demonstrate(linear | hd::host, {.m = 128, .n = 128, .k = 256});
}
