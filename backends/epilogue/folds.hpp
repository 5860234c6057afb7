/// @file
/// The arithmetic of the reductions.
///
/// No thread sees a whole row or column. So a reduction keeps a State for the cells that it has
/// seen, and two States merge into the one for the cells of both.
#pragma once

#include <heddle/backends/epilogue/comparisons.hpp>

#include <limits>

/// The reductions of the language, as they run.
namespace heddle::backends::folds {

/// The highest @p C if @p Highest is set, else the lowest. It is infinite if it can be.
template <class C, bool Highest>
inline constexpr C farthest =
    std::numeric_limits<C>::has_infinity
        ? (Highest ? 1 : -1) * std::numeric_limits<C>::infinity()
        : (Highest ? std::numeric_limits<C>::max() : std::numeric_limits<C>::lowest());

/// The arithmetic of a reduction whose State is its result so far.
/// @tparam F  the function that merges two
template <class C, class F>
struct Running {
  using State = C;  ///< The result so far.

  /// The value that changes nothing. Cells outside the problem are given it.
  HEDDLE_HOST_DEVICE static C neutral() {
    if constexpr (std::is_same_v<F, functions::Plus>) {
      return C{};
    } else {
      return farthest<C, std::is_same_v<F, functions::Minimum>>;
    }
  }
  /// The State of no cells.
  HEDDLE_HOST_DEVICE static State none() { return neutral(); }
  /// The State of the cells of both @p a and @p b.
  HEDDLE_HOST_DEVICE static State merge(State a, State b) { return F{}(a, b); }
  /// @p state, with some more @p values.
  template <int N, class IndexOf>
  HEDDLE_HOST_DEVICE static State add(State state, const Array<C, N>& values, IndexOf /*index*/) {
    C own = values[0];
    HEDDLE_UNROLL
    for (int i = 1; i < N; ++i) own = merge(own, values[i]);
    return merge(state, own);
  }
  /// The result for the cells of @p state.
  HEDDLE_HOST_DEVICE static C result(State state) { return state; }
};

/// The arithmetic of finding the index of the @p Highest value, or else of the lowest. Its members
/// are those of Running.
template <class C, bool Highest>
struct Locating {
  /// The best cell so far.
  struct State {
    C value;              ///< Its value.
    std::uint32_t index;  ///< Its index. Without a cell it is the highest, which loses every tie.
  };

  /// The value that changes nothing, since cells outside the problem have the highest indices.
  HEDDLE_HOST_DEVICE static C neutral() { return farthest<C, !Highest>; }
  /// The State of no cells.
  HEDDLE_HOST_DEVICE static State none() { return {neutral(), ~0U}; }
  /// The better of @p a and @p b. NaN wins, and a tie goes to the lower index.
  HEDDLE_HOST_DEVICE static State merge(State a, State b) {
    return beats(b.value, a.value) || (!beats(a.value, b.value) && b.index < a.index) ? b : a;
  }
  /// @p state, with some more @p values. @p index gives each one's, which are past the State's, in
  /// rising order.
  HEDDLE_EITHER_SIDE
  template <int N, class IndexOf>
  HEDDLE_HOST_DEVICE static State add(State state, const Array<C, N>& values, IndexOf index) {
    const C best = best_of(values);
    // The first that equals the best, or that is NaN as the best then is.
    int place = index(N - 1) - index(0);
    HEDDLE_UNROLL
    for (int i = N - 2; i >= 0; --i) {
      if (is_nan(values[i]) || values[i] == best) place = index(i) - index(0);
    }
    const bool better = beats(best, state.value) || state.index == ~0U;
    return better ? State{best, static_cast<std::uint32_t>(index(0) + place)} : state;
  }
  /// The index, or -1.
  HEDDLE_HOST_DEVICE static Index result(State state) {
    return static_cast<std::int32_t>(state.index);
  }

  /// The best of many lists of @p N values. To keep that list, and to `add` it alone at the end,
  /// takes half the instructions of adding each.
  template <int N>
  struct BestList {
    Array<C, N> values;        ///< Its values.
    int first;                 ///< The index of the first.
    C best = best_of(values);  ///< The best of them.

