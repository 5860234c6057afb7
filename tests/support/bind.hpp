/// @file
/// Hands a suite's plain arguments to the library.
#pragma once

#include <support/describe.hpp>
#include <support/subject.hpp>

namespace conformance {

/// Whether this translation unit is built for an architecture that runs @p backend.
template <class Unit = hd::detail::ThisUnit>
constexpr bool is_built([[maybe_unused]] Backend backend) {
  if constexpr (requires { Unit::architectures; }) {
    return std::ranges::max(Unit::architectures) >= first_to_run(backend);
  } else {
    return backend == Backend::host;
  }
}

/// @p operand, bound in the way that @p argument asks for.
template <bool Matrix, bool Scalar, Type T, bool Writable>
auto bind(auto operand, const Argument& argument) {
  using Form = Argument::Form;
  using Stored = std::conditional_t<(bits(T) < 8), std::uint8_t, ElementOf<T>>;
  using Pointer = std::conditional_t<Writable, Stored*, const Stored*>;
  const auto data = static_cast<Pointer>(argument.data);
  if constexpr (Scalar) {
    return argument.form == Form::value ? operand(*data) : operand(data);
  } else if constexpr (Matrix) {
    if (argument.form == Form::pointer_array) {
      return operand(hd::pointer_array(static_cast<const Pointer*>(argument.data)), argument.ld);
    }
    if (argument.form == Form::pointer) return operand(data);
    if (argument.form == Form::with_ld) return operand(data, argument.ld);
    return operand(data, argument.ld, argument.batch_stride);
  } else {
    return argument.form == Form::pointer ? operand(data)
                                          : operand(data, hd::batch_stride(argument.batch_stride));
  }
}

}  // namespace conformance
