/// @file
/// A BLAS call as a description, run by the reference BLAS's rules.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/blas/handle.hpp>
#include <heddle/blas/scratch.hpp>

#include <cstdio>
#include <cstring>

namespace heddle::detail {

/// A matrix, or a batch of them, as BLAS passes it.
template <class T>
struct BlasMatrix {
  T* data;                    ///< The first element.
  Index ld;                   ///< The leading dimension.
  Index batch_stride{};       ///< The distance to the batch's next matrix.
  T* const* table = nullptr;  ///< A pointer for each matrix, in place of #data.

  /// The @p operand, bound to it.
  template <class Operand>
  [[nodiscard]] auto as(Operand operand) const {
    return table != nullptr ? operand(heddle::pointer_array(table), ld)
                            : operand(data, ld, batch_stride);
  }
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

/// Transposing a column-major matrix is reading it as row-major.
template <blas::Op Op>
using BlasLayout = std::conditional_t<Op == blas::Op::n, col_major, row_major>;

/// The factor that @p Op makes of @p operand. For real types `t` and `c` share their kernels.
template <blas::Op Op, class Operand>
constexpr auto blas_factor(Operand operand) {
  if constexpr (Op == blas::Op::c && Complex<typename Operand::Element>) {
    return heddle::conj(operand);
  } else {
    return operand;
  }
}

/// The operands and the description of a @p Call through a @p Handle, with these flags.
template <class Handle, class Call, blas::Op OpA, blas::Op OpB, blas::Op OpC = blas::Op::n>
struct BlasGemm;
/// @cond
template <class... Clauses, class A, class B, class C, class Scalar, blas::Op OpA, blas::Op OpB,
          blas::Op OpC>
struct BlasGemm<blas::BasicHandle<Clauses...>, BlasCall<A, B, C, Scalar>, OpA, OpB, OpC> {
  static constexpr auto a = matrix<"a", A, BlasLayout<OpA>>;
  static constexpr auto b = matrix<"b", B, BlasLayout<OpB>>;
  static constexpr auto c = matrix<"c", C, BlasLayout<OpC>>;
  static constexpr auto alpha = scalar<"alpha", Scalar>;
  static constexpr auto beta = scalar<"beta", Scalar>;
  static constexpr auto product =
      heddle::matmul(detail::blas_factor<OpA>(a), detail::blas_factor<OpB>(b));
  // The two signs cost no instruction. They make the first term -0 when alpha is 0, and that is
  // the one number whose addition changes nothing: +0 would turn a -0 in `beta * c` into +0.
  static constexpr auto description =
      (heddle::gemm(c = -(alpha * -product) + beta * c) | ... | Clauses{});
  using Description = std::remove_const_t<decltype(description)>;
};
/// @endcond

/// The value at @p scalar, which the caller may have stored as cuBLAS's complex type.
template <class Scalar>
Scalar read_scalar(const Scalar* scalar) {
  Scalar value;
  std::memcpy(static_cast<void*>(&value), scalar, sizeof(Scalar));
  return value;
}

/// Whether the value at @p scalar is @p number.
template <class Scalar>
bool scalar_is(const Scalar* scalar, int number) {
  return detail::widen(detail::read_scalar(scalar)) == detail::convert<Common<Scalar>>(number);
}

// Like `run`, the functions below are static: each object keeps the kernels that it was built with.

/// Runs @p description on the stream of @p handle, in its workspace or else in a Scratch.
/// @tparam Debugs  whether the handle's `debug_mode` counts
template <bool Debugs, class Handle, class G, class... Operands>
static Status run_through(const Handle& handle, const G& description, const Problem& problem,
                          const Operands&... operands) {
  const auto stream = heddle::stream(detail::stream_of(handle));
  const auto run_in = [&](void* data, std::size_t bytes) -> Status {
    const auto workspace = heddle::workspace(data, bytes);
    if constexpr (Debugs) {
      if (handle.debug_mode)
        std::fputs(heddle::explain(description, problem, operands..., workspace).c_str(), stdout);
    }
    return heddle::run(description, problem, operands..., stream, workspace);
  };
  if constexpr (!Schedule<G>::on_host) {
    if (handle.workspace == nullptr && handle.may_allocate) {
      const std::size_t bytes = heddle::workspace_bytes(description, problem, operands...);
      if (bytes > 0) return run_in(Scratch<ThisUnit>(bytes, stream.stream).data(), bytes);
    }
  }
  return run_in(handle.workspace, handle.workspace_bytes);
}

/// Runs @p call through @p handle.
template <blas::Op OpA, blas::Op OpB, blas::Op OpC = blas::Op::n, bool Debugs = false, class Handle,
          class Call>
static Status run_blas(const Handle& handle, const Call& call) {
  using Gemm = BlasGemm<Handle, Call, OpA, OpB, OpC>;
  Problem problem = call.problem;
  const bool has_output = problem.m != 0 && problem.n != 0 && problem.batch != 0;
  // With k of 0 there is no product, rather than one of 0 that an infinite alpha would make NaN.
  const bool has_product = has_output && problem.k != 0;
  if (has_product && call.alpha == nullptr)
    return detail::refuse(StatusCode::null_pointer, {"`alpha` is null"});
  if (has_output && call.beta == nullptr)
    return detail::refuse(StatusCode::null_pointer, {"`beta` is null"});

  const bool by_value = handle.pointer_mode == blas::PointerMode::host;
  const auto bind = [&](auto operand, const auto* scalar, bool used) {
    if (!used) return operand(0);
    return by_value ? operand(detail::read_scalar(scalar)) : operand(scalar);
  };
  // The quick return, which keeps each bit of `c`. An empty batch still has its strides checked.
  if (by_value && has_output && problem.batch > 0 && detail::scalar_is(call.beta, 1) &&
      (!has_product || detail::scalar_is(call.alpha, 0)))
    problem.batch = 0;
  return detail::run_through<Debugs>(handle, Gemm::description, problem,
                                     bind(Gemm::alpha, call.alpha, has_product),
                                     bind(Gemm::beta, call.beta, has_output), call.a.as(Gemm::a),
                                     call.b.as(Gemm::b), call.c.as(Gemm::c));
}

}  // namespace heddle::detail

#include <heddle/core/restore_macros.hpp>
