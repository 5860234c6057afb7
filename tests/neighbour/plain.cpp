// A program without nvcc or CUDA's libraries, among other people's macros and functions.
#ifdef PROVOKE
#include <cuda/std/complex>
using Pair = cuda::std::complex<float>;
Pair operator/(Pair, Pair) = delete;  // This must not cause an error of its own.
#endif

#include "rivals.hpp"
#include "system_headers.hpp"

#include <heddle/shgemm.hpp>

namespace hd = heddle;

static_assert(std::is_same_v<Status, int> && Convex - Complex == 2, "X11's macros are back");

constexpr auto a = hd::matrix<"a", hd::f16, hd::row_major>;
constexpr auto b = hd::matrix<"b", hd::f16, hd::col_major>;
constexpr auto d = hd::matrix<"d", hd::f16, hd::row_major>;
constexpr auto bias = hd::per_column<"bias", hd::f16>;
constexpr auto scale = hd::scalar<"scale", hd::f16>;

struct Twice {
  float operator()(float x) const { return 2 * x; }
};

constexpr auto layer = hd::gemm(d += hd::map(Twice{}, scale* hd::matmul(a, b) + bias));
static_assert(hd::supported(layer | hd::host) && !hd::supported(layer));

bool blas_is_right() {
  constexpr auto op_n = hd::blas::fixed<hd::blas::Op::n>;
  const auto handle = hd::blas::Handle{} | hd::host;
  const hd::f16 two = 2.0F, three = 3.0F;
  hd::f16 c = 1.0F;
  return hd::blas::gemm(handle, op_n, op_n, 1, 1, 1, &two, &two, 1, &three, 1, &three, &c, 1)
             .ok() &&
         __half2float(c) == 2 * 2 * 3 + 3;
}

int main() {
  const hd::f16 two = 2.0F, three = 3.0F, four = 4.0F, five = 5.0F;
  hd::f16 out[] = {1.0F};
  const auto with_arguments = [&](auto function, auto description) {
    return function(description, hd::Problem{1, 1, 1}, a(&two), b(&three), bias(&four), scale(five),
                    d(out));
  };
  const auto run = [](const auto&... all) { return hd::run(all...); };
  const auto measure = [](const auto&... all) { return hd::workspace_bytes(all...); };
#ifdef PROVOKE
  constexpr auto z = hd::matrix<"z", Pair, hd::row_major>;
  (void)hd::run(hd::gemm(z = hd::matmul(a, b) / z) | hd::host, {}, a(nullptr), b(nullptr),
                z(nullptr));
  (void)with_arguments(run, layer);
#endif
  const hd::GemmStatus status = with_arguments(run, hd::host | layer | hd::accumulate<hd::f16>);
  const bool right = status.ok() && __half2float(out[0]) == 1 + 2 * (5 * 2 * 3 + 4) &&
                     with_arguments(measure, layer | hd::host) == 0 &&
                     hd::explain(layer | hd::host).starts_with("host");
  return right && blas_is_right() ? 0 : 1;
}
