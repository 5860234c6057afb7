/// @file
/// Which thread copies which part of a factor's tile.
#pragma once

#include <heddle/backends/tile/on_device.hpp>
#include <heddle/backends/tile/stage_layouts.hpp>
#include <heddle/backends/tile/view.hpp>

namespace heddle::backends {

/// Deals a tile out to a block's threads, and follows one thread's share from tile to tile along k.
///
/// Each access takes @p Width elements along a line of the stage. Neighbouring threads take
/// neighbouring accesses in global memory, so that a warp reads whole sectors. A thread's accesses
/// lie at fixed distances from its first, so it needs one pointer for all of them. If an index
/// picks the rows, it also holds the row of each of its lines.
/// @tparam F      the Factor
/// @tparam Stage  its StageLayout
/// @ingroup load
template <class F, class Stage, int Threads, int Width>
class TileWalk {
  using T = typename F::Element;
  static constexpr int access_mn = Stage::along_k ? 1 : Width;
  static constexpr int access_k = Stage::along_k ? Width : 1;

  // The tile as a grid of accesses: lines of global memory, and places along them.
  static constexpr int places = F::along_k ? Stage::k / access_k : Stage::mn / access_mn;
  static constexpr int lines = F::along_k ? Stage::mn / access_mn : Stage::k / access_k;
  // The threads that share a line. Single elements that turn a corner take one 32-byte sector of
  // it, which leaves their stores free of bank conflicts.
  static constexpr bool turns = F::along_k != Stage::along_k;
  static constexpr bool narrow = Width == 1 || Width < per_chunk<T>;
  static constexpr int lanes =
      least(power_of_two_in(places),
            narrow ? (turns ? 256 : 1024) / (Width * bits_of<T>) : (turns ? 32 : Stage::store_run));

 public:
  /// The distance between a thread's lines.
  static constexpr int lines_at_once = Threads / lanes;
  /// The accesses of each thread.
  static constexpr int accesses = places / lanes * ceil_div(lines, lines_at_once);

  /// Places @p thread in the tile that starts at @p first of the factor's @p extent rows or
  /// columns.
  HEDDLE_DEVICE TileWalk(const FactorView<F>& view, Index batch, Index first, Index extent,
                         int thread)
      : view_(view),
        mn_(along_mn(first_line(thread), static_cast<unsigned>(thread) % lanes)),
        k_(along_k(first_line(thread), static_cast<unsigned>(thread) % lanes)),
        mn_left_(inside(extent - first, Stage::mn) - mn_),
        pointer_(view.matrix(batch) + view.byte_offset(F::indexed ? 0 : first + mn_, k_)) {
    if constexpr (F::indexed) {
      HEDDLE_UNROLL
      for (int i = 0; i < accesses; i += places / lanes) {
        rows_[i / (places / lanes)] =
            in_matrix(i) ? view.index.template at<OnDevice>(batch, first + mn_ + mn_of(i)) : -1;
      }
    }
  }

  /// Moves from the tile at k = @p from to the tile at k = @p to.
  HEDDLE_DEVICE void move(Index from, Index to) {
    if constexpr (F::Layout::interleave == 0) {
      pointer_ += view_.byte_offset(0, to - from);
    } else {
      pointer_ += view_.byte_offset(0, to + k_) - view_.byte_offset(0, from + k_);
    }
  }

  /// Whether access @p i lies in the tile, which may not divide among the threads.
  [[nodiscard]] HEDDLE_DEVICE bool in_tile(int i) const {
    return lines % lines_at_once == 0 || (mn_ + mn_of(i) < Stage::mn && k_ + k_of(i) < Stage::k);
  }

  /// Whether access @p i starts inside the matrix, in a tile that is whole along k.
  [[nodiscard]] HEDDLE_DEVICE bool in_matrix(int i) const {
    return in_tile(i) && mn_of(i) < mn_left_;
  }

  /// Whether access @p i has a row to read. An index that picks none stands for zeros.
  [[nodiscard]] HEDDLE_DEVICE bool has_row([[maybe_unused]] int i) const {
    if constexpr (F::indexed) {
      return rows_[i / (places / lanes)] >= 0;
    } else {
      return true;
    }
  }

