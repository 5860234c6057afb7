/// @file
/// float x half products with float's accuracy, under the names of Ootomo and Yokota's SHGEMM.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/blas.hpp>

#include <algorithm>
#include <utility>

/// The interface of the SHGEMM library (arXiv 2304.04612), in place of its `mtk::shgemm`.
///
/// Matrices are column-major, and `alpha` and `beta` point to host memory. Each flag may also be
/// given as, say, `blas::fixed<op_n>`, so that only the kernels for that value are compiled.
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

/// The original's names for its kernels, which its callers use.
namespace detail {

/// Its kernels for small and for large problems. Heddle chooses a tile for each call instead.
enum kernel_level : int {
  P0,          ///< Small.
  P1,          ///< Large.
  num_levels,  ///< How many there are.
};

}  // namespace detail

// NOLINTEND(readability-identifier-naming)

/// The outcome of a product. Like the original's, it may be ignored.
struct ShgemmResult : Status {
  using Status::operator=;

  /// The level that the original returns. It is always `P1`.
  operator detail::kernel_level() const {  // NOLINT(google-explicit-constructor)
    return detail::P1;
  }
  /// The level says nothing about success: ask `ok()`.
  explicit operator bool() const = delete;
};

/// A stream and a workspace. Calls that may run at the same time need a handle each.
using shgemmHandle_t = blas::Handle;

/// Sets @p handle up, with a workspace of @p workspace_bytes on the current device.
///
/// Hopper's fastest kernels need room in it for a copy of both factors.
/// @returns the allocation's error. After one the handle still works, without a workspace.
inline cudaError_t create(shgemmHandle_t& handle,
                          std::size_t workspace_bytes = std::size_t{256} << 20) {
  handle = {};
  const cudaError_t error = ::cudaMalloc(&handle.workspace, workspace_bytes);
  if (error == cudaSuccess) handle.workspace_bytes = workspace_bytes;
  return error;
}

/// Frees the workspace of @p handle, once the device has finished with it.
inline cudaError_t destroy(shgemmHandle_t& handle) {
  return ::cudaFree(std::exchange(handle, {}).workspace);
}

/// Sends later calls through @p handle to @p stream.
inline void set_cuda_stream(shgemmHandle_t& handle, cudaStream_t stream) {
  handle.stream = handle.cuda_stream = handle.stream_of_both = stream;
}

/// Has later calls through @p handle print their plans, as `explain` gives them, if @p on is not 0.
inline void set_debug_mode(shgemmHandle_t& handle, unsigned on) { handle.debug_mode = on != 0; }

/// Does nothing: the original's levels stand for its own kernels.
inline void enable_kernel_level_fixing(shgemmHandle_t& /*handle*/, detail::kernel_level /*level*/) {
}

/// Does nothing, like #enable_kernel_level_fixing.
inline void disable_kernel_level_fixing(shgemmHandle_t& /*handle*/) {}

/// The type of an `op_c` that was left out.
using Untransposed = std::integral_constant<operation_t, op_n>;

}  // namespace heddle::shgemm

