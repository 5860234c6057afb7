/// @file
/// The order of the work in a batch whose members differ in m or in k.
#pragma once

#include <heddle/backends/schedule/raster_scheduler.hpp>
#include <heddle/backends/tile/groups.hpp>
#include <heddle/backends/tile/on_device.hpp>

namespace heddle::backends {

/// Numbers the items of each group after those of the one before. Models Scheduler.
///
/// Only the GPU knows the groups, so each block walks through their ends as its items rise. The
/// host counts the most items that there can be, and blocks pass over those that turn out not to
/// exist. Within a group the order is a RasterScheduler's.
/// @tparam Which  what the groups differ in
/// @ingroup schedule
template <Grouping Which>
struct GroupScheduler : private RasterScheduler {
  static constexpr Grouping groups = Which;  ///< What the groups differ in.
  using RasterScheduler::size, RasterScheduler::items, RasterScheduler::k_begin;

  /// The scheduler for the groups that have the @p ends, in the tiles of @p plain.
  /// @param in_turn  whether two products take turns
  GroupScheduler(const RasterScheduler& plain, const GroupEnds& ends, bool in_turn)
      : RasterScheduler(plain), ends_(ends), in_turn_(in_turn) {
    // Row groups are tiled with the rows first, also by a kernel that exchanges the factors.
    const bool exchanged = by_rows && tiling.exchanged;
    const Shape tile = tiling.tile.transposed(exchanged);
    const Shape cluster = tiling.cluster.transposed(exchanged);
    height_ = tile.m * cluster.m;
    across_ = exchanged ? rows : columns;
    per_pass_ = (by_rows ? size.m / height_ + size.batch : rows * size.batch) * across_;
    items = size.m == 0 ? 0 : per_pass_ * tiling.slices;
    band = tiling.band;
  }

  /// One group's items. Models Locator.
  template <class Int>
  struct Part {
    const GroupScheduler& all;  ///< The scheduler.
    Group group{};              ///< The group.
    Int first = 0;              ///< The number of its first item in a slice.
    Int tall = 0;               ///< Its rows of items.
    int slice = 0;              ///< The slice of k.

    /// The tile of item number @p item that is for the block at @p place in its cluster.
    [[nodiscard]] HEDDLE_DEVICE Tile<Int> at(Int item, ClusterPlace place = {}) const {
      const Tiling& tiling = all.tiling;
      const Int number = item - slice * static_cast<Int>(all.per_pass_);
      const auto [i, j] = in_bands(static_cast<std::make_unsigned_t<Int>>(number - first));
      const Int depth = least(k_begin<Int>(slice + 1), depth_of_all()) - k_begin<Int>(slice);
      Tile<Int> tile{static_cast<Int>(group.number), 0, 0, number, most(depth, 0), slice, 0, 0};
      const auto cut = [](Int& start, std::int16_t& count, Int from, Int end, int length) {
        start = from;
        count = static_cast<std::int16_t>(inside(end - from, length));
      };
      const Int top = by_rows ? group.begin : 0;
      const Int bottom = by_rows ? group.end : static_cast<Int>(all.tiled.m);
      if (by_rows && tiling.exchanged) {
        // The group's rows are wgmma's columns, which come in small steps. So they are cut evenly.
        const int width = round_up(
            static_cast<int>(ceil_div<Int>(group.length(), tall * tiling.cluster.n)), width_step);
        cut(tile.column, tile.columns, top + (i * tiling.cluster.n + place.across) * width, bottom,
            width);
        cut(tile.row, tile.rows, (j * tiling.cluster.m + place.down) * tiling.tile.m,
            static_cast<Int>(all.tiled.m), tiling.tile.m);
      } else {
        cut(tile.row, tile.rows, top + (i * tiling.cluster.m + place.down) * tiling.tile.m, bottom,
            tiling.tile.m);
        cut(tile.column, tile.columns, (j * tiling.cluster.n + place.across) * tiling.tile.n,
            static_cast<Int>(all.tiled.n), tiling.tile.n);
      }
      return tile;
    }

