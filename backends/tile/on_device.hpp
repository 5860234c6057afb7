/// @file
/// The GPU's side of code that runs on the CPU too.
#pragma once

#include <heddle/backends/ptx/memory.hpp>

namespace heddle::backends {

/// How such code reaches memory and the user's code on a GPU.
struct OnDevice {
  /// Reads a value.
  template <class Value>
  HEDDLE_DEVICE static Value load(const char* from) {
    return ptx::load_global<Value>(from);
  }

  /// Writes a value.
  template <class Value>
  HEDDLE_DEVICE static void store(char* to, const Value& value) {
    ptx::store_global(to, value);
  }

  /// Calls the user's @p function. This being device code alone makes a host-only function an
  /// error; from host-and-device code, nvcc would only warn, and build an empty kernel.
  template <class F, class... Args>
  HEDDLE_DEVICE static auto call(const F& function, Args... args) {
    return function(args...);
  }
};

}  // namespace heddle::backends
