// Workloads whose shapes are drawn at random, since users' shapes are not a list.
#pragma once

#include <heddle/core/problem.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace heddle::detail::bench {

/// The names of the drawn workloads.
std::vector<std::string_view> drawn_names();

/// The first @p count shapes that @p seed gives the workload called @p name. No two are the same,
/// and every platform gets the same ones. Throws std::invalid_argument for an unknown name.
std::vector<Problem> drawn(std::string_view name, std::uint64_t seed, std::size_t count);

}  // namespace heddle::detail::bench