    /// The first k of slice number @p number.
    template <class Count>
    [[nodiscard]] HEDDLE_DEVICE Count k_begin(int number) const {
      if (by_rows) return all.template k_begin<Count>(number);
      const Tiling& tiling = all.tiling;
      if (number == 0 || tiling.slices == 1) return number * static_cast<Count>(depth_of_all());
      const Index k_tiles = ceil_div<Index>(depth_of_all(), tiling.tile.k);
      return static_cast<Count>(k_tiles * number / tiling.slices * tiling.tile.k);
    }

    /// How the products lie along the k that is sliced, given the whole call's @p turns.
    [[nodiscard]] HEDDLE_DEVICE Turns turns_of(const Turns& turns) const {
      if (by_rows) return turns;
      const Index length = group.length();
      return {length, all.in_turn_ ? round_up(length, all.tiling.tile.k) : length, length};
    }

    /// Where that k starts in the factors.
    [[nodiscard]] HEDDLE_DEVICE int k_origin() const { return by_rows ? 0 : group.begin; }

   private:
    struct Place {
      Int row;
      Int column;
    };

    // Where the group's item number `item` is. Unsigned divisions are the quicker ones.
    template <class Unsigned>
    [[nodiscard]] HEDDLE_DEVICE Place in_bands(Unsigned item) const {
      const auto band = static_cast<Unsigned>(least(Index{all.band}, tall));
      const auto across = static_cast<Unsigned>(all.across_);
      const Unsigned top = item < band * across ? 0 : item / (band * across) * band;
      const Unsigned height = least(static_cast<Unsigned>(tall) - top, band);
      const Unsigned column = (item - top * across) / height;
      return {static_cast<Int>(top + item - top * across - column * height),
              static_cast<Int>(column)};
    }

    [[nodiscard]] HEDDLE_DEVICE Int depth_of_all() const {
      if (by_rows) return static_cast<Int>(all.size.k);
      const Turns turns = turns_of({});
      return static_cast<Int>(turns.start + (all.in_turn_ ? turns.second : 0));
    }
  };

  /// Calls @p visit with the Part and the number of each of this block's items that exists.
  /// RasterScheduler explains the rest.
  template <class Int, class Sync, class Visit>
  HEDDLE_DEVICE void for_each(char* scratch, bool leads, Sync sync, int taker, int takers,
                              Visit visit) const {
    ptx::wait_for_earlier_kernels();
    Part<Int> part{*this};
    RasterScheduler::for_each<Int>(scratch, leads, sync, taker, takers,
                                   [&](const RasterScheduler& /*plain*/, Int item) {
                                     if (walk_to(part, item)) visit(part, item);
                                   });
  }

 private:
  static constexpr bool by_rows = Which == Grouping::rows;

  // Moves `part` on to the group that has `item`, and says whether there is one.
  template <class Int>
  HEDDLE_DEVICE bool walk_to(Part<Int>& part, Int item) const {
    const auto per_pass = static_cast<Int>(per_pass_);
    const auto across = static_cast<Int>(across_);
    if (item >= (part.slice + 1) * per_pass) {
      part.slice = static_cast<int>(item / per_pass);
      part.group = {};
      part.first = part.tall = 0;
    }
    HEDDLE_NO_UNROLL
    while (item - part.slice * per_pass >= part.first + part.tall * across) {
      if (part.group.number == size.batch - 1) return false;
      part.first += part.tall * across;
      part.group = ends_.after<OnDevice>(part.group);
      part.tall = by_rows ? static_cast<Int>(ceil_div<unsigned>(part.group.length(), height_))
                          : static_cast<Int>(rows);
    }
    return true;
  }

  GroupEnds ends_;
  bool in_turn_;
  int height_;      // The rows of an item.
  Index across_;    // The items in each row of items.
  Index per_pass_;  // The most items that a slice can have.
};

}  // namespace heddle::backends
