// A functor that is not `__device__` is fine on `host`. With PROVOKE it is run on a GPU, where nvcc
// left to itself would only warn, and build a kernel that does nothing.
#include <heddle/heddle.hpp>

using namespace heddle;

struct OnlyOnHost {
  float operator()(float x) const { return 2 * x; }
};

#ifdef PROVOKE
constexpr auto backend = sm80;
#else
constexpr auto backend = host;
#endif

Status doubled(const Problem& size, const float* in, float* out) {
  constexpr auto a = matrix<"a", float, row_major>;
  constexpr auto d = matrix<"d", float, row_major>;
  constexpr auto g = gemm(d = map(OnlyOnHost{}, matmul(a, a))) | tile<32, 32, 8> | aligned<16>;
  return run(g | backend, size, a(in), d(out));
}
