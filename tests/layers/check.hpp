/// @file
/// A check is a test with the layer left open. The program runs each on every subject that it
/// applies to, as the GoogleTest test `<table>/<formula>_<types and clauses>.<check>`.
#pragma once

#include <layers/trial.hpp>

#include <gtest/gtest.h>

#include <cstdlib>

namespace layers {

/// Constructing one adds it to the suite.
struct Check {
  Check(const char* check_name, bool (*condition)(const Subject&), void (*test)(const Subject&));

  const char* name;
  bool (*applies)(const Subject&);
  void (*body)(const Subject&);
};

inline bool any_layer(const Subject&) { return true; }
inline bool reduces(const Subject& subject) { return subject.formula.reduces(); }

/// Whether to take the large cases. A GPU does, and so does the CPU with HEDDLE_LARGE_CASES set.
inline bool large() { return machine::is_gpu() || std::getenv("HEDDLE_LARGE_CASES") != nullptr; }

/// Runs @p problem and checks all of it.
inline void verify(const Subject& subject, const Case& problem) {
  if (!testing::Test::HasFailure()) Trial(subject, problem).verify();
}

/// A problem of two tiles each way, and two steps of k, none of them whole.
inline Case ragged(const Subject& subject) {
  const Extents tile = subject.spec.block();
  return {tile.m + 3, tile.n + 9, tile.k + 5};
}

}  // namespace layers
