/// @file
/// One class for each way in which the arguments of a BLAS-style call can have the wrong types.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/core/verdict.hpp>

namespace heddle::errors {

/// @cond
// clang-format off
HEDDLE_ERROR(BlasArguments,
  "these are not the arguments of the cuBLAS function of this name: pass a handle, two flags such "
  "as CUBLAS_OP_N or Op::n, and the rest in cuBLAS's order",
  class function);
HEDDLE_ERROR(BlasHandle,
  "the first argument is no handle: pass a heddle::blas::Handle, or include cublas_v2.h and pass "
  "a cublasHandle_t",
  class given);
HEDDLE_ERROR(BlasSize,
  "sizes, leading dimensions and strides must be integers: check the order of the arguments",
  class given);
HEDDLE_ERROR(BlasNotAPointer,
  "alpha, beta and the matrices are passed by pointer: write &alpha, a container's data(), or "
  "nullptr for one that is not used",
  class given);
HEDDLE_ERROR(BlasTables,
  "gemm_batched takes arrays of pointers, and no other function does: change the function, or the "
  "matrices",
  class given);
HEDDLE_ERROR(BlasTypeFlag,
  "this is not a cudaDataType or a cublasComputeType_t: pass a value such as CUDA_R_16F, where "
  "cuBLAS's function has one",
  class given);
HEDDLE_ERROR(BlasUntyped,
  "kernels are compiled for the element types, and void does not tell them: cast the pointer to "
  "its type, or give a matrix's cudaDataType as blas::fixed<CUDA_R_16F>",
  class pointer);
HEDDLE_ERROR(BlasElement,
  "this is no element type: cast the pointer to __half, __nv_bfloat16, float, double, cuComplex, "
  "cuDoubleComplex, int8_t or int32_t",
  class element);
HEDDLE_ERROR(BlasScalarsDiffer,
  "alpha and beta must have the same type: change one",
  class alpha, class beta);
// clang-format on
/// @endcond

}  // namespace heddle::errors

#include <heddle/core/restore_macros.hpp>
