/// @file
/// What a kernel asks of the policy that orders its work.
#pragma once

#include <heddle/backends/schedule/tiling.hpp>

#include <concepts>

namespace heddle::backends {

/// Numbers a problem's items from 0, and deals the numbers out to blocks. RasterScheduler explains
/// each operation.
/// @ingroup concepts
template <class S>
concept Scheduler = requires(const S scheduler, Index item, int number, char* scratch,
                             void (*sync)(), void (*visit)(Index)) {
  { scheduler.size } -> std::convertible_to<Extents>;
  { scheduler.items } -> std::convertible_to<Index>;
  scheduler.template for_each<Index>(scratch, true, sync, number, number, visit);
  { scheduler.at(item, ClusterPlace{}) } -> std::same_as<Tile<Index>>;
  { scheduler.at(item) } -> std::same_as<Tile<Index>>;
  { scheduler.template k_begin<Index>(number) } -> std::same_as<Index>;
};

}  // namespace heddle::backends
