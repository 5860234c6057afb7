/// @file
/// Column-major GEMM in cuBLAS's argument order, for code that is written against BLAS.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/blas/call_site.hpp>

#include <type_traits>
#include <utility>

/// BLAS's `gemm`, with transposes chosen at run time. Nothing is compiled until it is called.
/// @ingroup front_doors
namespace heddle::blas {

// Like `run`, these functions are static: each object keeps the kernels that it was built with.

/// #gemm for each of @p batch sets of matrices, which lie `stride` elements apart.
///
/// A @p stride_a or @p stride_b of 0 shares that factor across the batch.
template <class T, class Scalar, Flag<Op> FlagA, Flag<Op> FlagB, class... Clauses>
static Status gemm_strided_batched(const BasicHandle<Clauses...>& handle, FlagA transa,
                                   FlagB transb, Size m, Size n, Size k, const Scalar* alpha,
                                   const std::type_identity_t<T>* a, Size lda, Size stride_a,
                                   const std::type_identity_t<T>* b, Size ldb, Size stride_b,
                                   const std::type_identity_t<Scalar>* beta, T* c, Size ldc,
                                   Size stride_c, Size batch) {
  return detail::run_site<detail::StridedGemm>(handle, transa, transb, m, n, k, alpha, a, lda,
                                               stride_a, b, ldb, stride_b, beta, c, ldc, stride_c,
                                               batch);
}

/// `c = alpha * transa(a) * transb(b) + beta * c`, where `c` is m x n and all are column-major.
///
/// As in BLAS, `c` is not read if `beta` is 0. If `alpha` or @p k is 0, `a` and `b` are not read
/// and `c` becomes `beta * c`.
/// @tparam T       `f16`, `bf16`, `float`, `double` or a `cuda::std::complex`. 16-bit types are
///                 summed in `float`.
/// @tparam Scalar  the type of `alpha` and `beta`: @p T, or `float` for a 16-bit @p T
template <class T, class Scalar, Flag<Op> FlagA, Flag<Op> FlagB, class... Clauses>
static Status gemm(const BasicHandle<Clauses...>& handle, FlagA transa, FlagB transb, Size m,
                   Size n, Size k, const Scalar* alpha, const std::type_identity_t<T>* a, Size lda,
                   const std::type_identity_t<T>* b, Size ldb,
                   const std::type_identity_t<Scalar>* beta, T* c, Size ldc) {
  return detail::run_site<detail::PlainGemm>(handle, transa, transb, m, n, k, alpha, a, lda, b, ldb,
                                             beta, c, ldc);
}

/// The same for the @p arguments of `cublasSgemm` and its like, `cublasSgemmEx` or `cublasGemmEx`.
///
/// The handle, the flags and the complex types may be cuBLAS's, and each matrix may have its own
/// element type. That is the pointer's, or for a pointer to void that of a `fixed` `cudaDataType`.
/// @tparam Deduced  keeps calls that give template arguments for the function above
/// @returns a CublasResult if the handle or a flag is cuBLAS's, and otherwise a Status
template <int Deduced = 0, class AnyHandle = Handle, class... Arguments>
  requires detail::TakenByPlace<detail::PlainGemm, AnyHandle, Arguments...>
static detail::BlasOutcome<detail::PlainGemm, AnyHandle, Arguments...> gemm(
    const AnyHandle& handle, Arguments&&... arguments) {
  return detail::run_site<detail::PlainGemm>(handle, std::forward<Arguments>(arguments)...);
}

/// #gemm for the @p arguments of `cublasSgemmStridedBatched` and its like, or of
/// `cublasGemmStridedBatchedEx`.
template <int Deduced = 0, class AnyHandle = Handle, class... Arguments>
  requires detail::TakenByPlace<detail::StridedGemm, AnyHandle, Arguments...>
static detail::BlasOutcome<detail::StridedGemm, AnyHandle, Arguments...> gemm_strided_batched(
    const AnyHandle& handle, Arguments&&... arguments) {
  return detail::run_site<detail::StridedGemm>(handle, std::forward<Arguments>(arguments)...);
}

/// #gemm for the @p arguments of `cublasSgemmBatched` and its like, or of `cublasGemmBatchedEx`.
///
/// Each matrix is a table of pointers, in device memory.
template <class AnyHandle = Handle, class... Arguments>
  requires detail::BlasShaped<detail::BatchedGemm, AnyHandle, Arguments...>
static detail::BlasOutcome<detail::BatchedGemm, AnyHandle, Arguments...> gemm_batched(
    const AnyHandle& handle, Arguments&&... arguments) {
  return detail::run_site<detail::BatchedGemm>(handle, std::forward<Arguments>(arguments)...);
}

// All other calls get an error. An ellipsis is the worst match that there is, so these take no call
// from a function of the user's that has the same name.
/// @cond
detail::Rejected<errors::BlasArguments<detail::PlainGemm>, detail::AnyResult> gemm(...);
detail::Rejected<errors::BlasArguments<detail::StridedGemm>, detail::AnyResult>
gemm_strided_batched(...);
detail::Rejected<errors::BlasArguments<detail::BatchedGemm>, detail::AnyResult> gemm_batched(...);
/// @endcond

}  // namespace heddle::blas

#include <heddle/core/restore_macros.hpp>
