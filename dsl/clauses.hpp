/// @file
/// Descriptions, and the clauses that say how to compute them.
#pragma once

#include <heddle/backends/tile/geometry.hpp>
#include <heddle/backends/tile/view.hpp>
#include <heddle/core/types.hpp>
#include <heddle/dsl/expressions.hpp>

#include <boost/hana/tuple.hpp>

namespace heddle {

namespace backends {
struct Sm70;
struct Sm75;
struct Sm80;
struct Sm90;
struct Host;
}  // namespace backends

/// What a clause can set. Each may be set once.
namespace detail::keys {
struct Backend;     ///< `sm80` and the like.
struct Family;      ///< `mma` and the like.
struct WmmaShape;   ///< `wmma_shape`.
struct Tile;        ///< `tile`.
struct Warps;       ///< `warps`.
struct Stages;      ///< `stages`.
struct Accumulate;  ///< `accumulate`.
struct Precision;   ///< `tf32` and the like.
struct SplitK;      ///< `split_k` or `split_k_serial`.
struct Raster;      ///< `raster`.
struct Cluster;     ///< `cluster`.
struct Aligned;     ///< `aligned`.
struct Invariant;   ///< `invariant`.
}  // namespace detail::keys

namespace detail {

/// A constant as a type.
template <auto Value>
using Constant = std::integral_constant<decltype(Value), Value>;

/// The value of `split_k` (with @p Serial, of `split_k_serial`).
template <int N, bool Serial>
struct Slices {
  static constexpr int value = N;         ///< How many.
  static constexpr bool serial = Serial;  ///< Whether they are added in turn.
};

/// One of `keys`, set to @p V.
template <class K, class V>
struct Setting {
  using Key = K;    ///< What is set.
  using Value = V;  ///< To what.
};

/// Clauses that have been joined, but not yet to a description.
template <class... Settings>
struct Clauses {};

/// The clause that sets @p Key to @p Value.
template <class Key, class Value>
using Clause = Clauses<Setting<Key, Value>>;

/// What to compute, and how.
/// @tparam Statement  a Hana tuple
template <class Statement, class... Settings>
struct Description {
  Statement statements;  ///< Each `output = expression`.
};

/// Joins clauses, so that a schedule can be named and reused.
template <class... Old, class... New>
constexpr Clauses<Old..., New...> operator|(Clauses<Old...> /*left*/, Clauses<New...> /*right*/) {
  return {};
}

/// Adds clauses to a description.
template <class Statement, class... Old, class... New>
constexpr Description<Statement, Old..., New...> operator|(Description<Statement, Old...> g,
                                                           Clauses<New...> /*more*/) {
  return {g.statements};
}

/// Adds clauses that stand before a description.
template <class... New, class Statement, class... Old>
constexpr Description<Statement, Old..., New...> operator|(Clauses<New...> /*more*/,
                                                           Description<Statement, Old...> g) {
  return {g.statements};
}

/// Keeps what is no clause, for the rules to report.
template <class Statement, class... Old, class Other>
constexpr Description<Statement, Old..., Setting<void, Other>> operator|(
    Description<Statement, Old...> g, Other /*other*/) {
  return {g.statements};
}

/// The same among clauses that have no description yet.
template <class... Old, class Other>
constexpr Clauses<Old..., Setting<void, Other>> operator|(Clauses<Old...> /*clauses*/,
                                                          Other /*other*/) {
  return {};
}

/// Clauses that were joined to something other than a description, for the rules to report.
template <class... Settings>
struct Misplaced {};

/// Joins clauses to such a thing: most often an expression, after a slip of a parenthesis.
template <class Other, class... New>
constexpr Misplaced<New...> operator|(Other /*other*/, Clauses<New...> /*clauses*/) {
  return {};
}

}  // namespace detail

/// @addtogroup language
/// @{

/// The description of an @p assignment, which is `output = expression`, and of up to seven @p more.
/// Join clauses to it with `|`.
///
/// All are evaluated before any is stored, so an output that is also read gives its old value.
template <class Statement, class... More>
  requires(sizeof...(More) == 0 || detail::MeantAsStatement<Statement> ||
           (detail::MeantAsStatement<More> || ...))
constexpr detail::Description<boost::hana::tuple<Statement, More...>> gemm(Statement assignment,
                                                                           More... more) {
  return {boost::hana::tuple<Statement, More...>(assignment, more...)};
}

/// Volta's kernels, on it or on any later GPU.
inline constexpr detail::Clause<detail::keys::Backend, backends::Sm70> sm70{};
/// Turing's kernels, on it or on any later GPU.
inline constexpr detail::Clause<detail::keys::Backend, backends::Sm75> sm75{};
/// Ampere's kernels, on it or on any later GPU.
inline constexpr detail::Clause<detail::keys::Backend, backends::Sm80> sm80{};
/// Hopper's kernels, on Hopper alone. They need a build for sm_90a.
inline constexpr detail::Clause<detail::keys::Backend, backends::Sm90> sm90{};
/// The calling thread, with host pointers. No GPU is needed, and scheduling clauses do nothing.
inline constexpr detail::Clause<detail::keys::Backend, backends::Host> host{};

/// No tensor cores.
inline constexpr detail::Clause<detail::keys::Family, detail::Constant<backends::Family::simt>>
    simt{};
/// Tensor cores through CUDA's WMMA functions.
inline constexpr detail::Clause<detail::keys::Family, detail::Constant<backends::Family::wmma>>
    wmma{};
/// Tensor cores through `mma.sync`.
inline constexpr detail::Clause<detail::keys::Family, detail::Constant<backends::Family::mma>>
    mma{};
/// Tensor cores through Hopper's `wgmma`.
inline constexpr detail::Clause<detail::keys::Family, detail::Constant<backends::Family::wgmma>>
    wgmma{};

/// Picks one of WMMA's shapes, and so implies `wmma`.
template <int M, int N, int K>
inline constexpr detail::Clause<detail::keys::WmmaShape, backends::Dims<M, N, K>> wmma_shape{};

/// The tile of the output that a block computes, and the depth of k that it loads at a time.
template <int M, int N, int K>
inline constexpr detail::Clause<detail::keys::Tile, backends::Dims<M, N, K>> tile{};

/// How many warps share a block's tile in each direction. With @p K above 1 they share its sums.
template <int M, int N, int K = 1>
inline constexpr detail::Clause<detail::keys::Warps, backends::Dims<M, N, K>> warps{};

/// How many tiles of the factors a block keeps in shared memory.
template <int N>
inline constexpr detail::Clause<detail::keys::Stages, detail::Constant<N>> stages{};

/// The type of the sums.
template <class T>
inline constexpr detail::Clause<detail::keys::Accumulate, T> accumulate{};

/// Lets tensor cores multiply `float` factors, rounded to 11 bits of precision.
inline constexpr detail::Clause<detail::keys::Precision,
                                detail::Constant<backends::Precision::tf32>>
    tf32{};
/// Lets tensor cores multiply `float` factors as pairs of f16, with `float`'s accuracy.
/// Magnitudes from 65520 give NaN, and those below 2^-14 lose accuracy.
inline constexpr detail::Clause<detail::keys::Precision,
                                detail::Constant<backends::Precision::split_f16>>
    split_f16{};
/// Lets tensor cores multiply `float` factors as pairs of tf32, with `float`'s accuracy and range.
inline constexpr detail::Clause<detail::keys::Precision,
                                detail::Constant<backends::Precision::split_tf32>>
    split_tf32{};

/// Cuts k into @p N slices, whose sums a second pass adds. It needs a workspace.
template <int N>
inline constexpr detail::Clause<detail::keys::SplitK, detail::Slices<N, false>> split_k{};

/// Cuts k into @p N slices, which add their sums in turn. It needs a smaller workspace.
template <int N>
inline constexpr detail::Clause<detail::keys::SplitK, detail::Slices<N, true>> split_k_serial{};

/// Takes the tiles in bands of @p N of the output's lines of tiles, so that they share L2.
template <int N>
inline constexpr detail::Clause<detail::keys::Raster, detail::Constant<N>> raster{};

/// Has @p M x @p N blocks on Hopper share their loads.
template <int M, int N>
inline constexpr detail::Clause<detail::keys::Cluster, backends::Dims<M, N, 1>> cluster{};

/// Promises that pointers and strides are multiples of @p Bytes, which must be 16. Less is then
/// compiled, and other input is refused.
template <int Bytes>
inline constexpr detail::Clause<detail::keys::Aligned, detail::Constant<Bytes>> aligned{};

/// Makes an element's bits depend only on its own row and column of the factors, on the operands at
/// that element, and on n and k: not on m, the batch, alignment, the workspace or `max_sms`.
inline constexpr detail::Clause<detail::keys::Invariant, std::true_type> invariant{};

/// @}

namespace backends {
/// The clause that names @p Gpu, a Backend of your own. Like all of `backends`, it may change.
/// @ingroup concepts
template <class Gpu>
inline constexpr Clause<keys::Backend, Gpu> use{};
}  // namespace backends

}  // namespace heddle
