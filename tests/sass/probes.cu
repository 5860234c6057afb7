// The kernels whose machine code test_machine_code.py reads. ARCHITECTURE chooses those to build
// for one architecture, and without it they are the ones to build for all at once.
#include "kernels.hpp"

namespace sass {

using c64 = cuda::std::complex<double>;
using s8 = std::int8_t;

inline constexpr auto small = tile<64, 64, 64> | aligned<16> | split_k<1>;

extern const bool compiled[] = {
#if ARCHITECTURE == 70
    Gemm<struct MmaF16, f16>::all(sm70),
    Gemm<struct MmaF16Turned, f16, col_major, row_major>::largest(sm70, mma),
    Gemm<struct MmaSplit, float>::largest(sm70, split_f16),
    Gemm<struct WmmaF16, f16>::largest(sm70, wmma),
    Gemm<struct SimtF32, float>::largest(sm70, simt),
    Gemm<struct SimtS8, s8>::largest(sm70, simt),
#elif ARCHITECTURE == 75
    Gemm<struct MmaF16, f16>::all(sm75),          Gemm<struct MmaS8, s8>::largest(sm75, mma),
    Gemm<struct MmaS4, s4>::largest(sm75, mma),   Gemm<struct MmaB1, b1>::largest(sm75, mma),
    Gemm<struct WmmaS8, s8>::largest(sm75, wmma),
#elif ARCHITECTURE == 80
    Gemm<struct MmaF16, f16>::all(sm80),
    Gemm<struct MmaS8, s8>::largest(sm80, mma),
    Gemm<struct MmaS4, s4>::largest(sm80, mma),
    Gemm<struct MmaTf32, float>::largest(sm80, tf32),
    Gemm<struct MmaSplit, float>::largest(sm80, split_f16),
    Gemm<struct MmaF64, double>::largest(sm80, mma),
    Gemm<struct MmaC64, c64>::largest(sm80, mma),
    Gemm<struct WmmaBf16, bf16>::largest(sm80, wmma),
    Gemm<struct SimtF32, float>::largest(sm80, simt),
#elif ARCHITECTURE == 90
    Gemm<struct WgmmaBf16, bf16>::all(sm90 | wgmma | aligned<16>),
    Gemm<struct MmaF64, double>::largest(sm90, mma),
    ScaledGemm<struct WgmmaWidening, bf16, u4>::all(sm90 | wgmma | aligned<16>),
    ScaledGemm<struct WgmmaScaling, e4m3, e4m3>::all(sm90 | wgmma | aligned<16>),
#else
    Gemm<struct Any, f16>::all(small),
    Gemm<struct Turing, f16>::all(small | sm75),
#endif
};

}  // namespace sass
