/// @file
/// The Hopper backend.
#pragma once

#include <heddle/backends/sm80/sm80.hpp>

namespace heddle::backends {

/// Hopper.
/// @ingroup sm90
struct Sm90 {
  static constexpr const char* name = "sm90";                 ///< For `explain`.
  static constexpr Generation generation = Generation::sm90;  ///< The only one that runs it.
  static constexpr bool asynchronous = true;                  ///< Whether it has `cp.async`.
  static constexpr int shared_bytes = 227 * 1024;             ///< The most that a block may have.

  /// Its instructions for the product @p P.
  template <class P>
  using Catalogue = TypeList<Sm80::MmaRows<P, 16, 8>, WmmaRows<P, generation>, SimtRows<P>>;
};

}  // namespace heddle::backends
