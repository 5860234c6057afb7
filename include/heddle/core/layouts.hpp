/// @file
/// How a matrix lies in global memory.
#pragma once

#include <heddle/core/utility.hpp>

namespace heddle {
namespace detail {

/// Which neighbours in a matrix are neighbours in memory.
enum class Along : std::uint8_t {
  row,    ///< (i, j) and (i, j + 1)
  column  ///< (i, j) and (i + 1, j)
};

/// Every layout is a set of lines, which run along rows or columns and may be cut into groups.
/// @tparam Direction   the direction of the lines
/// @tparam Interleave  the length of a line's pieces, or 0 for whole lines
template <Along Direction, int Interleave>
struct Lines {
  static constexpr Along along = Direction;      ///< The direction of the lines.
  static constexpr int interleave = Interleave;  ///< The length of a line's pieces, or 0.

  /// The offset, in elements, of place @p at in line number @p line.
  HEDDLE_HOST_DEVICE static constexpr Index line_offset(Index line, Index at, Index ld) {
    if constexpr (Interleave == 0) {
      return line * ld + at;
    } else {
      return at / Interleave * ld + line * Interleave + at % Interleave;
    }
  }

  /// The offset, in elements, of (@p row, @p column).
  HEDDLE_HOST_DEVICE static constexpr Index offset(Index row, Index column, Index ld) {
    return Direction == Along::row ? line_offset(row, column, ld) : line_offset(column, row, ld);
  }
};

/// The layout @p L of a matrix that has one value for each @p Rows x @p Columns of a factor.
template <class L, int Rows, int Columns>
struct InBlocks : std::conditional_t<std::is_class_v<L>, L, Absent> {
  static constexpr int block_rows = Rows;        ///< A block's rows.
  static constexpr int block_columns = Columns;  ///< Its columns.
};

/// Whether the layout @p L is InBlocks.
template <class L>
concept Blocked = requires { L::block_rows; };

/// The direction @p along, or if it is @p turned, the other.
constexpr Along turned_if(Along along, bool turned) {
  return (along == Along::row) == turned ? Along::column : Along::row;
}

/// The layout @p L without its public name, and transposed if @p Transpose is set.
template <class L, bool Transpose = false>
using LinesOf = Lines<detail::turned_if(L::along, Transpose), L::interleave>;

/// Whole lines that run along rows (@p AlongRow) or along columns.
template <bool AlongRow>
using PlainLines = Lines<AlongRow ? Along::row : Along::column, 0>;

}  // namespace detail

/// Element (i, j) is at `i * ld + j`.
/// @ingroup language
struct row_major : detail::Lines<detail::Along::row, 0> {};

/// Element (i, j) is at `j * ld + i`.
/// @ingroup language
struct col_major : detail::Lines<detail::Along::column, 0> {};

/// Columns come in groups of @p N: element (i, j) is at `(j / N) * ld + i * N + j % N`.
/// @ingroup language
template <int N>
struct col_interleaved : detail::Lines<detail::Along::row, (N > 0 ? N : -1)> {};

/// Rows come in groups of @p N: element (i, j) is at `(i / N) * ld + j * N + i % N`.
/// @ingroup language
template <int N>
struct row_interleaved : detail::Lines<detail::Along::column, (N > 0 ? N : -1)> {};

}  // namespace heddle
