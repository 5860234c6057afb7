/// @file
/// What a kernel asks of the policy that orders its work.
#pragma once

#include <heddle/backends/schedule/tiling.hpp>
#include <heddle/core/use.hpp>

#include <concepts>

namespace heddle::backends {

/// Says where items are: a scheduler, or its part for one group. RasterScheduler explains each
/// operation.
/// @ingroup concepts
template <class L>
concept Locator = requires(const L locator, Index item, int number, const Turns& turns) {
  { locator.at(item, ClusterPlace{}) } -> std::same_as<Tile<Index>>;
  { locator.at(item) } -> std::same_as<Tile<Index>>;
  { locator.template k_begin<Index>(number) } -> std::same_as<Index>;
  { locator.turns_of(turns) } -> std::same_as<Turns>;
  { locator.k_origin() } -> std::same_as<int>;
};

/// @cond
struct ItemVisitor {
  HEDDLE_DEVICE void operator()(const Locator auto& /*locator*/, Index /*item*/) const {}
};
/// @endcond

/// Numbers a problem's items from 0, and deals the numbers out to blocks, each with its Locator.
/// One without groups is that itself.
/// @ingroup concepts
template <class S>
concept Scheduler =
    (S::groups != Grouping::none || Locator<S>) &&
    requires(const S scheduler, int number, char* scratch, void (*sync)()) {
      { scheduler.size } -> std::convertible_to<Extents>;
      { scheduler.items } -> std::convertible_to<Index>;
      scheduler.template for_each<Index>(scratch, true, sync, number, number, ItemVisitor{});
    };

}  // namespace heddle::backends
