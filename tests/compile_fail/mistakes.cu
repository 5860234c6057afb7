// Mistakes that users make. provoke.hpp says how they are tested.
#include "provoke.hpp"

#include <cuda/std/complex>

#include <complex>
#include <string>

using namespace heddle;

using c32 = cuda::std::complex<float>;

template <class T, class Layout = row_major>
constexpr auto a_of = matrix<"a", T, Layout>;
template <class T, class Layout = col_major>
constexpr auto b_of = matrix<"b", T, Layout>;
template <class T, class Layout = row_major>
constexpr auto d_of = matrix<"d", T, Layout>;
template <class A, class B = A, class D = float>
constexpr auto product = gemm(d_of<D> = matmul(a_of<A>, b_of<B>));

constexpr auto a = a_of<f16>;
constexpr auto b = b_of<f16>;
constexpr auto d = d_of<float>;
constexpr auto bias = per_column<"bias", float>;
constexpr auto shift = scalar<"shift", std::int32_t>;
constexpr auto ab = matmul(a, b);
constexpr auto plain = product<f16>;
constexpr auto fused = gemm(d = ab + bias + shift);

float twice(float x) { return 2 * x; }

struct HoldsString {
  std::string text;
  __host__ __device__ float operator()(float x) const { return x; }
};

struct TakesTwo {
  __host__ __device__ float operator()(float x, float y) const { return x * y; }
};

struct Counts {
  int calls;
  __host__ __device__ float operator()(float x) { return x + static_cast<float>(++calls); }
};

struct ReturnsNothing {
  __host__ __device__ void operator()(float /*x*/) const {}
};

void expressions(float* pointer) {
  // NotADescription: given=Assignment<
  BAD_DESCRIPTION(d = ab);
  // NotADescription: given=int
  BAD_DESCRIPTION(3);
  // NotAnAssignment: given=Matmul<
  BAD_DESCRIPTION(gemm(ab));
  // NoProduct: output="d"
  BAD_DESCRIPTION(gemm(d = a * b));
  // FactorNotAMatrix: factor=Call<Times,
  BAD_DESCRIPTION(gemm(d = matmul(2 * a, b)));
  // FactorNotAMatrix: factor=Matmul<
  BAD_DESCRIPTION(gemm(d = matmul(ab, b)));
  // FactorNotAMatrix: factor=Operand<per_column, "bias"
  BAD_DESCRIPTION(gemm(d = matmul(a, bias)));
  // FactorNotAMatrix: factor=float *
  BAD_DESCRIPTION(gemm(d = matmul(pointer, b)));
  // OutputIsAFactor: output="a"
  BAD_DESCRIPTION(gemm(a = ab));
  // NotANumber: given=float *
  BAD_DESCRIPTION(gemm(d = ab + pointer));
  // NotANumber: given=Bound<
  BAD_DESCRIPTION(gemm(d = ab + bias(pointer)));
  // NotANumber: given=f16
  BAD_DESCRIPTION(gemm(d = ab * f16{}));
  // FunctorIsAPointer: given=float (*)(float)
  BAD_DESCRIPTION(gemm(d = map(twice, ab)));
  // FunctorNotCopyable: functor=HoldsString
  BAD_DESCRIPTION(gemm(d = map(HoldsString{}, ab)));
  // FunctorNotCallable: functor=TakesTwo, arguments=<float>
  BAD_DESCRIPTION(gemm(d = map(TakesTwo{}, ab)));
  // FunctorNotCallable: functor=Counts
  BAD_DESCRIPTION(gemm(d = map(Counts{}, ab)));
  // FunctorNotCallable: functor=ReturnsNothing
  BAD_DESCRIPTION(gemm(d = map(ReturnsNothing{}, ab)));
}

