/// @file
/// The expression, evaluated in the order in which wgmma leaves its sums.
///
/// Of every 8 columns of a warp's 16 rows, a lane has a pair in row lane / 4, and a pair 8 rows
/// further down.
#pragma once

#include <heddle/backends/epilogue/epilogue.hpp>
#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/ptx/cluster.hpp>
#include <heddle/backends/ptx/ldmatrix.hpp>
#include <heddle/backends/ptx/tma.hpp>
#include <heddle/backends/tile/stage_layouts.hpp>

namespace heddle::backends::pipeline {

/// The values of the expression's vectors in a warp's rows of a tile of @p Width columns.
///
/// They are loaded together, while the tile's last k-tile runs. Each lane holds its own two rows'
/// values, or two in every 64 columns', which it passes to the lanes that need them.
/// @tparam Exchanged  whether the tile is of the output's transpose
/// @ingroup pipeline
template <class E, int Width, bool Exchanged>
class HeldVectors {
  using Value = typename E::Value;

 public:
  /// Starts to load the values at @p part.
  HEDDLE_DEVICE void load(const E& epilogue, const Tile<int>& part) {
    values_ = {};
    if (part.rows == 0 || part.columns == 0) return;
    nodes::for_each_leaf<true>(epilogue.tree, [&]<class Node>(const Node& vector) {
      if constexpr (nodes::InputOf<Node, Kind::per_row>) {
        using V = decltype(vector.view);
        constexpr bool across = (V::Layout::along == Along::row) != Exchanged;
        const int lane = ptx::lane_index();
        const char* start = vector.start(part.batch);
        HEDDLE_UNROLL
        for (int i = 0; i < (across ? per_lane : 2); ++i) {
          const int at = across
                             ? part.column + least(i / 2 * 64 + 2 * lane + i % 2, part.columns - 1)
                             : part.row + least(8 * i + (lane >> 2), part.rows - 1);
          values_[Node::slot][i] =
              backends::read_run<OnDevice, Value, typename V::Element, 1>(start, at)[0];
        }
      }
    });
  }

  /// The value of vector @p slot in this lane's upper (0) or lower (1) row @p half.
  [[nodiscard]] HEDDLE_DEVICE Value in_row(int slot, int half) const { return values_[slot][half]; }

  /// Its value in the first (0) or second (1) @p column of this lane's pair in @p block of 8.
  [[nodiscard]] HEDDLE_DEVICE Value in_column(int slot, int block, int column) const {
    return ptx::shuffle(values_[slot][block / 8 * 2 + column],
                        block % 8 * 4 + (ptx::lane_index() & 3));
  }

 private:
  static constexpr int per_lane = 2 * ceil_div(Width, 64);
  Array<Array<Value, per_lane>, most(E::Expression::vectors, 1)> values_;
};

/// Where one strip of each of the expression's matrices lies in shared memory.
struct StripInputs {
  const char* first;  ///< The box of the first matrix.
  int pitch;          ///< The bytes to that of the next.
};

/// A lane's share of the results in a warp's 16 rows, one line of 128 bytes wide. Models Sink.
///
/// In shared memory it is a box of 16 lines. If the kernel exchanges the factors, the output's
/// lines run down it, and the strips of a warpgroup's four warps lie side by side in squares.
/// @tparam P  the Policies
/// @tparam E  the Epilogue
/// @ingroup pipeline
template <class P, class E>
class Strip {
  using T = typename E::Element;
  using Sum = typename P::Mma::Sum;
  using Pair = std::conditional_t<sizeof(T) == 1, std::uint16_t,
                                  Array<std::uint32_t, ceil_div(bits_of<T>, 16)>>;
  static constexpr int columns = line_bytes / sizeof(T);

 public:
  using Box = SwizzledLayout<T, !P::exchanged, P::exchanged ? wgmma_rows : 16,
                             columns>;                        ///< How it lies in shared memory.
  using Vectors = HeldVectors<E, P::tile_n, P::exchanged>;    ///< Where it finds vectors.
  static constexpr int registers = sizeof(T) == 1 ? 32 : 16;  ///< Its size.

  /// Becomes strip number @p number of the results at @p part.
  /// @param inputs  the same strip of the expression's matrices
  template <int Words>
  HEDDLE_DEVICE void evaluate(const E& epilogue, const Array<std::uint32_t, Words>& sums,
                              int number, const Tile<int>& part, const Vectors& vectors,
                              const StripInputs& inputs) {
    HEDDLE_UNROLL
    for (int first = 0; first < least(columns, P::tile_n - number * columns) / 8;
         first += Group::blocks) {
      Group cells{{}, vectors, inputs, number * columns / 8 + first};
      cells.batch = part.batch;
      HEDDLE_UNROLL
      for (int r = 0; r < cells.runs; ++r) {
        const int row = (ptx::lane_index() >> 2) + r / 2 % 2 * 8;
        const int column = (ptx::lane_index() & 3) * 2 + 8 * cells.block_of(r) + r % 2;
        cells.live[r] = row < part.rows && column < part.columns;
        if constexpr (E::Expression::has_position) {
          (P::exchanged ? cells.column : cells.row)[r] = part.row + least(row, part.rows - 1);
          (P::exchanged ? cells.row : cells.column)[r] =
              part.column + least(column, part.columns - 1);
        }
        cells.sums[r][0] = P::Mma::pair(sums, cells.block_of(r), r / 2 % 2)[r % 2];
      }
      epilogue.emit(cells, *this);
    }
  }

