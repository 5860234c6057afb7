/// @file
/// A warp's results, from the registers in which wgmma leaves its sums to boxes in shared memory.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/pipeline/lane_cells.hpp>
#include <heddle/backends/ptx/ldmatrix.hpp>
#include <heddle/backends/ptx/tma.hpp>
#include <heddle/backends/tile/stage_layouts.hpp>

namespace heddle::backends::pipeline {

/// Where one strip of each of the expression's matrices lies in shared memory.
struct StripInputs {
  const char* first;  ///< The box of the first matrix.
  int pitch;          ///< The bytes to that of the next.
};

/// A lane's share of each output's results in a warp's 16 rows, one line of 128 bytes wide.
///
/// In shared memory it is a box of 16 lines. If the kernel exchanges the factors, the output's
/// lines run down it, and the strips of a warpgroup's four warps lie side by side in squares.
/// @tparam P  the Policies
/// @tparam E  the Epilogue
/// @ingroup pipeline
template <class P, class E>
class Strip {
  using T = typename E::Element;
  using Pair = std::conditional_t<sizeof(T) == 1, std::uint16_t,
                                  Array<std::uint32_t, ceil_div(bits_of<T>, 16)>>;
  static constexpr int columns = line_bytes / sizeof(T);

 public:
  using Box = SwizzledLayout<T, !P::exchanged, P::exchanged ? wgmma_rows : 16,
                             columns>;                ///< How it lies in shared memory.
  using Vectors = typename LaneCells<P, E>::Vectors;  ///< Where it finds vectors.
  /// Its size.
  static constexpr int registers = (sizeof(T) == 1 ? 32 : 16) * most(E::outputs, 1);

  /// Becomes strip number @p number of the results at @p part.
  /// @param inputs  the same strip of the expression's matrices
  template <int Words>
  HEDDLE_DEVICE void evaluate(const E& epilogue, const Array<std::uint32_t, Words>& sums,
                              int number, const Tile<int>& part, const Vectors& vectors,
                              const StripInputs& inputs) {
    HEDDLE_UNROLL
    for (int first = 0; first < least(columns, P::tile_n - number * columns) / 8;
         first += Group::blocks) {
      const Group cells{{sums, number * columns / 8 + first, part, vectors, true}, inputs};
      E::Stores::template evaluate<Kind::matrix>(
          epilogue.stores(), cells, [&]<class Out>(int output, const Out&, const auto& values) {
            keep<typename Out::Element>(output, first, values);
          });
    }
  }

  /// Writes the results of @p output into @p box.
  HEDDLE_DEVICE void store(char* box, int output) const {
    const auto& pairs = pairs_[output];
    HEDDLE_UNROLL
    for (int i = 0; i < pairs.size; i += sizeof(T) == 2 ? 4 : 1) {
      if constexpr (sizeof(T) == 2) {
        ptx::stmatrix<P::exchanged>(
            ptx::shared_address(box) + matrix_row(i / 2),
            {pairs[i][0], pairs[i + 1][0], pairs[i + 2][0], pairs[i + 3][0]});
      } else if constexpr (P::exchanged) {
        ptx::store_shared(box + offset_of(i / 2, i % 2), pairs[i][0]);
        ptx::store_shared(box + offset_of(i / 2, i % 2, 1), pairs[i][1]);
      } else {
        ptx::store_shared(box + offset_of(i / 2, i % 2), pairs[i]);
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

  // Rounds the `values` of an `output` from block `first` of the strip on, and keeps them.
  template <class Element, class Each>
  HEDDLE_DEVICE void keep(int output, int first, const Each& values) {
    using C = std::remove_cvref_t<decltype(values[0][0])>;
    HEDDLE_UNROLL
    for (int r = 0; r < Each::size; r += 2) {
      const Array<C, 2> pair{values[r][0], values[r + 1][0]};
      pairs_[output][first * 2 + r / 2] =
          detail::bit_cast<Pair>(detail::convert_each<Element>(pair));
    }
  }

  // Cells that find the expression's matrices in shared memory.
  struct Group : LaneCells<P, E> {
    using LaneCells<P, E>::blocks, LaneCells<P, E>::block_of;
    const StripInputs& inputs;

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
  };

  Array<Array<Pair, columns / 4>, most(E::outputs, 1)> pairs_;
};

}  // namespace heddle::backends::pipeline
