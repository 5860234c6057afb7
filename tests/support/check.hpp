/// @file
/// A check is a test with the description left open. The program runs each on every subject that
/// it applies to, as the GoogleTest test `<table>/<description>.<check>`.
#pragma once

#include <support/trial.hpp>

#include <gtest/gtest.h>

namespace conformance {

/// Constructing one adds it to the suite.
struct Check {
  Check(const char* check_name, bool (*condition)(const Spec&), void (*test)(const Subject&));

  const char* name;
  bool (*applies)(const Spec&);
  void (*body)(const Subject&);
};

inline bool always(const Spec&) { return true; }
inline bool is_linear(const Spec& spec) { return spec.formula == Formula::linear; }

/// Whether @p spec takes the checks that are slow on the emulator. On a GPU they all do.
inline bool is_thorough(const Spec& spec) { return spec.thorough || machine::is_gpu(); }

/// Whether `d` is just the product, once alpha is 1 and beta is 0.
inline bool gives_product(const Spec& spec) {
  return is_linear(spec) || spec.formula == Formula::product;
}

/// Whether `c` can be `d`.
inline bool can_run_in_place(const Spec& spec) {
  return spec.uses(Role::c) && spec.type_of(Role::c) == spec.types.d &&
         spec.layout_of(Role::c) == spec.layout_of(Role::d);
}

/// @p on_gpu there, and @p emulated on the emulator, which is a million times slower.
inline Index sized(Index on_gpu, Index emulated) { return machine::is_gpu() ? on_gpu : emulated; }

}  // namespace conformance
