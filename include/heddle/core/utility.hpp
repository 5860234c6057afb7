/// @file
/// Small vocabulary for code that runs on both sides.
///
/// `cuda::std` has most of it, but `<cuda/std/array>` alone takes longer to compile than a kernel.
#pragma once

#include <heddle/core/config.hpp>

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace heddle::detail {

/// A size, a coordinate or an offset in global memory.
using Index = std::int64_t;

/// A fixed number of values, which live in registers as long as every index is a constant.
template <class T, int N>
struct Array {
  static constexpr int size = N;  ///< The number of values.
  T values[std::size_t{N}];       ///< The values.

  /// The value at @p i.
  HEDDLE_HOST_DEVICE constexpr T& operator[](int i) { return values[i]; }
  /// The value at @p i.
  HEDDLE_HOST_DEVICE constexpr const T& operator[](int i) const { return values[i]; }
};

/// Stands for a member that only some instances of a template have.
struct Absent {};

/// Whether @p T is one of @p Ts.
template <class T, class... Ts>
concept OneOf = (std::is_same_v<T, Ts> || ...);

/// The bits of @p from, read as a @p To.
template <class To, class From>
HEDDLE_HOST_DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
  return to;
}

/// Calls @p visit with each of @p Is.
template <class Visit, int... Is>
HEDDLE_DEVICE void visit_each(std::integer_sequence<int, Is...> /*numbers*/, const Visit& visit) {
  (visit(Is), ...);
}

/// Calls @p visit with 0 to @p N - 1.
///
/// Unlike an unrolled loop, it gives the optimiser constant indices from its first pass on. For
/// Hopper's accumulators, which would stay in memory until then, that saves most of its time.
template <int N, class Visit>
HEDDLE_DEVICE void repeat(const Visit& visit) {
  detail::visit_each(std::make_integer_sequence<int, N>{}, visit);
}

/// The smaller of two numbers.
template <class T>
HEDDLE_HOST_DEVICE constexpr T least(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}

/// The larger of two numbers.
template <class T>
HEDDLE_HOST_DEVICE constexpr T most(T a, std::type_identity_t<T> b) {
  return a < b ? b : a;
}

/// How much of a run of @p length lies inside, when @p left places remain from its start.
template <class T>
HEDDLE_HOST_DEVICE constexpr int inside(T left, int length) {
  return static_cast<int>(most(least(left, length), 0));
}

/// The quotient of non-negative numbers, rounded up.
template <class T>
HEDDLE_HOST_DEVICE constexpr T ceil_div(T a, std::type_identity_t<T> b) {
  return (a + b - 1) / b;
}

/// The first multiple of @p step that is at least @p a.
template <class T>
HEDDLE_HOST_DEVICE constexpr T round_up(T a, std::type_identity_t<T> step) {
  return ceil_div(a, step) * step;
}

/// More bytes or elements than any machine has, yet few enough that several of them can be added.
inline constexpr Index too_many = Index{1} << 59;

/// The product of non-negative @p factors, or `too_many` if it is more.
constexpr Index capped_product(std::initializer_list<Index> factors) {
  Index product = 1;
  for (const Index factor : factors) {
    product = factor > 0 && product > too_many / factor ? too_many : product * factor;
  }
  return product;
}

/// The largest power of two that divides @p n.
HEDDLE_HOST_DEVICE constexpr int power_of_two_in(int n) { return n & -n; }

}  // namespace heddle::detail

/// The policy classes that descriptions lower to. They are outside the compatibility promise.
namespace heddle::backends {
using namespace detail;  // Both are the library's own.
}  // namespace heddle::backends