    /// Becomes a later list with some @p others, from the index @p start on, if that is better.
    HEDDLE_HOST_DEVICE void offer(const Array<C, N>& others, int start) {
      const BestList other{others, start};
      if (beats(other.best, best)) *this = other;
    }
  };

 private:
  template <int N>
  HEDDLE_HOST_DEVICE static C best_of(const Array<C, N>& values) {
    C best = values[0];
    HEDDLE_UNROLL
    for (int i = 1; i < N; ++i) best = functions::Extremum<Highest>{}(best, values[i]);
    return best;
  }
  HEDDLE_HOST_DEVICE static bool is_nan(C x) {
    return x != x;
  }  // NOLINT(misc-redundant-expression)
  HEDDLE_HOST_DEVICE static bool beats(C x, C y) {
    return !(Highest ? x <= y : x >= y) && !is_nan(y);
  }
};

/// The arithmetic of log(sum(exp(x))). Its members are those of Running.
template <class C>
struct LogAdding {
  /// The sum so far, scaled so that it cannot overflow.
  struct State {
    /// The highest value, but always finite: the difference of two infinities would be NaN.
    C shift;
    C sum;  ///< The sum of exp(x - shift).
  };

  /// The value that changes nothing.
  HEDDLE_HOST_DEVICE static C neutral() { return farthest<C, false>; }
  /// The State of no cells.
  HEDDLE_HOST_DEVICE static State none() { return {-largest, 0}; }
  /// The State of the cells of both @p a and @p b.
  HEDDLE_HOST_DEVICE static State merge(State a, State b) {
    const C shift = std::fmax(a.shift, b.shift);
    return {shift, a.sum * exponential(a.shift - shift) + b.sum * exponential(b.shift - shift)};
  }
  /// @p state, with some more @p values. NaN does not reach the shift, but it does reach the sum.
  template <int N, class IndexOf>
  HEDDLE_HOST_DEVICE static State add(State state, const Array<C, N>& values, IndexOf /*index*/) {
    C shift = state.shift;
    HEDDLE_UNROLL
    for (int i = 0; i < N; ++i) shift = std::fmax(shift, values[i]);
    shift = std::fmin(shift, largest);
    C sum = exponential(values[0] - shift);
    HEDDLE_UNROLL
    for (int i = 1; i < N; ++i) sum += exponential(values[i] - shift);
    return {shift, state.sum * exponential(state.shift - shift) + sum};
  }
  /// The result for the cells of @p state.
  HEDDLE_HOST_DEVICE static C result(State state) { return state.shift + std::log(state.sum); }

 private:
  static constexpr C largest = std::numeric_limits<C>::max();

  // Only terms near 1 matter to the sum, and for those the quick instruction is exact enough.
  HEDDLE_HOST_DEVICE static C exponential(C x) {
    if constexpr (std::is_same_v<C, float>) {
      return ptx::fast_exp2(x * std::numbers::log2e_v<float>);
    } else {
      return std::exp(x);
    }
  }
};

/// What the lowering asks of a reduction, beside what it asks of any function.
template <bool Floating, bool Real, bool Locates = false>
struct Reduction : functions::Builtin<Floating, Real> {
  static constexpr bool locates = Locates;  ///< Whether its result is an index.
};

/// `sum`.
struct Sum : Reduction<false, false> {
  /// Its arithmetic on values of @p C.
  template <class C>
  using On = Running<C, functions::Plus>;
};

/// `max` if @p Highest is set, else `min`.
template <bool Highest>
struct Extreme : Reduction<false, true> {
  /// Its arithmetic on values of @p C.
  template <class C>
  using On = Running<C, functions::Extremum<Highest>>;
};
using Max = Extreme<true>;   ///< `max`.
using Min = Extreme<false>;  ///< `min`.

/// `argmax` if @p Highest is set, else `argmin`.
template <bool Highest>
struct ArgExtreme : Reduction<false, true, true> {
  /// Its arithmetic on values of @p C.
  template <class C>
  using On = Locating<C, Highest>;
};
using ArgMax = ArgExtreme<true>;   ///< `argmax`.
using ArgMin = ArgExtreme<false>;  ///< `argmin`.

/// `logsumexp`.
struct LogSumExp : Reduction<true, true> {
  /// Its arithmetic on values of @p C.
  template <class C>
  using On = LogAdding<C>;
};

}  // namespace heddle::backends::folds
