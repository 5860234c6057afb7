/// @file
/// Column-major GEMM in cuBLAS's argument order, for code that is written against BLAS.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/heddle.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

/// BLAS's `gemm`, with transposes chosen at run time. Nothing is compiled until it is called.
/// @ingroup front_doors
namespace heddle::blas {

/// What is done to a factor before the product. The values are those of `cublasOperation_t`.
enum class Op : int {
  n,  ///< Nothing.
  t,  ///< It is transposed.
  c,  ///< It is transposed and, if complex, conjugated.
};

/// A flag that is known at compile time.
///
/// A plain flag compiles kernels for each of its values. `fixed<Op::t>` compiles those for one.
template <auto Value>
inline constexpr std::integral_constant<decltype(Value), Value> fixed{};

/// A value of the enumeration @p Enum, plain or `fixed`.
template <class T, class Enum>
concept Flag = std::is_convertible_v<T, Enum>;

/// Where `alpha` and `beta` point.
enum class PointerMode : std::uint8_t {
  host,    ///< To host memory, which the call reads.
  device,  ///< To device memory, which the kernel reads.
};

/// What a cuBLAS handle holds, as a plain value that owns nothing.
/// @tparam Clauses  the clauses that every call through this handle gets, added by `|`
template <class... Clauses>
struct BasicHandle {
  cudaStream_t stream = nullptr;                 ///< The stream that the work is enqueued on.
  void* workspace = nullptr;                     ///< Optional device memory, which adds speed.
  std::size_t workspace_bytes = 0;               ///< The size of #workspace.
  PointerMode pointer_mode = PointerMode::host;  ///< Where `alpha` and `beta` point.
};

/// @p handle with more clauses of the language, such as `split_f16` or `host`.
template <class... Old, class... New>
constexpr BasicHandle<Old..., detail::Clauses<New...>> operator|(BasicHandle<Old...> handle,
                                                                 detail::Clauses<New...> /*more*/) {
  return {handle.stream, handle.workspace, handle.workspace_bytes, handle.pointer_mode};
}

/// A handle with no clauses.
using Handle = BasicHandle<>;

}  // namespace heddle::blas

// Like `run`, the functions below are static: each object keeps the kernels that it was built with.
namespace heddle::detail {

/// A matrix as BLAS passes it.
template <class T>
struct BlasMatrix {
  T* data;               ///< The first element.
  Index ld;              ///< The leading dimension.
  Index batch_stride{};  ///< The distance to the batch's next matrix.
};

/// The arguments of `c = alpha * a * b + beta * c`.
template <class A, class B, class C, class Scalar>
struct BlasCall {
  Problem problem;        ///< The sizes.
  const Scalar* alpha;    ///< The factor of the product.
  BlasMatrix<const A> a;  ///< The left factor.
  BlasMatrix<const B> b;  ///< The right factor.
  const Scalar* beta;     ///< The factor of the old `c`.
  BlasMatrix<C> c;        ///< The addend and the output.
};

/// Calls @p then with @p flag as a compile-time constant: one of @p First and @p Rest.
template <auto First, auto... Rest, class Flag, class Then>
static Status choose(const char* name, Flag flag, Then then) {
  if constexpr (!std::is_enum_v<Flag>) {
    return then(flag);
  } else if (flag == First) {
    return then(blas::fixed<First>);
  } else if constexpr (sizeof...(Rest) > 0) {
    return detail::choose<Rest...>(name, flag, then);
  } else {
    return refuse(StatusCode::invalid_problem,
                  {"`", name, "` is ", static_cast<int>(flag), ", which is not one of its values"});
  }
}

/// Transposing a column-major matrix is reading it as row-major.
template <blas::Op Op>
using BlasLayout = std::conditional_t<Op == blas::Op::n, col_major, row_major>;

/// The factor that @p Op makes of @p operand. For real types `t` and `c` share their kernels.
template <blas::Op Op, class T, class Operand>
constexpr auto blas_factor(Operand operand) {
  if constexpr (Op == blas::Op::c && Complex<T>) {
    return heddle::conj(operand);
  } else {
    return operand;
  }
}

/// Describes and runs @p call.
template <blas::Op OpA, blas::Op OpB, blas::Op OpC, class... Clauses, class A, class B, class C,
          class Scalar>
static Status run_blas(const blas::BasicHandle<Clauses...>& handle,
                       const BlasCall<A, B, C, Scalar>& call) {
  constexpr auto a = matrix<"a", A, BlasLayout<OpA>>;
  constexpr auto b = matrix<"b", B, BlasLayout<OpB>>;
  constexpr auto c = matrix<"c", C, BlasLayout<OpC>>;
  constexpr auto alpha = scalar<"alpha", Scalar>;
  constexpr auto beta = scalar<"beta", Scalar>;
  constexpr auto product =
      heddle::matmul(detail::blas_factor<OpA, A>(a), detail::blas_factor<OpB, B>(b));
  constexpr auto description = (heddle::gemm(c = alpha * product + beta * c) | ... | Clauses{});

  if (call.alpha == nullptr) return refuse(StatusCode::null_pointer, {"`alpha` is null"});
  if (call.beta == nullptr) return refuse(StatusCode::null_pointer, {"`beta` is null"});
  const bool by_value = handle.pointer_mode == blas::PointerMode::host;
  return heddle::run(description, call.problem, by_value ? alpha(*call.alpha) : alpha(call.alpha),
                     by_value ? beta(*call.beta) : beta(call.beta),
                     a(call.a.data, call.a.ld, call.a.batch_stride),
                     b(call.b.data, call.b.ld, call.b.batch_stride),
                     c(call.c.data, call.c.ld, call.c.batch_stride), heddle::stream(handle.stream),
                     heddle::workspace(handle.workspace, handle.workspace_bytes));
}

}  // namespace heddle::detail

namespace heddle::blas {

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
  const detail::BlasCall<T, T, T, Scalar> call{{m, n, k, batch},   alpha, {a, lda, stride_a},
                                               {b, ldb, stride_b}, beta,  {c, ldc, stride_c}};
  return detail::choose<Op::n, Op::t, Op::c>("transa", transa, [&](auto op_a) {
    return detail::choose<Op::n, Op::t, Op::c>("transb", transb, [&](auto op_b) {
      return detail::run_blas<decltype(op_a)::value, decltype(op_b)::value, Op::n>(handle, call);
    });
  });
}

/// `c = alpha * transa(a) * transb(b) + beta * c`, where `c` is m x n and all are column-major.
///
/// As in BLAS, `c` is not read if `beta` is 0, nor `a` and `b` if `alpha` is.
/// @tparam T       `f16`, `bf16`, `float`, `double` or a `cuda::std::complex`. 16-bit types are
///                 summed in `float`.
/// @tparam Scalar  the type of `alpha` and `beta`: @p T, or `float` for a 16-bit @p T
template <class T, class Scalar, Flag<Op> FlagA, Flag<Op> FlagB, class... Clauses>
static Status gemm(const BasicHandle<Clauses...>& handle, FlagA transa, FlagB transb, Size m,
                   Size n, Size k, const Scalar* alpha, const std::type_identity_t<T>* a, Size lda,
                   const std::type_identity_t<T>* b, Size ldb,
                   const std::type_identity_t<Scalar>* beta, T* c, Size ldc) {
  return blas::gemm_strided_batched(handle, transa, transb, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                                    beta, c, ldc, 0, 1);
}

}  // namespace heddle::blas

#include <heddle/core/restore_macros.hpp>