  /// Rounds the @p values at some of its cells, and keeps them.
  template <class At, class C>
  HEDDLE_DEVICE void take(const At& cells, const Values<C, At>& values) {
    HEDDLE_UNROLL
    for (int r = 0; r < cells.runs; r += 2) {
      const Array<C, 2> pair{values[r][0], values[r + 1][0]};
      pairs_[cells.first % (columns / 8) * 2 + r / 2] =
          detail::bit_cast<Pair>(detail::convert_each<T>(pair));
    }
  }

  /// Writes it into @p box.
  HEDDLE_DEVICE void store(char* box) const {
    HEDDLE_UNROLL
    for (int i = 0; i < pairs_.size; i += sizeof(T) == 2 ? 4 : 1) {
      if constexpr (sizeof(T) == 2) {
        ptx::stmatrix<P::exchanged>(
            ptx::shared_address(box) + matrix_row(i / 2),
            {pairs_[i][0], pairs_[i + 1][0], pairs_[i + 2][0], pairs_[i + 3][0]});
      } else if constexpr (P::exchanged) {
        ptx::store_shared(box + offset_of(i / 2, i % 2), pairs_[i][0]);
        ptx::store_shared(box + offset_of(i / 2, i % 2, 1), pairs_[i][1]);
      } else {
        ptx::store_shared(box + offset_of(i / 2, i % 2), pairs_[i]);
      }
    }
  }

 private:
  // The warp's first row in the Box.
  HEDDLE_DEVICE static int top() { return P::exchanged ? (ptx::thread_index() >> 5 & 3) * 16 : 0; }

  // This lane's value in `column` (0 or 1) of its pair, in a `block` of 8 columns and a `half`.
  HEDDLE_DEVICE static int offset_of(int block, int half, int column = 0) {
    const int row = ptx::lane_index() >> 2;
    const int in_block = (ptx::lane_index() & 3) * 2 + column;
    if constexpr (P::exchanged)
      return Box::offset(top() + 8 * half + row, in_block) + block * 8 * line_bytes;
    return Box::offset(row, 8 * block + in_block) + half * 8 * line_bytes;
  }

  // The line that this lane names, for `ldmatrix` or `stmatrix` on a `block` and the next.
  HEDDLE_DEVICE static int matrix_row(int block) {
    const int lane = ptx::lane_index();
    if constexpr (P::exchanged)
      return Box::offset(top() + (lane & 8), (lane >> 4) * 8 + (lane & 7)) + block * 8 * line_bytes;
    return Box::offset(lane & 15, 8 * block + (lane >> 4) * 8);
  }

  // A lane's cells in a few blocks of 8 columns, which read operands for themselves.
  static constexpr int group_blocks = P::tile_n % 32 == 0 ? 4 : 2;
  struct Group : OutputFragment<OnDevice, Sum, 4 * group_blocks, 1> {
    static constexpr bool reads_operands = true;
    static constexpr int blocks = group_blocks;
    const Vectors& vectors;
    const StripInputs& inputs;
    int first;

    [[nodiscard]] HEDDLE_DEVICE int block_of(int r) const { return first + r / 4; }

    template <class C, class Input>
    [[nodiscard]] HEDDLE_DEVICE Values<C, Group> matrix(int slot) const {
      const char* strip = inputs.first + slot * inputs.pitch;
      if constexpr (sizeof(Input) == 2) {
        Array<Array<C, 8>, blocks / 2> values;
        HEDDLE_UNROLL
        for (int i = 0; i < blocks / 2; ++i) {
          const char* row = strip + matrix_row(block_of(8 * i) % (columns / 8));
          values[i] = detail::convert_each<C>(
              detail::bit_cast<Array<Input, 8>>(ptx::ldmatrix<P::exchanged>(row)));
        }
        return detail::bit_cast<Values<C, Group>>(values);
      } else {
        constexpr int together = P::exchanged ? 1 : 2;
        return nodes::tabulate<C, Group>([&](int r, int /*i*/) {
          const int offset = offset_of(block_of(r) % (columns / 8), r / 2 % 2, r % 2 / together);
          return detail::convert<C>(
              ptx::load_shared<Array<Input, together>>(strip + offset)[r % together]);
        });
      }
    }

    template <class C>
    [[nodiscard]] HEDDLE_DEVICE Values<C, Group> vector(int slot, bool along_rows) const {
      const bool across = along_rows != P::exchanged;
      Values<C, Group> values;
      HEDDLE_UNROLL
      for (int r = 0; r < Group::runs; ++r) {
        const bool lower = r / 2 % 2 == 1;
        values[r][0] =
            !across ? vectors.in_row(slot, lower ? 1 : 0)
                    : (lower ? values[r - 2][0] : vectors.in_column(slot, block_of(r), r % 2));
      }
      return values;
    }
  };

  Array<Pair, columns / 4> pairs_;
};

}  // namespace heddle::backends::pipeline
