/// @file
/// The fragments of `mma.sync` from Turing on.
///
/// All its forms share one picture. A warp is eight quads of four lanes. Quad g holds row g of an
/// 8-row block of a factor, and lane t of the quad holds register number t of four along k. A
/// fragment here is two such blocks tall and `Blocks` of them deep.
#pragma once

#include <heddle/backends/ptx/ldmatrix.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/scale_table.hpp>

namespace heddle::backends {

/// Which register of a fragment holds the block at (@p half of 16 rows, @p block along k).
/// It is the order in which the widest instructions want them, so no register is moved.
template <bool Left, int Blocks>
HEDDLE_HOST_DEVICE constexpr int register_of(int half, int block) {
  return Left ? half + 2 * block : Blocks * half + block;
}

/// Reads 16 rows x @p Blocks of 16 bytes, with one `ldmatrix` for up to two. Models Reader.
///
/// The instruction can transpose 16-bit values only, so other types must lie along k.
/// @tparam Left  whether it reads the left factor
/// @ingroup tile
template <class T, bool Left, bool AlongK, int Blocks>
struct MatrixReader {
  static constexpr bool along_k = AlongK;       ///< The direction of the stage's lines.
  static constexpr int registers = 2 * Blocks;  ///< The size of a fragment.
  /// Floats, or words of smaller elements.
  using Fragment =
      Array<std::conditional_t<std::is_same_v<T, float>, float, std::uint32_t>, registers>;
  /// The layout that it reads.
  template <int MN, int K>
  using Stage = SwizzledLayout<T, AlongK, MN, K>;

  /// The fragment at (@p mn, @p k) of @p stage.
  template <class Layout>
  HEDDLE_DEVICE static Fragment read(const char* stage, int mn, int k) {
    if constexpr (Blocks <= 2) {
      return read_at_once<Layout>(stage, mn, k);
    } else {
      Fragment all;
      HEDDLE_UNROLL
      for (int first = 0; first < Blocks; first += 2) {
        const auto two = MatrixReader<T, Left, AlongK, 2>::template read<Layout>(
            stage, mn, k + first * per_chunk<T>);
        HEDDLE_UNROLL
        for (int i = 0; i < 4; ++i)
          all[register_of<Left, Blocks>(i % 2, first + i / 2)] =
              two[register_of<Left, 2>(i % 2, i / 2)];
      }
      return all;
    }
  }

 private:
  template <class Layout>
  HEDDLE_DEVICE static Fragment read_at_once(const char* stage, int mn, int k) {
    const int lane = ptx::lane_index();
    const int half = lane >> (Left || Blocks == 1 ? 3 : 4) & 1;
    const int block = Blocks == 1 ? 0 : lane >> (Left ? 4 : 3) & 1;
    const int line = lane & 7;
    const int offset = Layout::offset(mn + 8 * half + (AlongK ? line : 0),
                                      k + block * per_chunk<T> + (AlongK ? 0 : line));
    return detail::bit_cast<Fragment>(ptx::ldmatrix<!AlongK, registers>(stage + offset));
  }
};

/// Has each lane load its own elements, where `ldmatrix` cannot. Models Reader.
/// @tparam Run  the elements, neighbours along k, that will share a register of the instruction
/// @ingroup tile
template <class T, bool Left, bool AlongK, int Run, int Blocks>
struct ElementReader {
  static constexpr bool along_k = AlongK;       ///< The direction of the stage's lines.
  using Fragment = Array<T, 2 * Blocks * Run>;  ///< The elements, in the order of their registers.
  /// The size of a fragment.
  static constexpr int registers = 2 * Blocks * Run * ceil_div(bits_of<T>, 32);
  /// The layout that it reads. The unit or the padding is what the lanes that are served together
  /// take of a line. Across k they make many loads, whose swizzled addresses would spill.
  template <int MN, int K>
  using Stage =
      std::conditional_t<AlongK, SwizzledLayout<T, true, MN, K, most(bytes_of<T>(4 * Run), 16)>,
                         PaddedLayout<T, false, MN, K, 32 / Run>>;

