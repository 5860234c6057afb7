/// @file
/// Times your own descriptions with Google Benchmark, which the program must link.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/benchmark/compare.hpp>
#include <heddle/benchmark/describe.hpp>

namespace heddle {

/// Registers a benchmark of @p g called `name/MxNxK` for each of @p problems.
///
/// Each makes random operands and a workspace, checks each output against a reference in double
/// precision, and reports the GPU's time, `Tops`, `TB/s` and `error`. A wrong result, a refusal or
/// a missing GPU is reported as that benchmark's error.
/// @return true, so that a call can initialise a variable
/// @ingroup benchmarking
template <class G, class Unit = detail::ThisUnit>
bool register_benchmark(const std::string& name, G g, const std::vector<Problem>& problems,
                        BenchmarkOptions options = {}) {
  namespace bench = detail::bench;
  bench::require_gpu_backend<G>();
  for (const Problem& problem : problems) {
    bench::register_report(name + "/" + bench::shape_of(problem), [=] {
      const bench::Contender contender = bench::contender_of(g, problem, options);
      return bench::compare(bench::shared_gpu(), {&contender, 1}, problem, options);
    });
  }
  return true;
}

}  // namespace heddle

/// Registers the description in the variable @p g on the problems that follow, at namespace scope:
/// `HEDDLE_BENCHMARK(linear, {4096, 4096, 4096}, {16, 4096, 4096});`
/// @ingroup benchmarking
#define HEDDLE_BENCHMARK(g, ...)                            \
  [[maybe_unused]] static const bool heddle_benchmark_##g = \
      ::heddle::register_benchmark(#g, g, std::initializer_list<::heddle::Problem>{__VA_ARGS__})

#include <heddle/core/restore_macros.hpp>
