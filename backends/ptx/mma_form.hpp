/// @file
/// Names one `mma.sync` instruction.
#pragma once

#include <heddle/core/elements.hpp>
#include <heddle/core/spelling.hpp>

namespace heddle::backends {

/// PTX's name for a factor's type. On tensor cores, `float` is tf32.
template <class T>
inline constexpr const char* ptx_name_of = std::is_same_v<T, float> ? "tf32" : name_of<T>;

/// One form of `mma.sync`: sum += a * b, for a of @p M x @p K and b of @p K x @p N.
/// @tparam ElementA, ElementB  the factors' types
/// @tparam ElementSum          the accumulator's type
/// @tparam Xor                 whether `b1` counts XOR bits and not AND bits
/// @tparam AlongKA, AlongKB    whether a lane's values of a factor run along k, as all but Volta's
/// do
/// @ingroup ptx
template <int M, int N, int K, class ElementA, class ElementB, class ElementSum, bool Xor = false,
          bool AlongKA = true, bool AlongKB = true>
struct MmaForm {
  using A = ElementA;          ///< The left factor's type.
  using B = ElementB;          ///< The right factor's type.
  using Sum = ElementSum;      ///< The accumulator's type.
  static constexpr int m = M;  ///< Rows.
  static constexpr int n = N;  ///< Columns.
  static constexpr int k = K;  ///< Depth.

  /// The instruction as PTX spells it.
  static constexpr Spelling opcode =
      Spelling{} + "mma.sync.aligned.m" + M + "n" + N + "k" + K + (AlongKA ? ".row" : ".col") +
      (AlongKB ? ".col." : ".row.") + name_of<Sum> + "." + ptx_name_of<A> + "." + ptx_name_of<B> +
      "." + name_of<Sum> + (std::is_same_v<A, b1> ? (Xor ? ".xor.popc" : ".and.popc") : "");
};

}  // namespace heddle::backends