void types() {
  // UnknownElement: operand="a", element=long
  BAD_DESCRIPTION(product<long>);
  // UnknownElement: operand="a", element=const float
  BAD_DESCRIPTION(product<const float>);
  // UnknownElement: operand="d", element=complex<float>
  BAD_DESCRIPTION(product<f16, f16, std::complex<float>>);
  // UnknownElement: operand="b", element=void
  BAD_DESCRIPTION(product<f16, void>);
  // UnknownLayout: operand="a", layout=float
  BAD_DESCRIPTION(gemm(d = matmul(matrix<"a", row_major, float>, b)));
  // UnknownLayout: operand="d", layout=col_interleaved<0>
  BAD_DESCRIPTION(gemm(d_of<float, col_interleaved<0>> = ab));
  // NameShared: name="a"
  BAD_DESCRIPTION(gemm(d = ab + per_row<"a", float>));
  // NameShared: name="d"
  BAD_DESCRIPTION(gemm(d = ab + d_of<float, col_major>));
  // PackedScalar: operand="s"
  BAD_DESCRIPTION(gemm(d = ab * scalar<"s", s4>));
  // BitOutput: output="d"
  BAD_DESCRIPTION(product<b1, b1, b1>);
  // PackedInterleave: operand="a", interleave=3, must_be_multiple_of=2
  BAD_DESCRIPTION(gemm(d = matmul(a_of<s4, col_interleaved<3>>, b_of<s4>)) | host);
  // PackedFactorsDiffer: a=s4, b=float, accumulator=float
  BAD_DESCRIPTION(product<s4, float>);
  // PackedFactorsDiffer: a=u4, b=u4, accumulator=float
  BAD_DESCRIPTION(product<u4> | accumulate<float>);
  // XorNeedsBits: a=f16, b=f16
  BAD_DESCRIPTION(gemm(d = xor_popcount(a, b)));
  // AccumulatorTooNarrow: accumulator=bf16, a=bf16, b=bf16
  BAD_DESCRIPTION(product<bf16> | accumulate<bf16>);
  // AccumulatorTooNarrow: accumulator=float, a=double, b=double
  BAD_DESCRIPTION(product<double> | accumulate<float>);
  // AccumulatorTooNarrow: accumulator=void
  BAD_DESCRIPTION(plain | accumulate<void>);
  // PrecisionNeedsFloat: a=f16, b=f16
  BAD_DESCRIPTION(plain | split_f16);
  // ComplexToReal: output="d", element=float
  BAD_DESCRIPTION(product<c32>);
  // FunctionNeedsReal: function=Relu
  BAD_DESCRIPTION(gemm(d_of<c32> = relu(matmul(a_of<c32>, b_of<c32>))));
}

void clauses() {
  // NotAClause: given=StreamOption
  BAD_DESCRIPTION(plain | stream(nullptr));
  // NotAClause: given=SmsOption
  BAD_DESCRIPTION(plain | (sm80 | max_sms(4)));
  // ClauseMisplaced: clause=<Backend>
  BAD_DESCRIPTION(gemm(d = ab | sm80));
  // ClauseMisplaced: clause=<Stages>
  BAD_DESCRIPTION(gemm((d = ab) | stages<3>));
  // ClauseMisplaced: clause=<Tile>
  BAD_DESCRIPTION((d = ab) | sm80 | tile<64, 64, 64>);
  // ClauseRepeated: clause=Backend
  BAD_DESCRIPTION(plain | sm80 | host);
  // ClauseRepeated: clause=SplitK
  BAD_DESCRIPTION(plain | split_k<2> | split_k_serial<2>);
  // ClauseRepeated: clause=Invariant
  BAD_DESCRIPTION(plain | invariant | invariant);
  // NumberOutOfRange: clause=Stages, given=0, limit=64
  BAD_DESCRIPTION(plain | stages<0>);
  // NumberOutOfRange: clause=Tile, given=-64, limit=1024
  BAD_DESCRIPTION(plain | tile<64, -64, 64>);
  // NumberOutOfRange: clause=Warps, given=0, limit=1024
  BAD_DESCRIPTION(plain | warps<2, 2, 0>);
  // NumberOutOfRange: clause=SplitK, given=100000, limit=65536
  BAD_DESCRIPTION(plain | split_k<100000>);
  // AlignmentNot16: given=8
  BAD_DESCRIPTION(plain | aligned<8>);
  // WmmaShapeNeedsWmma: wmma_shape=Dims<16, 16, 16>
  BAD_DESCRIPTION(plain | mma | wmma_shape<16, 16, 16>);
}

