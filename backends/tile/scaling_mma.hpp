/// @file
/// Two narrow factors on tensor cores: their elements are multiplied, and any scales meet the sums.
#pragma once

#include <heddle/backends/tile/quad_mma.hpp>

namespace heddle::backends {

/// A step of 16 x 16 x 32 on fp8: by its own instruction from Ada on, and else on f16. Models Mma.
///
/// Both factors' bytes lie alike in their registers, so it does not matter in which order of k they
/// are widened. Ada's sums keep only about 14 bits, so a ScalingMma must promote them.
/// @tparam P  the Product
/// @ingroup tile
template <class P, class Native = NativeMma<16, 32, P>>
struct Fp8Mma : Native {
  /// For `explain`.
  static constexpr Spelling instruction = Native::instruction + ", widened to f16 before Ada";

  /// Adds @p a * @p b to @p sums.
  HEDDLE_DEVICE static void multiply(typename Native::Accumulator& sums,
                                     const typename Native::Registers& a,
                                     const typename Native::Registers& b) {
    ptx::has_fp8_mma() ? Native::multiply(sums, a, b) : widen_and_multiply(sums, a, b);
  }

 private:
  HEDDLE_DEVICE static void widen_and_multiply(typename Native::Accumulator& sums,
                                               const typename Native::Registers& a,
                                               const typename Native::Registers& b) {
    HEDDLE_UNROLL
    for (std::uint32_t byte = 0; byte < 4; byte += 2) {
      typename Native::Registers left;
      typename Native::Registers right;
      HEDDLE_UNROLL
      for (int i = 0; i < left.size; ++i) {
        left[i] = Widening<typename P::A, f16>::from_bytes(a[i], 0, byte);
        right[i] = Widening<typename P::B, f16>::from_bytes(b[i], 0, byte);
      }
      MmaOn<16, 16, f16, P>::multiply(sums, left, right);
    }
  }
};

/// Reads what the Reader @p Inner does, and the scales of this lane's sums. Models Reader.
/// @tparam F  the Factor, which need not have scales
/// @ingroup tile
template <class Inner, class F, bool Left>
struct ScaleReader {
  static constexpr bool along_k = Inner::along_k;  ///< The direction of the stage's lines.
  static constexpr int count = Left ? 2 : 4;       ///< The lane's rows of sums, or its columns.
  /// The size of a fragment.
  static constexpr int registers = Inner::registers + (is_scaled<F> ? count : 0);
  /// The layout that it reads.
  template <int MN, int K>
  using Stage = WithScales<F, float, typename Inner::template Stage<MN, K>>;

  /// One factor of a step.
  struct Fragment {
    typename Inner::Fragment elements;  ///< As the instruction takes them.
    Array<float, count> scales;         ///< For each of those rows or columns.
  };

  /// The fragment at (@p mn, @p k) of @p stage, which lies in @p blocks.
  template <class Layout>
  HEDDLE_DEVICE static Fragment read(const char* stage, int mn, int k, FragmentBlocks blocks = {}) {
    Fragment fragment{Inner::template read<Layout>(stage, mn, k), {}};
    const int lane = ptx::lane_index();
    HEDDLE_UNROLL
    for (int i = 0; i < count; ++i) {
      const int line = Left ? (lane >> 2) + 8 * i : (lane & 3) * 2 + i % 2 + i / 2 * 8;
      fragment.scales[i] =
          Decoder<F, float>::value(1, Decoder<F, float>::read_entry(blocks.entries, line));
    }
    return fragment;
  }
};

/// Has each step start from zero, and adds it to the sums times the scales of its row and its
/// column. No step is deeper than a block. Models Mma.
/// @tparam Inner  the QuadMma that multiplies the elements
/// @tparam P      the Product
/// @ingroup tile
template <class Inner, class P>
struct ScalingMma : Inner {
  /// For `explain`.
  static constexpr Spelling instruction = Inner::instruction + (P::scaled ? ", scaled" : "");
  /// Multiply-adds of an SM in a clock. The additions take a share of the issue slots.
  static constexpr int rate = Inner::rate / 2;
  static constexpr int most_sums = 64;  ///< Steps and scales take the room of the others.

  using ReaderA = ScaleReader<typename Inner::ReaderA, typename P::Left, true>;  ///< For the left.
  using ReaderB = ScaleReader<typename Inner::ReaderB, typename P::Right, false>;  ///< The right.

  /// Adds @p a * @p b to @p sums.
  HEDDLE_DEVICE static void multiply(typename Inner::Accumulator& sums,
                                     const typename ReaderA::Fragment& a,
                                     const typename ReaderB::Fragment& b) {
    typename Inner::Accumulator step{};
    Inner::multiply(step, a.elements, b.elements);
    HEDDLE_UNROLL
    for (int i = 0; i < 8; ++i)
      sums[i / 4][i % 4] +=
          step[i / 4][i % 4] * (a.scales[i / 2 % 2] * b.scales[i / 4 * 2 + i % 2]);
  }
};

}  // namespace heddle::backends
