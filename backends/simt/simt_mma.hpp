/// @file
/// GEMM without tensor cores: each thread keeps a small tile of sums in its registers.
///
/// A warp's lanes form a grid of 4 x 8. Lanes in one row of it read the same values of a, and lanes
/// in one column the same values of b, which shared memory broadcasts.
#pragma once

#include <heddle/backends/multistage/multistage.hpp>
#include <heddle/backends/tile/scale_table.hpp>

namespace heddle::backends {

/// This lane's row (@p Left) or column in the warp's grid. Shared memory serves a wide load in
/// half the passes when neighbouring lanes share their addresses, so lanes go in 2 x 2 squares.
template <bool Left>
HEDDLE_DEVICE int grid_place() {
  const int lane = ptx::lane_index();
  return Left ? (lane & 1) + (lane >> 4 << 1) : lane >> 1 & 7;
}

/// Reads @p Run neighbouring rows at one k, in one load. Models Reader.
/// @tparam F  the Factor
/// @tparam C  the type in which it is multiplied
/// @ingroup simt
template <class F, bool Left, class C, int Run>
struct RunReader {
  using T = typename F::Element;                          ///< The element type.
  static constexpr bool along_k = false;                  ///< The direction of the stage's lines.
  static constexpr int depth = 1;                         ///< The k of a fragment.
  static constexpr int registers = bytes_of<C>(Run) / 4;  ///< The size of a fragment.
  using Fragment = Array<C, Run>;                         ///< A value for each row.
  /// The layout that it reads. The padding spreads the stores of a factor that is turned.
  template <int MN, int K>
  using Stage = PaddedLayout<T, false, MN, K, most(bytes_of<T>(4), 16)>;

  /// The step's row that this lane holds as number @p i.
  HEDDLE_DEVICE static int row_of(int i) { return grid_place<Left>() * Run + i; }

  /// The fragment at (@p mn, @p k) of @p stage.
  template <class Layout>
  HEDDLE_DEVICE static Fragment read(const char* stage, int mn, int k) {
    const auto run = ptx::load_shared<Array<T, Run>>(stage + Layout::offset(mn + row_of(0), k));
    Fragment fragment;
    HEDDLE_UNROLL
    for (int i = 0; i < Run; ++i)
      fragment[i] = detail::conjugate_if<F::conjugate>(detail::convert<C>(run[i]));
    return fragment;
  }
};

/// Reads eight bytes along k from each of @p Run rows, for `dp4a`. Models Reader.
/// @ingroup simt
template <class F, bool Left, int Run>
struct ByteReader {
  static constexpr bool along_k = true;                  ///< The direction of the stage's lines.
  static constexpr int depth = 8;                        ///< The k of a fragment.
  static constexpr int registers = 2 * Run;              ///< The size of a fragment.
  using Fragment = Array<Array<std::uint32_t, 2>, Run>;  ///< Two words for each row.
  /// The layout that it reads.
  template <int MN, int K>
  using Stage = SwizzledLayout<typename F::Element, true, MN, K>;

  /// The step's row that this lane holds as number @p i.
  HEDDLE_DEVICE static int row_of(int i) { return grid_place<Left>() + i * (Left ? 4 : 8); }

  /// The fragment at (@p mn, @p k) of @p stage.
  template <class Layout>
  HEDDLE_DEVICE static Fragment read(const char* stage, int mn, int k) {
    Fragment fragment;
    HEDDLE_UNROLL
    for (int i = 0; i < Run; ++i) {
      fragment[i] =
          ptx::load_shared<Array<std::uint32_t, 2>>(stage + Layout::offset(mn + row_of(i), k));
    }
    return fragment;
  }
};

/// Reads the same rows of a packed or scaled Factor @p F one by one, and decodes them. Models
/// Reader.
/// @tparam Wide  the type to which their values are rounded
/// @ingroup simt
template <class F, bool Left, class Wide, int Run>
struct DecodingReader : RunReader<Factor<float, PlainLines<false>>, Left, float, Run> {
  using T = typename F::Element;         ///< The element type.
  static constexpr bool along_k = true;  ///< The direction of the stage's lines.
  /// The layout that it reads.
  template <int MN, int K>
  using Stage = WithScales<F, float, PaddedLayout<T, true, MN, K>>;

