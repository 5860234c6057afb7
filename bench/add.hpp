// Enters descriptions in the catalogue.
#pragma once

#include <heddle/benchmark/describe.hpp>

#include "catalogue.hpp"
#include "kernels.hpp"

namespace kernels {

struct Add {
  /// @param shapes  as `--shapes` takes them
  /// @param peers   as `--peers` takes them
  /// @return true, so that a call can initialise a variable
  template <class G>
  bool operator()(const std::string& name, G g, const char* shapes, const char* peers,
                  BenchmarkOptions options = {}, Workspace workspace = Workspace::given) const {
    using namespace detail::bench;
    catalogue().add_kernel({name, shapes, peers, options, [=](const Problem& problem) {
                              return contender_of(g, problem, workspace == Workspace::given);
                            }});
    return true;
  }
};

inline constexpr Add add;

}  // namespace kernels
