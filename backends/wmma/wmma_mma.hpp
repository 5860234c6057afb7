/// @file
/// Tensor cores through CUDA's portable WMMA functions.
#pragma once

#include <heddle/backends/multistage/multistage.hpp>
#include <heddle/backends/ptx/wmma.hpp>
#include <heddle/backends/tile/stage_layouts.hpp>

namespace heddle::backends {

/// Loads a WMMA fragment. Models Reader.
///
/// WMMA takes a pointer and a stride, so the stage cannot be swizzled.
/// @tparam Step  the Dims of the instruction
/// @tparam F     the Factor
/// @tparam Left  whether it is the left one
/// @ingroup wmma
template <class Step, class F, bool Left>
struct WmmaReader {
  using T = typename F::Element;                                  ///< The element type.
  static constexpr bool along_k = F::along_k || bits_of<T> < 16;  ///< The direction of the lines.
  static constexpr int rows = Left ? Step::m : Step::n;           ///< Rows of a fragment.
  static constexpr int registers = ceil_div(bytes_of<T>(rows * Step::k), 128);  ///< Its size.
  /// The opaque fragment.
  using Fragment = typename ptx::Wmma<Step::m, Step::n, Step::k>::template Factor<T, Left, along_k>;
  /// The layout that it reads.
  template <int MN, int K>
  using Stage = std::conditional_t<bytes_of<T>(along_k ? Step::k : rows) < 32,
                                   PanelLayout<T, along_k, MN, K>, PaddedLayout<T, along_k, MN, K>>;

  /// The fragment at (@p mn, @p k) of @p stage.
  template <class Layout>
  HEDDLE_DEVICE static Fragment read(const char* stage, int mn, int k) {
    Fragment fragment;
    fragment.load(stage + Layout::offset(mn, k), Layout::stride * 8 / bits_of<T>);
    return fragment;
  }
};

/// One WMMA operation of shape @p M x @p N x @p K on the Product @p P. Models Mma.
/// @ingroup wmma
template <int M, int N, int K, class P>
struct WmmaMma : Dims<M, N, K> {
  using Sum = typename P::Sum;  ///< The sums' type.
  /// For `explain`.
  static constexpr Spelling instruction = Spelling{} + "wmma.m" + M + "n" + N + "k" + K + "." +
                                          name_of<Sum> + "." + name_of<typename P::A>;
  static constexpr int rate =
      16384 / bits_of<typename P::A>;  ///< Multiply-adds of an SM in a clock.
  static constexpr int sum_registers = bytes_of<Sum>(M * N) / 128;  ///< The size of an accumulator.

  using ReaderA = WmmaReader<Dims<M, N, K>, typename P::Left, true>;    ///< Reads the left factor.
  using ReaderB = WmmaReader<Dims<M, N, K>, typename P::Right, false>;  ///< Reads the right factor.
  using Accumulator = typename ptx::Wmma<M, N, K>::template Accumulator<Sum>;  ///< The opaque sums.

  /// Adds @p a * @p b to @p sums.
  HEDDLE_DEVICE static void multiply(Accumulator& sums, const typename ReaderA::Fragment& a,
                                     const typename ReaderB::Fragment& b) {
    if constexpr (std::is_same_v<typename P::A, b1>) {
      sums.template add_popcount<P::xor_bits>(a, b);
    } else {
      sums.add_product(a, b);
    }
  }

  /// Writes @p sums as rows that are @p stride bytes apart.
  HEDDLE_DEVICE static void store(const Accumulator& sums, char* to, int stride) {
    sums.store(to, stride / int{sizeof(Sum)});
  }
};

/// The row for one WMMA shape.
template <bool Accepts, int M, int N, int K, class P>
using WmmaRow = Row<Accepts, Family::wmma, WmmaMma<M, N, K, P>, HeldTiles<depth_of<P, 64>>>;

/// Whether WMMA takes the product @p P in its three shapes of depth 16, on @p G.
template <class P, Generation G>
inline constexpr bool wmma_takes =
    P::template is<f16, float, f16> || (G >= Generation::sm80 && P::template is<bf16, float>) ||
    (G >= Generation::sm75 && P::int8 && std::is_same_v<typename P::A, typename P::B>);

/// WMMA's rows of the catalogue of generation @p G, for the product @p P.
/// @ingroup wmma
template <class P, Generation G>
using WmmaRows =
    Types<WmmaRow<wmma_takes<P, G>, 16, 16, 16, P>, WmmaRow<wmma_takes<P, G>, 32, 8, 16, P>,
          WmmaRow<wmma_takes<P, G>, 8, 32, 16, P>,
          WmmaRow<G >= Generation::sm75 && P::int4 && std::is_same_v<typename P::A, typename P::B>,
                  8, 8, 32, P>,
          WmmaRow<G >= (P::xor_bits ? Generation::sm75 : Generation::sm80) &&
                      P::template is<b1, std::int32_t>,
                  8, 8, 128, P>>;

}  // namespace heddle::backends
