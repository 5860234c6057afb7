/// @file
/// The places of the output at which one thread evaluates the expression together.
#pragma once

#include <heddle/backends/tile/on_device.hpp>
#include <heddle/backends/tile/view.hpp>

namespace heddle::backends {

/// One of the sums that an expression wants at each cell. Most want only the cell's own.
/// @ingroup epilogue
struct Tap {
  int plane;  ///< The accumulator: 1 for a second product that has its own, else 0.
  int mask;   ///< For `partner`: at column j, the sum is that of column j ^ mask.
};

/// An expression's different Tap%s, each spelled as twice its mask plus its plane.
template <int... Codes>
struct Taps {
  static constexpr int count = sizeof...(Codes);  ///< How many there are.
  /// Whether any reaches into another column.
  static constexpr bool cross = ((Codes > 1) || ...);

  /// Number @p t.
  HEDDLE_HOST_DEVICE static constexpr Tap at(int t) {
    int code = 0;
    ((code = t-- == 0 ? Codes : code), ...);
    return {code % 2, code / 2};
  }
};

/// The run of sums at @p column, for @p tap.
/// @param load  gives the run that starts at a column, which is a multiple of its length
HEDDLE_EITHER_SIDE
template <class Run, class Int, class Load>
HEDDLE_HOST_DEVICE Run tapped(Tap tap, Int column, Load load) {
  const Run loaded = load(column ^ (tap.mask & -Run::size));
  Run run;
  HEDDLE_UNROLL
  for (int i = 0; i < Run::size; ++i) run[i] = loaded[i ^ (tap.mask & (Run::size - 1))];
  return run;
}

/// @p Runs runs of @p Width neighbouring cells along rows of one matrix, with their complete sums.
///
/// Evaluating them together puts all their loads in flight before the first is needed.
/// @tparam Side  OnDevice, or its counterpart on the host
/// @tparam Sums  the sums at each cell: one for each Tap
/// @ingroup epilogue
template <class Side, class Sum, int Runs, int Width, int Sums = 1>
struct OutputFragment {
  using Where = Side;                        ///< Where the evaluation runs.
  static constexpr int runs = Runs;          ///< The number of runs.
  static constexpr int width = Width;        ///< The cells in each.
  static constexpr int size = Runs * Width;  ///< The cells in all.
  /// Whether they have the values of vectors at hand. Those that have `inputs` have matrices too.
  static constexpr bool holds_vectors = false;

  Index batch;                                       ///< The matrix.
  Array<Index, Runs> row;                            ///< Each run's row.
  Array<Index, Runs> column;                         ///< Each run's first column.
  Array<Array<Array<Sum, Width>, Runs>, Sums> sums;  ///< Each cell's sum, for each Tap.
  /// Whether each run is in the output. If the expression reads operands, one that is not repeats
  /// the place of one that is, so that loads need no branch. No Sink may count it, and no function
  /// of the user's sees it.
  Array<bool, Runs> live;
};

/// A value of type @p C for each cell of the OutputFragment @p At.
template <class C, class At>
using Values = Array<Array<C, At::width>, At::runs>;

/// The @p N elements of @p T that start @p offset elements past @p base, as @p C, in one access.
HEDDLE_EITHER_SIDE
template <class Side, class C, class T, int N>
HEDDLE_HOST_DEVICE Array<C, N> read_run(const char* base, Index offset) {
  const char* from = base + bytes_of<T>(offset);
  if constexpr (Packed<T>) {
    constexpr int per_byte = 8 / bits_of<T>;
    const auto bytes = Side::template load<Array<std::uint8_t, ceil_div(N, per_byte)>>(from);
    const int first = N < per_byte ? static_cast<int>(offset % per_byte) : 0;
    Array<C, N> run;
    HEDDLE_UNROLL
    for (int i = 0; i < N; ++i)
      run[i] = detail::convert<C>(detail::unpack<T>(bytes[i / per_byte], first + i % per_byte));
    return run;
  } else {
    return detail::convert_each<C>(Side::template load<Array<T, N>>(from));
  }
}

/// Stores @p run as the elements of @p T that start @p offset elements past @p base, in one access.
/// A lone 4-bit element leaves the other half of its byte as it was.
HEDDLE_EITHER_SIDE
template <class Side, class T, int N>
HEDDLE_HOST_DEVICE void write_run(char* base, Index offset, const Array<Unpacked<T>, N>& run) {
  char* to = base + bytes_of<T>(offset);
  if constexpr (!Packed<T>) {
    Side::store(to, run);
  } else if constexpr (N == 1) {
    const int shift = static_cast<int>(offset % 2) * 4;
    const int kept = Side::template load<std::uint8_t>(to) & (0xF0 >> shift);
    Side::store(to, static_cast<std::uint8_t>(kept | run[0] << shift));
  } else {
    Array<std::uint8_t, N / 2> bytes;
    HEDDLE_UNROLL
    for (int i = 0; i < N; i += 2)
      bytes[i / 2] = static_cast<std::uint8_t>(run[i] | run[i + 1] << 4);
    Side::store(to, bytes);
  }
}

}  // namespace heddle::backends
