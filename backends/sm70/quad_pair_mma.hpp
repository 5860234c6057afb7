/// @file
/// Volta's tensor-core instruction.
///
/// One `mma.m8n8k4` is four separate 8 x 8 x 4 products, each done by a quad pair: lanes 4q to
/// 4q + 3 and the four that are 16 higher. Here they are laid out 2 x 2, and that four times over.
#pragma once

#include <heddle/backends/ptx/memory.hpp>
#include <heddle/backends/ptx/mma.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/scale_table.hpp>

namespace heddle::backends {

/// Reads 32 rows x 8 of k with plain 16-byte loads, Volta having no `ldmatrix`. Models Reader.
///
/// Which rows of the tile an instruction multiplies is ours to choose. They are chosen so that a
/// lane's values for two instructions are neighbours, and eight lanes' loads fall in all the banks.
/// @tparam F     the Factor: f16, or floats that a wrapper will split
/// @tparam Left  whether it is the left one
/// @ingroup sm70
template <class F, bool Left>
struct QuadPairReader {
  using T = typename F::Element;               ///< The element type.
  static constexpr bool along_k = F::along_k;  ///< The direction of the stage's lines.
  static constexpr bool halves =
      std::is_same_v<T, f16>;                        ///< Whether two elements share a register.
  static constexpr int registers = halves ? 8 : 16;  ///< The size of a fragment.
  /// Two loads of eight elements.
  using Fragment = Array<std::conditional_t<halves, std::uint32_t, float>, registers>;
  /// The layout that it reads.
  template <int MN, int K>
  using Stage = SwizzledLayout<T, along_k, MN, K, halves && !along_k ? 32 : 16>;

  /// The tile's row that is row @p x (0 to 7) of this lane's quad pair in @p instruction (0 or 1).
  HEDDLE_DEVICE static int row_of(int x, int instruction) {
    const int pair = ptx::lane_index() >> (Left ? 2 : 3) & 1;
    const int upper = x >> 2;
    if constexpr (along_k) return 16 * upper + 8 * instruction + 4 * pair + (x & 3);
    return (halves ? 16 * upper + 8 * pair : 16 * pair + 8 * upper) + 4 * instruction + (x & 3);
  }

  /// The first of the two registers that hold @p instruction's rows at k = 4 * @p block.
  HEDDLE_DEVICE static constexpr int register_of(int instruction, int block) {
    return along_k ? 4 * instruction + 2 * block : 4 * block + 2 * instruction;
  }

  /// The fragment at (@p mn, @p k) of @p stage.
  template <class Layout>
  HEDDLE_DEVICE static Fragment read(const char* stage, int mn, int k) {
    const int upper = ptx::lane_index() >> 4 << 2;
    const int in_quad = ptx::lane_index() & 3;
    constexpr int chunks = halves ? 1 : 2;
    Array<Array<std::uint32_t, 4>, 2 * chunks> loads;
    HEDDLE_UNROLL
    for (int i = 0; i < loads.size; ++i) {
      const int along = i % chunks * per_chunk<T>;
      const int offset =
          along_k ? Layout::offset(mn + row_of(upper + in_quad, i / chunks), k + along)
                  : Layout::offset(mn + row_of(upper, 0) + along, k + i / chunks * 4 + in_quad);
      loads[i] = ptx::load_shared<Array<std::uint32_t, 4>>(stage + offset);
    }
    return detail::bit_cast<Fragment>(loads);
  }
};

/// Reads the same fragment of a narrow or scaled Factor @p F, and decodes it to f16. Models Reader.
/// @ingroup sm70
template <class F, bool Left>
struct WideningQuadPairReader : QuadPairReader<Factor<f16, PlainLines<true>>, Left> {
  /// The layout that it reads.
  template <int MN, int K>
  using Stage = CodedStage<F, f16, MN, K>;

