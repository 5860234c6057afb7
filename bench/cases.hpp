// The cases that a command line asks for.
#pragma once

#include "arguments.hpp"
#include "catalogue.hpp"

namespace heddle::detail::bench {

struct Case {
  std::string name;  ///< `kernel:shape`, or `kernel:workload:shape`.
  const Kernel* kernel;
  Problem problem;
  std::vector<std::string> peers;   ///< Those that are in the catalogue.
  std::vector<std::string> absent;  ///< Those of the kernel's usual peers that were not built.
  BenchmarkOptions options;
};

/// Throws std::invalid_argument if there are none, or if a filter or a peer makes no sense.
std::vector<Case> select_cases(const Catalogue& catalogue, const Arguments& arguments);

}  // namespace heddle::detail::bench
