// Kernels in a file with other people's macros, functions and kernels, and with unusual flags.
#include "rivals.hpp"
#include "system_headers.hpp"

#include "crowded.hpp"

namespace hd = heddle;

namespace {

__host__ __device__ neighbour::Visit here_and_now() {
  neighbour::Visit visit{};
#ifdef __CUDA_ARCH__
  asm volatile("mov.u32 %0, %%smid;" : "=r"(visit.sm));
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(visit.nanoseconds));
#endif
  return visit;
}

__global__ void record_start(neighbour::Visit* visit) {
  __shared__ neighbour::Visit seen[3];
  seen[threadIdx.x % 3] = here_and_now();
  __syncthreads();
  *visit = seen[blockIdx.x];
}

}  // namespace

// It is global, and so brings the rivals into reach of every call that takes an expression.
struct Record {
  neighbour::Visit* visits;
  std::int64_t n;

  __host__ __device__ float operator()(float x, std::int64_t i, std::int64_t j) const {
    visits[i * n + j] = here_and_now();
    return x;
  }
};

namespace neighbour {
namespace {

constexpr auto a = hd::matrix<"a", hd::f16, hd::row_major>;
constexpr auto b = hd::matrix<"b", hd::f16, hd::col_major>;
constexpr auto d = hd::matrix<"d", hd::f16, hd::row_major>;
constexpr auto bias = hd::per_column<"bias", hd::f16>;

auto describe(Record record) {
  return hd::gemm(d = hd::map(record, hd::matmul(a, b) + bias, hd::row, hd::column)) |
         hd::tile<64, 64, 64> | hd::aligned<16>;
}

hd::GemmStatus run_with(auto clauses, const Call& c) {
  return hd::run(describe({c.visits, c.problem.n}) | clauses, c.problem, a(c.a), b(c.b),
                 bias(c.bias), d(c.d), hd::workspace(c.workspace, c.workspace_bytes),
                 hd::max_sms(c.max_sms), hd::programmatic_launch(c.programmatic_launch));
}

}  // namespace

hd::GemmStatus run_recorded(const Call& c) { return run_with(hd::raster<1>, c); }

hd::GemmStatus run_in_turns(const Call& c) { return run_with(hd::mma | hd::split_k_serial<2>, c); }

hd::GemmStatus run_as_blas(const Call& c) {
  using hd::blas::fixed, hd::blas::Op;
  const auto handle = hd::blas::Handle{} | hd::mma | hd::tile<64, 64, 64> | hd::aligned<16>;
  const hd::Problem& p = c.problem;
  const float one = 1, zero = 0;
  return hd::blas::gemm(handle, fixed<Op::t>, fixed<Op::n>, p.n, p.m, p.k, &one, c.b, p.k, c.a, p.k,
                        &zero, c.d, p.n);
}

std::string kernels() { return hd::explain(describe({})); }

const void* witness() { return reinterpret_cast<const void*>(record_start); }

}  // namespace neighbour
