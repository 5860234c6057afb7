// The calls that the manual shows. They are run here, on `host`, and must succeed.

#include <heddle/blas.hpp>

#include <cuda/std/mdspan>

#include <cstdio>
#include <vector>

namespace hd = heddle;

namespace {

constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;
constexpr auto w = hd::matrix<"w", hd::bf16, hd::col_major>;
constexpr auto y = hd::matrix<"y", hd::bf16, hd::row_major>;
constexpr auto bias = hd::per_column<"bias", float>;
constexpr auto linear = hd::gemm(y = hd::relu(hd::matmul(x, w) + bias)) | hd::host;

constexpr int m = 4, n = 6, k = 8, ldy = 8, batch = 2;

using Input = const hd::bf16*;

bool run_once(Input px, Input pw, const float* pb, hd::bf16* py, cudaStream_t s) {
  // [run]
  const hd::Status status =
      hd::run(linear, {.m = m, .n = n, .k = k}, x(px), w(pw), bias(pb), y(py, ldy), hd::stream(s));
  if (!status.ok()) std::puts(status.message().c_str());
  // [run]
  return status.ok();
}

bool run_batch(Input px, Input pw, const float* pb, hd::bf16* py) {
  // [batch]
  const hd::Status status = hd::run(linear, {m, n, k, batch},
                                    x(px),                 // packed: ld is k, the stride m * k
                                    w(pw, k, 0),           // one weight for the whole batch
                                    bias(pb),              // vectors are shared by default
                                    y(py, ldy, m * ldy));  // rows with padding
  // [batch]
  return status.ok();
}

bool run_with_workspace(Input px, Input pw, const float* pb, hd::bf16* py) {
  const auto allocate = [](std::size_t /*bytes*/) -> void* {
    return nullptr;
  };  // `host` asks for 0.
  // [workspace]
  const std::size_t bytes = hd::workspace_bytes(linear, {m, n, k}, x(px), w(pw), bias(pb), y(py));
  const auto scratch = hd::workspace(allocate(bytes), bytes);  // by cudaMalloc, or from your pool

  std::puts(hd::explain(linear, {m, n, k}, x(px), w(pw), bias(pb), y(py), scratch).c_str());
  const hd::Status status = hd::run(linear, {m, n, k}, x(px), w(pw), bias(pb), y(py), scratch);
  // [workspace]
  return status.ok();
}

bool run_spans(Input px, Input pw, const float* pb, hd::bf16* py) {
  // [mdspan]
  namespace cs = cuda::std;
  using Sizes = cs::dextents<int, 2>;
  const cs::mdspan<const hd::bf16, Sizes, cs::layout_right> xs(px, m, k);
  const cs::mdspan<const hd::bf16, Sizes, cs::layout_left> ws(pw, k, n);

  const hd::Status status = hd::run(linear, {m, n, k}, x(xs), w(ws), bias(pb), y(py));
  // [mdspan]
  return status.ok();
}

bool run_blas(const float* a, const float* b, float* c, cudaStream_t s) {
  constexpr int lda = k, ldb = k, ldc = m;
  const float alpha = 1, beta = 0;
  const auto handle = hd::blas::Handle{.stream = s} | hd::host;
  // [blas]
  using hd::blas::Op;
  const hd::Status status =
      hd::blas::gemm(handle, Op::t, Op::n, m, n, k, &alpha, a, lda, b, ldb, &beta, c, ldc);
  // [blas]
  return status.ok();
}

}  // namespace

int main() {
  std::vector<hd::bf16> xs(batch * m * k), ws(k * n), ys(batch * m * ldy);
  std::vector<float> inputs(k * n), outputs(m * n);
  const bool right = run_once(xs.data(), ws.data(), inputs.data(), ys.data(), nullptr) &&
                     run_batch(xs.data(), ws.data(), inputs.data(), ys.data()) &&
                     run_with_workspace(xs.data(), ws.data(), inputs.data(), ys.data()) &&
                     run_spans(xs.data(), ws.data(), inputs.data(), ys.data()) &&
                     run_blas(inputs.data(), inputs.data(), outputs.data(), nullptr);
  return right ? 0 : 1;
}
