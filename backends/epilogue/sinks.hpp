/// @file
/// Where the expression's values go.
#pragma once

#include <heddle/backends/epilogue/output_fragment.hpp>
#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/core/use.hpp>

namespace heddle::backends {

/// Takes the values, of type @p C, that an expression has at an OutputFragment @p At.
///
/// Each live cell of the output comes to a sink exactly once, in no promised order.
/// @ingroup concepts
template <class S, class C, class At>
concept Sink =
    requires(S& sink, const At& at, const Values<C, At>& values) { sink.take(at, values); };

/// Rounds values to the elements of an output in global memory, and stores them. Models Sink.
/// @tparam Out   the output's View
/// @tparam C     the type in which its expression is evaluated
/// @tparam Axis  its kind, in the kernel's rows and columns
/// @ingroup epilogue
template <class Out, class C, Kind Axis = Kind::matrix>
struct Store : Out {
  using Value = C;                    ///< The type of its expression.
  static constexpr Kind kind = Axis;  ///< Its kind.

  /// The output's row that gets @p row of matrix number @p batch, or -1 if none does.
  template <class Side>
  [[nodiscard]] HEDDLE_HOST_DEVICE Index row_for([[maybe_unused]] Index batch, Index row) const {
    if constexpr (HasIndex<Out>) {
      return this->index.template at<Side>(batch, row);
    } else {
      return row;
    }
  }

  /// Stores @p values at the live runs of @p at.
  template <class At>
  HEDDLE_HOST_DEVICE void take(const At& at, const Values<C, At>& values) const {
    using T = typename Out::Element;
    Values<Unpacked<T>, At> results;
    HEDDLE_UNROLL
    for (int r = 0; r < At::runs; ++r) results[r] = detail::convert_each<T>(values[r]);
    // Runs mostly lie at constant distances from the first, which then cost no multiplications.
    // Left to itself, the compiler would work out the first again for each.
    constexpr bool linear = Out::Layout::interleave == 0 && !Packed<T> && !HasIndex<Out>;
    const Index row = linear ? at.row[0] : 0;
    const Index column = linear ? at.column[0] : 0;
    char* first = ptx::opaque(this->matrix(at.batch) + this->byte_offset(row, column));
    HEDDLE_UNROLL
    for (int r = 0; r < At::runs; ++r) {
      if (!at.live[r]) continue;
      const Index own = row_for<typename At::Where>(at.batch, at.row[r]);
      if (HasIndex<Out> && own < 0) continue;
      const auto offset = [&](int i) { return this->offset(own - row, at.column[r] + i - column); };
      if constexpr (Out::Layout::along == Along::row && Out::Layout::interleave % At::width == 0) {
        backends::write_run<typename At::Where, T>(first, offset(0), results[r]);
      } else {
        HEDDLE_UNROLL
        for (int i = 0; i < At::width; ++i)
          backends::write_run<typename At::Where, T, 1>(first, offset(i), {results[r][i]});
      }
    }
  }
};

}  // namespace heddle::backends
