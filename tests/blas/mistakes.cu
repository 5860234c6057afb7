// cuBLAS call sites that the door does not take, in the form of ../compile_fail/mistakes.cu.
#include <heddle/blas.hpp>

#include <cublas_v2.h>

#include <complex>
#include <vector>

#ifdef PROVOKE
using namespace heddle;

constexpr cublasOperation_t op = CUBLAS_OP_N;

cublasStatus_t sites(cublasHandle_t h, float* f, const float* cf, __half* x, void* v,
                     std::complex<float>* z, float** table, std::vector<float>& vector) {
  cublasStatus_t s = CUBLAS_STATUS_SUCCESS;
  // BlasArguments: function=PlainGemm
  s = blas::gemm(h, 'N', 'N', 1, 1, 1, f, f, 1, f, 1, f, f, 1);
  // BlasArguments: function=StridedGemm
  if (blas::gemm_strided_batched(h, op, op, 1, 1, 1, f, f, 1, f, 1, f, f, 1) != s) return s;
  // BlasArguments: function=BatchedGemm
  blas::gemm_batched(op, op, 1, 1, 1, f, table, 1, table, 1, f, table, 1, 1);
  // BlasHandle: given=cublasHandle_t *
  s = blas::gemm(&h, op, op, 1, 1, 1, f, f, 1, f, 1, f, f, 1);
  // BlasSize: given=float *
  s = blas::gemm(h, op, op, 1, 1, 1, f, f, f, 1, 1, f, f, 1);
  // BlasSize: given=double
  s = blas::gemm(h, op, op, 1e3, 1, 1, f, f, 1, f, 1, f, f, 1);
  // BlasNotAPointer: given=float
  s = blas::gemm(h, op, op, 1, 1, 1, 1.0f, f, 1, f, 1, 0.0f, f, 1);
  // BlasNotAPointer: given=vector<float
  s = blas::gemm(h, op, op, 1, 1, 1, f, vector, 1, f, 1, f, f, 1);
  // BlasTables: given=float **
  s = blas::gemm(h, op, op, 1, 1, 1, f, table, 1, table, 1, f, table, 1);
  // BlasTables: given=float *
  s = blas::gemm_batched(h, op, op, 1, 1, 1, f, f, 1, f, 1, f, f, 1, 1);
  // BlasTypeFlag: given=int
  s = blas::gemm(h, op, op, 1, 1, 1, f, f, 0, 1, f, 0, 1, f, f, 0, 1);
  // BlasUntyped: pointer=void *
  s = blas::gemm(h, op, op, 1, 1, 1, v, v, CUDA_R_16F, 1, v, CUDA_R_16F, 1, v, v, CUDA_R_16F, 1,
                 CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  // BlasElement: element=complex<float>
  s = blas::gemm(h, op, op, 1, 1, 1, z, z, 1, z, 1, z, z, 1);
  // BlasScalarsDiffer: alpha=__half, beta=float
  s = blas::gemm(h, op, op, 1, 1, 1, x, x, 1, x, 1, f, x, 1);
  // OutputIsConst: output=const float *
  s = blas::gemm(blas::Handle{}, op, op, 1, 1, 1, f, f, 1, f, 1, f, cf, 1);
  // PrecisionNeedsFloat: a=__half, b=__half
  static_cast<void>(
      blas::gemm(blas::Handle{} | tf32, blas::Op::n, blas::Op::t, 1, 1, 1, x, x, 1, x, 1, x, x, 1)
          .ok());
  // TooManyStages: stages=4
  return blas::gemm(h | sm75 | stages<4>, op, op, 1, 1, 1, x, x, 1, x, 1, x, x, 1);
}
#endif
