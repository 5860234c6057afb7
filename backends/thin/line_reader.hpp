/// @file
/// How a thread of the thin kernel reads a factor.
#pragma once

#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/memory.hpp>
#include <heddle/backends/tile/view.hpp>

namespace heddle::backends::thin {

/// The registers in which a thread holds an element of @p T.
template <class T>
inline constexpr int registers_of = ceil_div(bits_of<T>, 32);

/// A factor with both of its strides as numbers, so that one kernel serves every layout.
template <class T>
struct Strided {
  View<T, PlainLines<true>> rows;  ///< The factor, with an `ld` that leads from row to row.
  Index k_stride;                  ///< The elements from one k to the next.

  /// The factor that @p view shows.
  template <class V>
  static Strided of(const V& view) {
    return {{view.data, view.offset(1, 0), view.batch_stride, view.table, false},
            view.offset(0, 1)};
  }
};

/// Follows @p Rows rows of a factor along k, and holds @p Steps elements of each in registers.
///
/// It loads single elements, so alignment does not matter. A warp's loads still coalesce, and L1
/// keeps the rest of each sector for the next.
/// @ingroup thin
template <class T, int Rows, int Steps>
class LineReader {
  // An element of less than 4 bytes has a register to itself, or its load would have to be awaited.
  using Held = Array<std::uint32_t, registers_of<T>>;

 public:
  /// Starts at @p k of rows @p first, @p first + @p apart and so on of matrix @p batch, to take
  /// every @p layers th k. Rows past @p last repeat it, for sums that are never stored.
  HEDDLE_DEVICE LineReader(const Strided<T>& factor, int batch, int first, int apart, int last,
                           int k, int layers)
      : step_(bytes_of<T>(factor.k_stride * layers)) {
    const char* start = factor.rows.matrix(batch) + bytes_of<T>(k * factor.k_stride);
    HEDDLE_UNROLL
    for (int i = 0; i < Rows; ++i)
      lines_[i] = start + factor.rows.byte_offset(least(first + i * apart, last), 0);
  }

  /// Starts to load the elements that lie @p step steps ahead, if they are @p wanted.
  HEDDLE_DEVICE void load(int step, bool wanted) {
    HEDDLE_UNROLL
    for (int i = 0; i < Rows; ++i) {
      const char* from = lines_[i] + step * step_;
      if constexpr (sizeof(T) <= 4) {
        ptx::load_global_if<sizeof(T)>(held_[step][i][0], from, wanted);
      } else {
        ptx::load_global_if(held_[step][i], from, wanted);
      }
    }
  }

  /// Moves on by some @p steps.
  HEDDLE_DEVICE void advance(unsigned steps) {
    HEDDLE_UNROLL
    for (int i = 0; i < Rows; ++i) lines_[i] += steps * step_;
  }

  /// What was last loaded for @p row at @p step, or else zero.
  [[nodiscard]] HEDDLE_DEVICE T at(int step, int row) const {
    return detail::bit_cast<Array<T, sizeof(Held) / sizeof(T)>>(held_[step][row])[0];
  }

 private:
  Index step_;  // In bytes.
  Array<const char*, Rows> lines_;
  Array<Array<Held, Rows>, Steps> held_{};
};

}  // namespace heddle::backends::thin
