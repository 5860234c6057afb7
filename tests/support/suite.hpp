/// @file
/// Runs a suite that crosses checks with descriptions, and reports each failed test in one line.
///
/// With HEDDLE_TEST_SECONDS set, a test may take that long, and a description that hangs, crashes
/// or faults the GPU loses only its own results.
#pragma once

#include <support/spec.hpp>

#include <functional>

namespace conformance {

/// One description of a suite.
struct Entry {
  std::size_t number;  ///< Its place in the suite, from 0.
  std::string name;    ///< What its tests are listed under.
  Backend backend;
  bool built;  ///< Whether the program is built for an architecture that runs it.
};

/// Adds the test `<entry>.<check>`, which is skipped where the machine cannot run @p entry.
void register_test(const Entry& entry, const char* check, const std::function<void()>& body);

/// All of `main`. It returns 77, which CTest is told means "skipped", if every test was.
/// @param register_tests  registers the tests of one entry, given a number below @p entries
int run_suite(int argc, char** argv, std::size_t entries, void (*register_tests)(std::size_t));

}  // namespace conformance
