/// @file
/// What operands hold.
#pragma once

#include <support/view.hpp>

namespace conformance {

/// Scrambles @p x, so that consecutive inputs give unrelated outputs (SplitMix64's finaliser).
__host__ __device__ constexpr std::uint64_t scramble(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// Seeded choices, which are the same at compile time and with every standard library.
struct Dice {
  std::uint64_t state;

  /// A number from @p low to @p high, both included.
  constexpr Index between(Index low, Index high) {
    state = scramble(state);
    return low + static_cast<Index>(state % static_cast<std::uint64_t>(high - low + 1));
  }
  constexpr bool one_in(Index times) { return between(1, times) == 1; }
  template <class T, std::size_t Count>
  constexpr T pick(const T (&options)[Count]) {
    return options[between(0, Count - 1)];
  }
};

/// A value for each place, which is then rounded or saturated to the operand's type. The default,
/// integers from -2 to 2, makes sums that are exact in any order and in every accumulator.
struct Fill {
  enum class Kind { integers, reals, magnitudes, constant, row_cycle, column_index };

  Kind kind = Kind::integers;
  double first = -2, second = 2;
  bool rows_alike = false;  ///< Whether every row, in every matrix, is the first one again.

  [[nodiscard]] __host__ __device__ Value at(Place place, std::uint64_t seed) const {
    if (rows_alike) place.batch = place.row = 0;
    if (kind == Kind::constant) return {first, second};
    if (kind == Kind::row_cycle) return {double(place.row % Index(first) + 1)};
    if (kind == Kind::column_index) return {double(place.column)};
    const std::uint64_t key =
        scramble(scramble(scramble(scramble(seed) + place.batch) + place.row) + place.column);
    return {draw(key), draw(scramble(key))};
  }

 private:
  [[nodiscard]] __host__ __device__ double draw(std::uint64_t key) const {
    const double unit = double(key >> 11) * 0x1p-53;
    if (kind == Kind::integers) return first + floor(unit * (second - first + 1));
    const double uniform = first + unit * (second - first);
    return kind == Kind::reals ? uniform : exp2(uniform) * (key % 2 == 0 ? 1 : -1);
  }
};

/// Random integers, both ends included.
constexpr Fill integers(double low, double high) { return {Fill::Kind::integers, low, high}; }
/// Uniform random numbers.
constexpr Fill reals(double low, double high) { return {Fill::Kind::reals, low, high}; }
/// Random numbers of either sign, from 2^@p low to 2^@p high and uniform in their logarithm.
constexpr Fill magnitudes(double low, double high) { return {Fill::Kind::magnitudes, low, high}; }
/// One value. A real type drops @p im.
constexpr Fill constant(double re, double im = 0) { return {Fill::Kind::constant, re, im}; }
/// `row % period + 1`.
constexpr Fill row_cycle(double period) { return {Fill::Kind::row_cycle, period}; }
inline constexpr Fill column_index{Fill::Kind::column_index};
inline constexpr Fill not_a_number = constant(NAN, NAN);

}  // namespace conformance
