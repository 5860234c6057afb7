/// @file
/// A rough count of the instructions that an expression takes for one element.
#pragma once

#include <heddle/backends/epilogue/nodes.hpp>

namespace heddle::backends {

/// A leaf takes none.
template <class Node>
inline constexpr int effort_of = 0;

/// What the function @p F takes by itself. Arithmetic takes one. A division, a transcendental
/// function or the user's own takes about ten, and a reduction about five.
template <class F>
constexpr int effort_in() {
  if (std::is_same_v<F, nodes::List> || requires { F::kind; }) return 0;
  return nodes::IsFold<F> ? 5 : (requires { requires !F::floating; } ? 1 : 10);
}

/// Any other node takes that, and what its arguments take.
template <class F, class... Arguments>
inline constexpr int effort_of<nodes::Apply<F, Arguments...>> =
    (effort_in<F>() + ... + effort_of<decltype(Arguments::node)>);

}  // namespace heddle::backends
