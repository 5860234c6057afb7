// The job of NVIDIA's bf16TensorCoreGemm sample: d = 1.1 a b + 1.2 c at 8192^3, bf16 in, float out.

#include <heddle/heddle.hpp>

#include "support.hpp"

namespace hd = heddle;

constexpr auto a = hd::matrix<"a", hd::bf16, hd::row_major>;
constexpr auto b = hd::matrix<"b", hd::bf16, hd::col_major>;
constexpr auto c = hd::matrix<"c", float, hd::row_major>;
constexpr auto d = hd::matrix<"d", float, hd::row_major>;
constexpr auto alpha = hd::scalar<"alpha", float>;
constexpr auto beta = hd::scalar<"beta", float>;

// Like the sample, this promises aligned operands, so only the fast kernels are compiled.
constexpr auto sample = hd::gemm(d = alpha * hd::matmul(a, b) + beta * c) | hd::aligned<16>;

int demonstrate(auto gemm, std::int64_t n) {
  const hd::Problem problem{.m = n, .n = n, .k = n};
  auto as = example::random_array<hd::bf16>(n * n, 1);
  auto bs = example::random_array<hd::bf16>(n * n, 2);
  auto cs = example::random_array<float>(n * n, 3);
  example::Array<float> ds(n * n);

  // `workspace_bytes`, `explain` and `run` take the same arguments.
  const auto with_arguments = [&](auto call) {
    return call(gemm, problem, a(as.data()), b(bs.data()), c(cs.data()), d(ds.data()), alpha(1.1f),
                beta(1.2f));
  };
  const std::size_t bytes = with_arguments([](auto... all) { return hd::workspace_bytes(all...); });
  example::Array<char> memory(bytes);
  const auto scratch = hd::workspace(memory.data(), bytes);

  std::puts(with_arguments([&](auto... all) { return hd::explain(all..., scratch); }).c_str());
  const double seconds = example::seconds_per_call([&] {
    example::check(with_arguments([&](auto... all) { return hd::run(all..., scratch); }));
  });

  return example::report(problem, seconds, ds, 1e-4, [&](std::int64_t i, std::int64_t j) {
    return 1.1 * example::dot(as, bs, i, j, n) + 1.2 * cs[i * n + j];
  });
}

int main() {
  example::print_device();
  return example::has_gpu() ? demonstrate(sample, 8192) : demonstrate(sample | hd::host, 128);
}
