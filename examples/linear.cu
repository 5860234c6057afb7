// A linear layer with its bias and ReLU, as one kernel. Prints the plan, the error and the speed.

#include <heddle/heddle.hpp>
namespace hd = heddle;

#include "support.hpp"

constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;  // m x k
constexpr auto w = hd::matrix<"w", hd::bf16, hd::col_major>;  // k x n
constexpr auto y = hd::matrix<"y", hd::bf16, hd::row_major>;  // m x n
constexpr auto bias = hd::per_column<"bias", float>;

constexpr auto linear = hd::gemm(y = hd::relu(hd::matmul(x, w) + bias));

int demonstrate(auto layer, const hd::Problem& problem) {
  auto xs = example::random_array<hd::bf16>(problem.m * problem.k, 1);
  auto ws = example::random_array<hd::bf16>(problem.k * problem.n, 2);
  auto biases = example::random_array<float>(problem.n, 3);
  example::Array<hd::bf16> ys(problem.m * problem.n);

  const auto with_x = x(xs.data());
  const auto with_w = w(ws.data());
  const auto with_bias = bias(biases.data());
  const auto with_y = y(ys.data());

  const std::size_t bytes = hd::workspace_bytes(layer, problem, with_x, with_w, with_bias, with_y);
  example::Array<char> memory(bytes);
  const auto scratch = hd::workspace(memory.data(), bytes);

  std::puts(hd::explain(layer, problem, with_x, with_w, with_bias, with_y, scratch).c_str());
  const double seconds = example::seconds_per_call(
      [&] { example::check(hd::run(layer, problem, with_x, with_w, with_bias, with_y, scratch)); });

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
