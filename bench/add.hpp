// Enters descriptions in the catalogue.
#pragma once

#include <heddle/benchmark/describe.hpp>

#include "catalogue.hpp"
#include "heads.hpp"
#include "kernels.hpp"
#include "layers.hpp"

namespace kernels {

/// The contender that calls @p g in the way of @p calling. Only one that @p Explains has a plan.
template <bool Explains, class G>
detail::bench::Contender called(const G& g, const Problem& problem, Calling calling,
                                const BenchmarkOptions& options = {}) {
  namespace bench = detail::bench;
  if (calling == Calling::by_heads)
    return bench::side_by_side(bench::contender_of<Explains>(g, bench::heads_of(problem), options));
  auto made = bench::contender_of<Explains>(g, problem, options, calling != Calling::no_workspace);
  for (bench::Parameter& each : made.signature.parameters)
    each.by_table = calling == Calling::pointer_array && each.is_matrix();
  return made;
}

struct Add {
  /// @param shapes  as `--shapes` takes them
  /// @param peers   as `--peers` takes them
  /// @return true, so that a call can initialise a variable
  template <class G>
  bool operator()(const std::string& name, G g, const char* shapes, const char* peers,
                  BenchmarkOptions options = {}, Calling calling = Calling::usual) const {
    using namespace detail::bench;
    catalogue().add_kernel({name, shapes, peers, options, [=](const Problem& problem) {
                              return called<true>(g, problem, calling, options);
                            }});
    return true;
  }
};

inline constexpr Add add;

}  // namespace kernels
