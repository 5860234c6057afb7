/// @file
/// A rough count of the instructions that an expression takes for one element.
#pragma once

#include <heddle/backends/epilogue/nodes.hpp>

namespace heddle::backends {

/// A leaf takes none.
template <class Node>
inline constexpr int effort_of = 0;

/// Arithmetic takes one. A division, a transcendental function or the user's own takes about ten.
template <class F, class... Arguments>
inline constexpr int effort_of<nodes::Apply<F, Arguments...>> =
    ((requires { requires !F::floating; } ? 1 : 10) + ... + effort_of<decltype(Arguments::node)>);

}  // namespace heddle::backends
