// Problem sizes as they are written on the command line, and the named workloads.
#pragma once

#include <heddle/core/problem.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace heddle::detail::bench {

struct Shape {
  Problem problem;
  std::string set;  ///< The workload that it belongs to, if any.
};

/// Which shapes the drawn workloads have.
struct Draws {
  std::uint64_t seed = 1;
  std::size_t count = 100;  ///< Of each workload.
};

/// The pieces of @p text between separators.
std::vector<std::string> split(std::string_view text, char separator);

/// The names of the workloads, joined by commas.
std::string workload_names();

// These throw std::invalid_argument, naming what they cannot read.

/// A list of `N` (a cube), `MxNxK`, `MxNxKxBATCH` and names of workloads.
std::vector<Shape> parse_shapes(std::string_view list, Draws draws = {});

/// A list of `N`, `FIRST:LAST:STEP` and `FIRST:LAST:*FACTOR`.
std::vector<Index> parse_sizes(std::string_view list);

}  // namespace heddle::detail::bench