  /// The fragment at (@p mn, @p k) of @p stage.
  template <class Layout>
  HEDDLE_DEVICE static Fragment read(const char* stage, int mn, int k) {
    const int lane = ptx::lane_index();
    Array<Array<T, Run>, 2 * Blocks> runs;
    HEDDLE_UNROLL
    for (int i = 0; i < 2 * Blocks; ++i) {
      const int row = mn + i % 2 * 8 + (lane >> 2);
      const int first = k + (i / 2 * 4 + (lane & 3)) * Run;
      auto& run = runs[register_of<Left, Blocks>(i % 2, i / 2)];
      if constexpr (AlongK) {
        run = ptx::load_shared<Array<T, Run>>(stage + Layout::offset(row, first));
      } else {
        HEDDLE_UNROLL
        for (int e = 0; e < Run; ++e)
          run[e] = ptx::load_shared<T>(stage + Layout::offset(row, first + e));
      }
    }
    return detail::bit_cast<Fragment>(runs);  // Complex elements would bring cuda::std's.
  }
};

/// Reads a narrow or scaled Factor @p F, and decodes it to the 16-bit floats @p W. Models Reader.
///
/// A lane needs two of each eight elements along k. All lanes of a quad load the same eights, which
/// shared memory broadcasts, and each picks its pair out of them. So the factor can stay as it is.
/// @ingroup tile
template <class F, class W, bool Left, int Blocks>
struct WideningReader {
  using Values = Decoder<F, W>;                      ///< What decodes it.
  static constexpr bool along_k = true;              ///< The direction of the stage's lines.
  static constexpr int registers = 2 * Blocks;       ///< The size of a fragment.
  using Fragment = Array<std::uint32_t, registers>;  ///< Pairs of values.
  /// The layout that it reads.
  template <int MN, int K>
  using Stage = CodedStage<F, W, MN, K>;

  /// A fragment that is not yet decoded.
  struct Coded {
    Array<typename Values::Eight, registers> eights;  ///< Of the upper row, and then of the lower.
    Array<typename Values::Entry, 2> entries;         ///< The blocks of those rows.
  };

  /// Starts to read the fragment at (@p mn, @p k) of @p stage, which lies in @p blocks.
  template <class Layout>
  HEDDLE_DEVICE static Coded load(const char* stage, int mn, int k, FragmentBlocks blocks) {
    constexpr int at_once = least(Blocks, per_chunk<typename F::Element> / 8);
    Array<Array<typename Values::Eight, at_once>, registers / at_once> loads;
    const int row = ptx::lane_index() >> 2;
    HEDDLE_UNROLL
    for (int i = 0; i < registers; i += at_once) {
      loads[i / at_once] = ptx::load_shared<Array<typename Values::Eight, at_once>>(
          stage + Layout::offset(mn + row, k + i % Blocks * 8) + Layout::offset(i / Blocks * 8, 0));
    }
    return {detail::bit_cast<decltype(Coded::eights)>(loads),
            {Values::read_entry(blocks.entries, row), Values::read_entry(blocks.entries, row + 8)}};
  }

  /// The values of such a fragment.
  HEDDLE_DEVICE static Fragment decode(const Coded& coded) {
    Fragment fragment;
    HEDDLE_UNROLL
    for (int i = 0; i < registers; ++i) {
      fragment[register_of<Left, Blocks>(i / Blocks, i % Blocks)] =
          Values::pair(coded.eights[i], ptx::lane_index() & 3, coded.entries[i / Blocks]);
    }
    return fragment;
  }

  /// Both at once.
  template <class Layout>
  HEDDLE_DEVICE static Fragment read(const char* stage, int mn, int k, FragmentBlocks blocks = {}) {
    return decode(load<Layout>(stage, mn, k, blocks));
  }
};

}  // namespace heddle::backends
