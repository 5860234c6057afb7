// A policy that is added from outside the library, and checked against a plain loop.
// nvcc builds it for a GPU. The host's compiler builds it for the tests' emulator.

#include <heddle/heddle.hpp>

#include <algorithm>
#include <cstdio>
#include <random>

namespace hd = heddle;

// [policy]
namespace be = heddle::backends;

// A warp is a grid of 4 x 8 lanes, each with 8 x 8 sums, which it keeps in pairs.
template <class P>
struct Half2Mma {
  using Sum = hd::f16;
  using ReaderA = be::RunReader<typename P::Left, true, hd::f16, 8>;    // a lane's 8 rows of a
  using ReaderB = be::RunReader<typename P::Right, false, hd::f16, 8>;  // its 8 columns of b
  using Accumulator = be::Array<be::Array<__half2, 4>, 8>;

  static constexpr int m = 32, n = 64, k = 1;  // one step of the warp
  static constexpr int sum_registers = 32;     // the size of an Accumulator
  static constexpr int rate = 256;             // multiply-adds of an SM in a clock, roughly
  static constexpr auto instruction = be::Spelling{} + "half2 outer product";

  HEDDLE_DEVICE static void multiply(Accumulator& sums, const typename ReaderA::Fragment& a,
                                     const typename ReaderB::Fragment& b) {
    HEDDLE_UNROLL
    for (int i = 0; i < 8; ++i) {
      HEDDLE_UNROLL
      for (int j = 0; j < 4; ++j)
        sums[i][j] += __half2(a[i], a[i]) * __half2(b[2 * j], b[2 * j + 1]);  // one HFMA2
    }
  }

  // Writes the sums to shared memory, in rows that are `stride` bytes apart.
  HEDDLE_DEVICE static void store(const Accumulator& sums, char* to, int stride) {
    char* columns = to + ReaderB::row_of(0) * sizeof(Sum);
    HEDDLE_UNROLL
    for (int i = 0; i < 8; ++i)
      be::ptx::store_shared(columns + ReaderA::row_of(i) * stride, sums[i]);
  }
};
// [policy]

// [backend]
struct Half2Backend {
  static constexpr const char* name = "half2";            // for `explain`
  static constexpr const char* needs = "sm_70 or later";  // for refusals
  static constexpr auto runs_in = be::since(be::Generation::sm70);
  static constexpr bool asynchronous = false;     // it does without cp.async
  static constexpr int shared_bytes = 48 * 1024;  // the most that a block may have

  template <class P>
  using Catalogue = be::Types<be::Row<P::template is<hd::f16, hd::f16>, be::Family::simt,
                                      Half2Mma<P>, be::MediumTiles<16>>>;
};
// [backend]

// [use]
constexpr auto a = hd::matrix<"a", hd::f16, hd::col_major>;
constexpr auto b = hd::matrix<"b", hd::f16, hd::row_major>;
constexpr auto c = hd::matrix<"c", float, hd::row_major>;
constexpr auto rectified = hd::gemm(c = hd::relu(hd::matmul(a, b))) | be::use<Half2Backend>;

constexpr auto packed =
    rectified | hd::accumulate<hd::f16> | hd::tile<64, 128, 16> | hd::split_k<1> | hd::aligned<16>;

static_assert(be::Mma<hd::lowered_t<decltype(packed), Half2Backend>::Mma>);
static_assert(!hd::supported(rectified | hd::accumulate<float>));  // no row takes float sums
// [use]

namespace {

// Several tiles each way, ragged in all three directions.
constexpr int m = 136, n = 152, k = 37;

struct Operands {
  alignas(16) hd::f16 a[k][m];
  alignas(16) hd::f16 b[k][n];
  alignas(16) float c[m][n];
};

// Returns whether `packed` gives what a plain loop does. The host and the kernel share `operands`.
bool is_right(Operands& operands, bool (*finish)()) {
  // Sums of such small integers are exact in f16, in any order.
  std::minstd_rand random(1);
  const auto small = [&] { return hd::f16(static_cast<float>(random() % 9) - 4); };
  for (int p = 0; p < k; ++p) {
    for (hd::f16& value : operands.a[p]) value = small();
    for (hd::f16& value : operands.b[p]) value = small();
  }
  for (auto& row : operands.c) std::ranges::fill(row, -1.0F);

  std::fputs(hd::explain(packed).c_str(), stdout);
  const hd::Status status =
      hd::run(packed, {m, n, k}, a(operands.a[0]), b(operands.b[0]), c(operands.c[0]));
  if (!status.ok() || !finish()) {
    std::puts(status.ok() ? "The kernel failed." : status.message().c_str());
    return false;
  }

  int wrong = 0;
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int p = 0; p < k; ++p) sum += float{operands.a[p][i]} * float{operands.b[p][j]};
      if (operands.c[i][j] != std::max(sum, 0.0F)) ++wrong;
    }
  }
  std::printf("%d of %d results are wrong.\n", wrong, m * n);
  return wrong == 0;
}

}  // namespace

int main() {
#ifdef __CUDACC__
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
    std::puts("Skipped: there is no GPU.");
    return 77;
  }
  Operands* operands = nullptr;
  if (cudaMallocManaged(&operands, sizeof(Operands)) != cudaSuccess) return 1;
  return is_right(*operands, [] { return cudaDeviceSynchronize() == cudaSuccess; }) ? 0 : 1;
#else
  static Operands operands;
  return is_right(operands, [] { return true; }) ? 0 : 1;
#endif
}
