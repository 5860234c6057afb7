// In each default kernel of each backend, neither the stores that fill a stage nor the loads that
// read it meet a bank conflict. Banks see only an element's size, so one type stands for each.

#include "conflicts.hpp"

#include <cuda/std/complex>

namespace {

using namespace heddle;
using banks::check;
using c32 = cuda::std::complex<float>;
using c64 = cuda::std::complex<double>;
using s8 = std::int8_t;

TEST(StageLayouts, Sm70) {
  check<f16>(sm70 | mma);
  check<float, f16>(sm70 | split_f16);
  check<f16, float>(sm70 | split_f16);
}

TEST(StageLayouts, Sm75) {
  check<f16>(sm75 | mma);
  check<s8>(sm75 | mma);
  check<s4>(sm75 | mma);
  check<b1, b1, true>(sm75 | mma);
  check<float, f16>(sm75 | split_f16);
  check<f16, float>(sm75 | split_f16);
}

TEST(StageLayouts, Sm80) {
  check<f16>(sm80 | mma);
  check<s8>(sm80 | mma);
  check<s4>(sm80 | mma);
  check<b1>(sm80 | mma);
  check<float>(sm80 | tf32);
  check<float, f16>(sm80 | tf32);
  check<float, f16>(sm80 | split_f16);
  check<f16, float>(sm80 | split_f16);
  check<f16, float>(sm80 | split_tf32);
  check<double>(sm80 | mma);
  check<c32>(sm80 | tf32);
  check<c64>(sm80 | mma);
}

TEST(StageLayouts, Sm90) {
  check<f16>(sm90);
  check<s8>(sm90 | wgmma);
  check<float>(sm90 | tf32);
  check<double>(sm90 | mma);
  check<c64>(sm90 | mma);
}

TEST(StageLayouts, Wmma) {
  check<f16>(sm70 | wmma);
  check<f16>(sm80 | wmma);
  check<f16>(sm80 | wmma_shape<32, 8, 16>);
  check<f16>(sm80 | wmma_shape<8, 32, 16>);
  check<s8>(sm75 | wmma);
  check<s8>(sm80 | wmma_shape<32, 8, 16>);
  check<s4>(sm75 | wmma);
  check<b1>(sm80 | wmma);
}

TEST(StageLayouts, Simt) {
  check<float>(sm75 | simt);
  check<float>(sm80 | simt);
  check<f16>(sm80 | simt);
  check<e4m3>(sm80 | simt);
  check<s8>(sm70 | simt);
  check<double>(sm80 | simt);
  check<c64>(sm80 | simt);
}

}  // namespace
