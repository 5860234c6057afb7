/// @file
/// float x half products with float's accuracy, under the names of Ootomo and Yokota's SHGEMM.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/blas.hpp>

/// The interface of the SHGEMM library (arXiv 2304.04612), in place of its `mtk::shgemm`.
///
/// Matrices are column-major, and `alpha` and `beta` point to host memory. Each flag may also be
/// given as, say, `blas::fixed<op_n>`, which halves the number of kernels to compile.
/// @ingroup front_doors
namespace heddle::shgemm {

// NOLINTBEGIN(readability-identifier-naming): these are the original's spellings.

/// How a matrix is stored.
enum operation_t : int {
  op_n,  ///< As it is.
  op_t,  ///< Transposed.
};

/// What each float is split into.
enum tc_t : int {
  fp16,  ///< Two f16 values, as by the clause `split_f16`. The faster one.
  tf32,  ///< Two tf32 values, as by `split_tf32`. It has float's range, and needs SM80.
};

// NOLINTEND(readability-identifier-naming)

/// A stream and a workspace. Calls that may run at the same time need a handle each.
using shgemmHandle_t = blas::Handle;

/// Sets @p handle up, with a workspace of @p workspace_bytes on the current device.
///
/// Hopper's fastest kernels need room in it for a copy of both factors.
/// @returns the allocation's error. After one the handle still works, without a workspace.
inline cudaError_t create(shgemmHandle_t& handle, std::size_t workspace_bytes = 256 << 20) {
  handle = {};
  const cudaError_t error = cudaMalloc(&handle.workspace, workspace_bytes);
  if (error == cudaSuccess) handle.workspace_bytes = workspace_bytes;
  return error;
}

/// Frees the workspace of @p handle, once the device has finished with it.
inline cudaError_t destroy(shgemmHandle_t& handle) {
  return cudaFree(std::exchange(handle, {}).workspace);
}

/// Sends later calls through @p handle to @p stream.
inline void set_cuda_stream(shgemmHandle_t& handle, cudaStream_t stream) { handle.stream = stream; }

/// The type of an `op_c` that was left out.
using Untransposed = std::integral_constant<operation_t, op_n>;

}  // namespace heddle::shgemm

namespace heddle::detail {

/// Runs @p call with its floats split as @p mode says.
template <class Handle, class Call>
static Status run_split(const Handle& handle, auto op_a, auto op_b, auto op_c, auto mode,
                        const Call& call) {
  const auto with_op = [](const char* name, auto op, auto then) {
    return detail::choose<shgemm::op_n, shgemm::op_t>(name, op, [&](auto known) {
      return then(blas::fixed<static_cast<blas::Op>(decltype(known)::value)>);
    });
  };
  const auto run_with = [&](auto split) {
    return with_op("op_a", op_a, [&](auto a) {
      return with_op("op_b", op_b, [&](auto b) {
        return with_op("op_c", op_c, [&](auto c) {
          return detail::run_blas<decltype(a)::value, decltype(b)::value, decltype(c)::value>(
              handle | split, call);
        });
      });
    });
  };
  return detail::choose<shgemm::fp16, shgemm::tf32>("mode", mode, [&](auto known) {
    if constexpr (decltype(known)::value == shgemm::fp16) {
      return run_with(split_f16);
    } else {
      return run_with(split_tf32);
    }
  });
}

}  // namespace heddle::detail

namespace heddle::shgemm {

/// `op_c(c) = alpha * op_a(a) * op_b(b) + beta * op_c(c)`, m x n, for float `a` and half `b`.
template <blas::Flag<operation_t> FlagA, blas::Flag<operation_t> FlagB, blas::Flag<tc_t> Mode,
          blas::Flag<operation_t> FlagC = Untransposed, class... Clauses>
static Status shgemm(const blas::BasicHandle<Clauses...>& handle, FlagA op_a, FlagB op_b, Size m,
                     Size n, Size k, const float* alpha, const float* a, Size lda, const f16* b,
                     Size ldb, const float* beta, float* c, Size ldc, Mode mode, FlagC op_c = {}) {
  using Call = detail::BlasCall<float, f16, float, float>;
  return detail::run_split(handle, op_a, op_b, op_c, mode,
                           Call{{m, n, k}, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}});
}

/// `op_c(c) = alpha * op_a(a) * op_b(b) + beta * op_c(c)`, m x n, for half `a` and float `b`.
template <blas::Flag<operation_t> FlagA, blas::Flag<operation_t> FlagB, blas::Flag<tc_t> Mode,
          blas::Flag<operation_t> FlagC = Untransposed, class... Clauses>
static Status hsgemm(const blas::BasicHandle<Clauses...>& handle, FlagA op_a, FlagB op_b, Size m,
                     Size n, Size k, const float* alpha, const f16* a, Size lda, const float* b,
                     Size ldb, const float* beta, float* c, Size ldc, Mode mode, FlagC op_c = {}) {
  using Call = detail::BlasCall<f16, float, float, float>;
  return detail::run_split(handle, op_a, op_b, op_c, mode,
                           Call{{m, n, k}, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}});
}

}  // namespace heddle::shgemm

#include <heddle/core/restore_macros.hpp>
