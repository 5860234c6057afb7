/// @file
/// How the thin kernel's threads share a block's work.
#pragma once

#include <heddle/backends/plan/plan.hpp>

/// The kernel for products in which an element is used only a few times.
namespace heddle::backends::thin {

inline constexpr int block_threads = 256;  ///< Threads in a block.

/// The most rows, and columns, of a thread's sums, if each has so many @p bytes.
constexpr int side_for(int bytes) { return bytes > 8 ? 2 : 4; }

/// The steps of k that a thread loads before it multiplies, if each takes so many @p registers.
HEDDLE_HOST_DEVICE constexpr int steps_in_flight(int registers) { return 56 / registers; }

/// One thread's place in a Spread. It fits one register, as it must outlast the main loop.
struct Seat {
  std::uint8_t row;     ///< Its first row. Its next ones are as many further as the team has.
  std::uint8_t column;  ///< Its first column.
  std::uint8_t layer;   ///< Its first k.
  std::uint8_t matrix;  ///< Its team.
};

/// A block as teams of threads, each of which takes the same tile of another matrix.
///
/// Neighbouring threads should read neighbouring elements, so a team is numbered first along the
/// sides in which a factor is contiguous, then along k, and then along the other sides.
/// @ingroup thin
struct Spread {
  Shape team;    ///< The threads along each side. Those along k are a power of two.
  Shape apart;   ///< How far apart the numbers of neighbours along each side are.
  int matrices;  ///< The teams.

  /// The spread in which @p plan takes a @p tile of a problem of @p size. The tile's depth is the
  /// number of threads along k.
  static Spread of(const Plan& plan, Shape tile, const Extents& size) {
    const int side = side_for(plan.sum_bytes);
    const Shape team{ceil_div(tile.m, side), ceil_div(tile.n, side), tile.k};
    // The longer side is most of the traffic. Its neighbours come first if they are contiguous,
    // and last if not, so that a warp's lanes share its elements.
    const auto turn = [](bool along_k, bool longer) {
      return along_k ? (longer ? 4 : 3) : (longer ? 0 : 1);
    };
    const Shape turns{turn(plan.a.along_k, size.m > size.n), turn(plan.b.along_k, size.m <= size.n),
                      2};
    const auto before = [&](int own) {
      return (turns.m < own ? team.m : 1) * (turns.n < own ? team.n : 1) *
             (turns.k < own ? team.k : 1);
    };
    return {team,
            {before(turns.m), before(turns.n), before(turns.k)},
            static_cast<int>(least(size.batch, block_threads / team.count()))};
  }

  /// The seat of @p thread. One that is left over is in no team below `matrices`.
  [[nodiscard]] HEDDLE_DEVICE Seat seat_of(unsigned thread) const {
    const unsigned size = team.m * team.n * team.k;
    const unsigned number = thread % size;
    const auto along = [&](unsigned step, unsigned count) {
      return static_cast<std::uint8_t>(number / step % count);
    };
    return {along(apart.m, team.m), along(apart.n, team.n), along(apart.k, team.k),
            static_cast<std::uint8_t>(thread / size)};
  }
};

}  // namespace heddle::backends::thin