  /// The fragment at (@p mn, @p k) of @p stage, which lies in @p blocks.
  template <class Layout>
  HEDDLE_DEVICE static Array<std::uint32_t, 8> read(const char* stage, int mn, int k,
                                                    FragmentBlocks blocks = {}) {
    using Values = Decoder<F, f16>;
    const int lane = ptx::lane_index();
    Array<std::uint32_t, 8> fragment;
    HEDDLE_UNROLL
    for (int instruction = 0; instruction < 2; ++instruction) {
      const int row = WideningQuadPairReader::row_of((lane >> 4 << 2) + (lane & 3), instruction);
      const auto eight =
          ptx::load_shared<typename Values::Eight>(stage + Layout::offset(mn + row, k));
      const auto entry = Values::template read_entry<32>(blocks.entries, row);
      HEDDLE_UNROLL
      for (int i = 0; i < 4; ++i) fragment[4 * instruction + i] = Values::pair(eight, i, entry);
    }
    return fragment;
  }
};

/// A step of 32 x 32 x 8 in eight `mma.m8n8k4`. Models Mma.
/// @tparam P  the Product
/// @ingroup sm70
template <class P>
struct QuadPairMma {
  using Sum = typename P::Sum;  ///< The sums' type.
  using Factor = f16;           ///< The type that the instruction multiplies.
  /// What reads the Factor @p F.
  template <class F, bool Left>
  using ReaderOf =
      std::conditional_t<is_coded<F>, WideningQuadPairReader<F, Left>, QuadPairReader<F, Left>>;
  using ReaderA = ReaderOf<typename P::Left, true>;    ///< Reads the left factor.
  using ReaderB = ReaderOf<typename P::Right, false>;  ///< Reads the right factor.
  /// The instruction, which has a form for each direction of each factor.
  using Form = MmaForm<8, 8, 4, f16, f16, Sum, false, ReaderA::along_k, ReaderB::along_k>;
  static constexpr int m = 32;                           ///< Rows of a step.
  static constexpr int n = 32;                           ///< Columns of a step.
  static constexpr int k = 8;                            ///< Depth of a step.
  static constexpr Spelling instruction = Form::opcode;  ///< For `explain`.
  static constexpr int rate = 512;                       ///< Multiply-adds of an SM in a clock.
  static constexpr int sum_registers = bits_of<Sum>;     ///< The size of an accumulator.
  static constexpr int most_sums = 64;  ///< With more, a tile on its way through registers spills.

  using Accumulator =
      Array<Array<Sum, 8>, 4>;                ///< The sums of each instruction: across, then down.
  using Registers = Array<std::uint32_t, 8>;  ///< A fragment as the instructions take it.

  /// Adds @p a * @p b to @p sums.
  HEDDLE_DEVICE static void multiply(Accumulator& sums, const Registers& a, const Registers& b) {
    using Pair = Array<std::uint32_t, 2>;
    HEDDLE_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int left = ReaderA::register_of(i / 2 % 2, i / 4);
      const int right = ReaderB::register_of(i % 2, i / 4);
      ptx::mma<Form>(sums[i % 4], Pair{a[left], a[left + 1]}, Pair{b[right], b[right + 1]});
    }
  }

  /// Writes @p sums as rows that are @p stride bytes apart.
  HEDDLE_DEVICE static void store(const Accumulator& sums, char* to, int stride) {
    constexpr bool halves = std::is_same_v<Sum, f16>;
    const int lane = ptx::lane_index();
    HEDDLE_UNROLL
    for (int part = 0; part < 4; ++part) {
      HEDDLE_UNROLL
      for (int v = 0; v < 8; v += 2) {
        const int x = (lane >> 4 << 2) + (halves ? lane & 3 : (lane & 1) + (v & 2));
        const int y = halves ? v : (v & 4) + (lane & 2);
        ptx::store_shared(to + ReaderA::row_of(x, part / 2) * stride +
                              bytes_of<Sum>(ReaderB::row_of(y, part % 2)),
                          Array<Sum, 2>{sums[part][v], sums[part][v + 1]});
      }
    }
  }
};

}  // namespace heddle::backends