  /// The stage's lines that lie in the matrix, from that of access @p i on, when @p depth of the
  /// tile's k does.
  [[nodiscard]] HEDDLE_DEVICE int lines_left(int i, int depth) const {
    return Stage::along_k ? mn_left_ - mn_of(i) : depth - k_ - k_of(i);
  }

  /// Whether the lines of such a tile end within an access.
  [[nodiscard]] HEDDLE_DEVICE bool is_ragged(int depth) const {
    return (Stage::along_k ? depth : mn_left_) % Width != 0;
  }

  /// How many elements of access @p i lie in the matrix, when @p depth of the tile's k does.
  [[nodiscard]] HEDDLE_DEVICE int count(int i, int depth) const {
    const int along = Stage::along_k ? depth - k_ - k_of(i) : mn_left_ - mn_of(i);
    return lines_left(i, depth) > 0 && has_row(i) ? most(least(along, Width), 0) : 0;
  }

  /// Whether @p element of access @p i is one of those.
  [[nodiscard]] HEDDLE_DEVICE bool reaches(int i, int depth, int element) const {
    return mn_of(i) + (Stage::along_k ? 0 : element) < mn_left_ &&
           k_of(i) + (Stage::along_k ? element : 0) < depth - k_;
  }

  /// Where access @p i reads.
  [[nodiscard]] HEDDLE_DEVICE const char* source(int i) const {
    if constexpr (F::indexed) {
      return pointer_ + view_.byte_offset(most(rows_[i / (places / lanes)], 0), k_of(i));
    } else {
      return pointer_ + view_.byte_offset(mn_of(i), k_of(i));
    }
  }

  /// How much further access @p i reads than the one before it, in plain lines.
  [[nodiscard]] HEDDLE_DEVICE Index distance_to(int i) const {
    return view_.byte_offset(mn_of(i) - mn_of(i - 1), k_of(i) - k_of(i - 1));
  }

  /// The furthest that any access in the matrix starts, when @p depth of the tile's k lies in it.
  [[nodiscard]] HEDDLE_DEVICE const char* reach(int depth) const {
    return pointer_ + view_.byte_offset(most(least(mn_of(accesses - 1), mn_left_ - 1), 0),
                                        most(least(k_of(accesses - 1), depth - k_ - 1), 0));
  }

  /// How far access @p i is past a multiple of 16 bytes. Put so, the compiler can see that it is
  /// mostly the same for all accesses.
  [[nodiscard]] HEDDLE_DEVICE int shift(int i) const {
    return (misalignment(pointer_) + static_cast<int>(view_.byte_offset(mn_of(i), k_of(i)) & 15)) &
           15;
  }

  /// Where access @p i writes, from the start of the stage.
  [[nodiscard]] HEDDLE_DEVICE int target(int i) const {
    const Move move = Move::by<Stage>(mn_of(i), k_of(i));
    return Stage::offset(mn_ + move.mn, k_ + move.k) + move.bytes;
  }

  /// The tile's row in which its first access lies. The others are an even number of rows on.
  [[nodiscard]] HEDDLE_DEVICE int row() const { return mn_; }

  /// The factor.
  [[nodiscard]] HEDDLE_DEVICE const View<T, typename F::Layout>& view() const { return view_; }

 private:
  HEDDLE_DEVICE static unsigned first_line(unsigned thread) {
    return !turns && lines_at_once % 8 == 0 ? Stage::store_order(thread / lanes) : thread / lanes;
  }
  HEDDLE_DEVICE static constexpr int along_mn(unsigned line, unsigned place) {
    return static_cast<int>(F::along_k ? line : place) * access_mn;
  }
  HEDDLE_DEVICE static constexpr int along_k(unsigned line, unsigned place) {
    return static_cast<int>(F::along_k ? place : line) * access_k;
  }
  HEDDLE_DEVICE static constexpr int mn_of(int i) {
    return along_mn(i / (places / lanes) * lines_at_once, i % (places / lanes) * lanes);
  }
  HEDDLE_DEVICE static constexpr int k_of(int i) {
    return along_k(i / (places / lanes) * lines_at_once, i % (places / lanes) * lanes);
  }

  const View<T, typename F::Layout>& view_;
  int mn_;
  int k_;
  int mn_left_;
  const char* pointer_;
  std::conditional_t<F::indexed, Array<int, ceil_div(lines, lines_at_once)>, Absent> rows_;
};

}  // namespace heddle::backends