namespace heddle::detail {

/// Runs @p call through @p handle with more @p clauses.
template <blas::Op OpA, blas::Op OpB, blas::Op OpC, class Handle, class Call, class More>
static Status run_shgemm(const Handle& handle, const Call& call, More clauses) {
  return detail::run_blas<OpA, OpB, OpC, true>(blas::operator|(handle, clauses), call);
}

/// Runs @p call on the few kernels that matter most, for a call site whose plain flags would
/// multiply the whole set: Hopper's, and one tile of Ampere's.
template <class Unit, blas::Op OpA, blas::Op OpB, blas::Op OpC, class Call, class Split>
static Status run_on_few_kernels(const blas::Handle& handle, const Call& call, Split split) {
#ifndef HEDDLE_KERNELS
  return detail::run_shgemm<OpA, OpB, OpC>(handle, call, split);  // The error that asks for nvcc.
#else
  constexpr auto built_for = std::ranges::minmax(Unit::architectures);
  constexpr auto one_tile = sm80 | tile<128, 128, 32> | stages<3>;  // It fits in 99 KiB.
  if constexpr (built_for.min < 800) {
    return detail::run_shgemm<OpA, OpB, OpC>(handle, call, split);
  } else {
    if constexpr ((detail::generations_in<Unit>() & detail::only(Generation::sm90)) != 0) {
      const auto on_hopper = [&](const blas::Handle& through) {
        return detail::run_shgemm<OpA, OpB, OpC>(through, call, split | wgmma);
      };
      Status status = on_hopper(handle);
      if (status.code() == StatusCode::workspace_too_small && handle.workspace != nullptr) {
        blas::Handle allocating = handle;
        allocating.workspace = nullptr;
        status = on_hopper(allocating);
      }
      if (status.ok() || status.code() == StatusCode::cuda_error) return status;
    }
    // In a build for Hopper alone this is a last resort, and tf32 can stand in for f16.
    if constexpr (built_for.min == 900 && built_for.max == 900) {
      return detail::run_shgemm<OpA, OpB, OpC>(handle, call, split_tf32 | one_tile);
    } else {
      return detail::run_shgemm<OpA, OpB, OpC>(handle, call, split | one_tile);
    }
  }
#endif
}

/// Runs @p call with its floats split as @p mode says.
template <class Handle, class FlagA, class FlagB, class FlagC, class Mode, class Call>
static Status run_split(const Handle& handle, FlagA op_a, FlagB op_b, FlagC op_c, Mode mode,
                        const Call& call) {
  constexpr int fixed_flags =
      FixedFlag<FlagA> + FixedFlag<FlagB> + FixedFlag<FlagC> + FixedFlag<Mode>;
  const auto with_op = [](const char* name, auto op, auto then) {
    return detail::with_flag<blas::Op::n, blas::Op::t>(name, op, then);
  };
  const auto run_with = [&](auto split) {
    return with_op("op_a", op_a, [&](auto a) {
      return with_op("op_b", op_b, [&](auto b) {
        return with_op("op_c", op_c, [&](auto c) {
          constexpr blas::Op ops[] = {decltype(a)::value, decltype(b)::value, decltype(c)::value};
          if constexpr (fixed_flags <= 2 && std::is_same_v<Handle, blas::Handle>) {
            return detail::run_on_few_kernels<ThisUnit, ops[0], ops[1], ops[2]>(handle, call,
                                                                                split);
          } else {
            return detail::run_shgemm<ops[0], ops[1], ops[2]>(handle, call, split);
          }
        });
      });
    });
  };
  return detail::with_flag<shgemm::fp16, shgemm::tf32>("mode", mode, [&](auto known) {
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
static ShgemmResult shgemm(const blas::BasicHandle<Clauses...>& handle, FlagA op_a, FlagB op_b,
                           Size m, Size n, Size k, const float* alpha, const float* a, Size lda,
                           const f16* b, Size ldb, const float* beta, float* c, Size ldc, Mode mode,
                           FlagC op_c = {}) {
  using Call = heddle::detail::BlasCall<float, f16, float, float>;
  return {heddle::detail::run_split(handle, op_a, op_b, op_c, mode,
                                    Call{{m, n, k}, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}})};
}

/// `op_c(c) = alpha * op_a(a) * op_b(b) + beta * op_c(c)`, m x n, for half `a` and float `b`.
template <blas::Flag<operation_t> FlagA, blas::Flag<operation_t> FlagB, blas::Flag<tc_t> Mode,
          blas::Flag<operation_t> FlagC = Untransposed, class... Clauses>
static ShgemmResult hsgemm(const blas::BasicHandle<Clauses...>& handle, FlagA op_a, FlagB op_b,
                           Size m, Size n, Size k, const float* alpha, const f16* a, Size lda,
                           const float* b, Size ldb, const float* beta, float* c, Size ldc,
                           Mode mode, FlagC op_c = {}) {
  using Call = heddle::detail::BlasCall<f16, float, float, float>;
  return {heddle::detail::run_split(handle, op_a, op_b, op_c, mode,
                                    Call{{m, n, k}, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}})};
}

}  // namespace heddle::shgemm

#include <heddle/core/restore_macros.hpp>