  /// The fragment at (@p mn, @p k) of @p stage, which lies in @p blocks.
  template <class Layout>
  HEDDLE_DEVICE static Array<float, Run> read(const char* stage, int mn, int k,
                                              FragmentBlocks blocks = {}) {
    using Values = Decoder<F, float>;
    Array<float, Run> fragment;
    HEDDLE_UNROLL
    for (int i = 0; i < Run; ++i) {
      const int row = DecodingReader::row_of(i);
      const auto bits = ptx::load_shared<Unpacked<T>>(stage + Layout::offset(mn + row, k));
      const float value = Values::value(detail::value_in<T>(bits, k % 2),
                                        Values::template read_entry<8 * Run>(blocks.entries, row));
      fragment[i] = blocks.past_end ? 0 : detail::widen(detail::convert<Wide>(value));
    }
    return fragment;
  }
};

/// Whether SIMT needs that for the Factor @p F.
template <class F>
inline constexpr bool needs_decoding = is_scaled<F> || Packed<typename F::Element>;

/// An outer product in each lane, by fused multiply-adds or by `dp4a`. Models Mma.
/// @tparam P  the Product
/// @ingroup simt
template <class P>
class SimtMma {
  using C = Common<typename P::Sum>;
  static constexpr int run = per_chunk<C>;  // A lane's rows, and its columns.
  template <class F, bool Left>
  using ReaderOf = std::conditional_t<
      P::int8, ByteReader<F, Left, run>,
      std::conditional_t<needs_decoding<F>, DecodingReader<F, Left, typename P::Wide, run>,
                         RunReader<F, Left, C, run>>>;

 public:
  using Sum = typename P::Sum;                         ///< The sums' type.
  using ReaderA = ReaderOf<typename P::Left, true>;    ///< Reads the left factor.
  using ReaderB = ReaderOf<typename P::Right, false>;  ///< Reads the right factor.
  using Accumulator = Array<Array<Sum, run>, run>;     ///< A lane's sums, by rows.
  static constexpr int m = 4 * run;                    ///< Rows of a step.
  static constexpr int n = 8 * run;                    ///< Columns of a step.
  static constexpr int k = ReaderA::depth;             ///< Depth of a step.
  /// For `explain`.
  static constexpr Spelling instruction =
      Spelling{} + (P::int8 ? "dp4a into " : "multiply-add in ") + name_of<Sum>;
  /// Multiply-adds of an SM in a clock.
  static constexpr int rate = P::int8 ? 256 : simt_rate<Sum>;
  /// On an H100, twice the warps with 8 x 8 sums a thread run faster than 16 x 8.
  static constexpr int most_sums = run == 4 ? 64 : 128;
  static constexpr int sum_registers = 4 * run;  ///< The size of an accumulator.

  /// Adds @p a * @p b to @p sums.
  HEDDLE_DEVICE static void multiply(Accumulator& sums, const typename ReaderA::Fragment& a,
                                     const typename ReaderB::Fragment& b) {
    HEDDLE_UNROLL
    for (int i = 0; i < run; ++i) {
      HEDDLE_UNROLL
      for (int step = 0; step < run; ++step) {
        const int j = i % 2 == 0 ? step : run - 1 - step;
        if constexpr (P::int8) {
          sums[i][j] = ptx::dp4a<typename P::A, typename P::B>(a[i][0], b[j][0], sums[i][j]);
          sums[i][j] = ptx::dp4a<typename P::A, typename P::B>(a[i][1], b[j][1], sums[i][j]);
        } else {
          sums[i][j] = detail::multiply_add(a[i], b[j], sums[i][j]);
        }
      }
    }
  }

  /// Writes @p sums as rows that are @p stride bytes apart.
  HEDDLE_DEVICE static void store(const Accumulator& sums, char* to, int stride) {
    HEDDLE_UNROLL
    for (int i = 0; i < run; ++i) {
      char* row = to + ReaderA::row_of(i) * stride;
      if constexpr (P::int8) {
        HEDDLE_UNROLL
        for (int j = 0; j < run; ++j)
          ptx::store_shared(row + bytes_of<Sum>(ReaderB::row_of(j)), sums[i][j]);
      } else {
        ptx::store_shared(row + bytes_of<Sum>(ReaderB::row_of(0)), sums[i]);
      }
    }
  }
};

/// SIMT's rows of every catalogue, for the product @p P.
/// @tparam Asynchronous  whether there is `cp.async`. Without it, the largest tiles would spill
/// @ingroup simt
template <class P, bool Asynchronous = true>
using SimtRows =
    Types<Row<P::int8, Family::simt, SimtMma<P>, MediumTiles<32>>,
          Row<(needs_decoding<typename P::Left> || needs_decoding<typename P::Right>) &&
                  !Integer<typename P::Sum>,
              Family::simt, SimtMma<P>, SmallTiles<32>>,
          Row<!Packed<typename P::A> && !Packed<typename P::B> && bits_of<typename P::Sum> <= 32,
              Family::simt, SimtMma<P>,
              std::conditional_t<
                  Asynchronous,
                  std::conditional_t<bits_of<typename P::A> == 32, FloatTiles, MediumTiles<16>>,
                  MediumTiles<8>>>,
          Row<bits_of<typename P::Sum> == 64, Family::simt, SimtMma<P>,
              std::conditional_t<Asynchronous, MediumTiles<16>, SmallTiles<8>>>,
          Row<bits_of<typename P::Sum> == 128, Family::simt, SimtMma<P>, SmallTiles<8>>>;

}  // namespace heddle::backends