void kernels() {
  // PackedNotAlongK: operand="b", layout=row_major
  BAD_DESCRIPTION(gemm(d = matmul(a_of<s4>, b_of<s4, row_major>)));
  // InterleaveUnsupported: operand="a", interleave=4, at_least=8
  BAD_DESCRIPTION(gemm(d = matmul(a_of<f16, col_interleaved<4>>, b)));
  // NoInstruction: backend=Sm75, a=bf16, b=bf16, accumulator=float
  BAD_DESCRIPTION(product<bf16> | sm75 | mma);
  // NoInstruction: backend=Sm75, a=b1, b=b1
  BAD_DESCRIPTION(product<b1> | sm75);
  // NoInstruction: backend=Sm80, a=float, b=float
  BAD_DESCRIPTION(product<float> | mma);
  // NoInstruction: backend=Sm70, a=f16
  BAD_DESCRIPTION(plain | sm70 | wmma_shape<16, 8, 16>);
  // ClusterNeedsWgmma: backend=Sm80
  BAD_DESCRIPTION(plain | sm80 | cluster<2, 1>);
  // TooManyStages: stages=3, limit=2
  BAD_DESCRIPTION(plain | sm70 | stages<3>);
  // TileNotDivisible: tile=Dims<96, 64, 32>, warps=Dims<4, 1, 1>, step=Dims<16, 16, 16>
  BAD_DESCRIPTION(plain | sm80 | tile<96, 64, 32> | warps<4, 1>);
  // TileNotDivisible: tile=Dims<100, 64, 32>
  BAD_DESCRIPTION(gemm(d_of<float, col_major> = ab) | tile<100, 64, 32>);
  // TileSplitsPieces: tile=Dims<64, 64, 48>
  BAD_DESCRIPTION(gemm(d = matmul(a_of<f16, col_interleaved<32>>, b)) | sm80 | tile<64, 64, 48>);
  // TileLinesRagged: tile=Dims<64, 64, 8>
  BAD_DESCRIPTION(product<std::int8_t> | simt | tile<64, 64, 8>);
  // TooManyThreads: warps=Dims<8, 8, 1>, in_all=64, limit=32
  BAD_DESCRIPTION(plain | sm80 | warps<8, 8>);
  // TooManySums: tile=Dims<128, 128, 32>, warps=Dims<1, 1, 1>, needs_registers=512, limit=256
  BAD_DESCRIPTION(plain | sm80 | tile<128, 128, 32> | warps<1, 1>);
  // TooManySums: tile=Dims<1024, 1024, 32>
  BAD_DESCRIPTION(product<float> | split_f16 | sm80 | tile<1024, 1024, 32>);
  // SharedMemoryExceeded: tile=Dims<256, 128, 64>, stages=4, needs_bytes=196608, limit_bytes=166912
  BAD_DESCRIPTION(plain | sm80 | tile<256, 128, 64> | stages<4>);
  // SharedMemoryExceeded: needs_bytes=2214592512
  BAD_DESCRIPTION(product<double> | simt | tile<32, 1024, 4096> | stages<64>);
}

void hopper() {
  // WgmmaTile: tile=Dims<96, 128, 64>
  BAD_DESCRIPTION(plain | wgmma | tile<96, 128, 64>);
  // WgmmaWarps: tile=Dims<128, 128, 64>, warps=Dims<2, 2, 1>
  BAD_DESCRIPTION(plain | wgmma | tile<128, 128, 64> | warps<2, 2>);
  // WgmmaStages: stages=1
  BAD_DESCRIPTION(plain | wgmma | stages<1>);
  // ClusterTooLarge: given=4, limit=2
  BAD_DESCRIPTION(plain | cluster<4, 1>);
  // ClusterTakesTurns: blocks=2
  BAD_DESCRIPTION(plain | cluster<2, 1> | split_k_serial<4>);
}

void calls(const Problem& size, const f16* in, float* out, cudaStream_t queue) {
  const float* fixed = out;
  // NotAProblem: given=int
  BAD_CALL(plain, 64, 64, 64, a(in), b(in), d(out));
  // NotAProblem: given=Bound<
  BAD_CALL(plain, a(in), b(in), d(out));
  // ArgumentMissing: operand="b"
  BAD_CALL(plain, size, a(in), d(out));
  // ArgumentMissing: operand="d"
  BAD_CALL(plain, size);
  // ArgumentRepeated: argument="a"
  BAD_CALL(plain, size, a(in), a(in, 8), d(out));
  // ArgumentRepeated: argument=StreamOption
  BAD_CALL(plain, size, stream(queue), a(in), b(in), d(out), stream(queue));
  // ArgumentForeign: operand="bias", element=float
  BAD_CALL(plain, size, a(in), b(in), d(out), bias(out));
  // ArgumentForeign: operand="b", element=f16, layout=row_major
  BAD_CALL(plain, size, a(in), b_of<f16, row_major>(in), d(out));
  // ArgumentUnknown: given=cudaStream_t
  BAD_CALL(plain, size, a(in), b(in), d(out), queue);
  // ArgumentUnknown: given=Operand<matrix, "a"
  BAD_CALL(plain, size, a, b(in), d(out));
  // ArgumentMistyped: operand="a", element=f16, given=<float *>
  BAD_CALL(plain, size, a(out), b(in), d(out));
  // ArgumentMistyped: operand="d", element=float, given=<void *>
  BAD_CALL(plain, size, a(in), b(in), d(static_cast<void*>(out)));
  // ArgumentMistyped: operand="d", element=float, given=<float *, double>
  BAD_CALL(plain, size, a(in), b(in), d(out, 64.0));
  // ArgumentMistyped: operand="bias", element=float, given=<float *, int>
  BAD_CALL(fused, size, a(in), b(in), d(out), bias(out, 64), shift(1));
  // ArgumentMistyped: operand="shift"
  BAD_CALL(fused, size, a(in), b(in), d(out), bias(out), shift(0.5));
  // OutputIsConst: output="d"
  BAD_CALL(plain, size, a(in), b(in), d(fixed));
}
