/// @file
/// The way into shared memory for a factor's scales and zeros.
#pragma once

#include <heddle/backends/load/twin_loader.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/scale_table.hpp>

namespace heddle::backends {

/// Reads single elements of one matrix of the Factor @p F, and converts them later, so that nothing
/// waits for a load before it must.
/// @ingroup load
template <class F>
class ElementSource {
  using T = typename F::Element;

 public:
  /// An element on its way.
  struct Held {
    Unpacked<T> bits;  ///< The element, or the byte that holds it.
    int place;         ///< Where in that byte it is.
  };

  /// Matrix number @p batch of @p view, which need not exist unless it is @p wanted.
  HEDDLE_DEVICE ElementSource(const FactorView<F>& view, Index batch, bool wanted) : view_(view) {
    if (view.table) ptx::wait_for_earlier_kernels();
    if (wanted) matrix_ = view.matrix(batch);
  }

  /// Starts to read (@p row, @p column).
  [[nodiscard]] HEDDLE_DEVICE Held fetch(Index row, Index column) const {
    const Index offset = view_.offset(row, column);
    return {ptx::load_global<Unpacked<T>>(matrix_ + bytes_of<T>(offset)),
            Packed<T> ? static_cast<int>(offset) & (8 / bits_of<T> - 1) : 0};
  }

  /// The value of an element that was @p held.
  [[nodiscard]] HEDDLE_DEVICE static float value(const Held& held) {
    return detail::value_in<T>(held.bits, held.place);
  }

  /// Has L2 fetch @p row, from column @p first to column @p last.
  HEDDLE_DEVICE void prefetch(Index row, Index first, Index last) const {
    constexpr int per_sector = F::along_k ? 2 * per_chunk<T> : 1;
    HEDDLE_NO_UNROLL
    for (Index column = first; column < last + per_sector; column += per_sector)
      ptx::prefetch_l2(matrix_ + view_.byte_offset(row, least(column, last)));
  }

 private:
  const FactorView<F>& view_;
  const char* matrix_ = nullptr;
};

/// The same for zeros that are one number, or Absent.
template <OneOf<Absent, int, float> F>
class ElementSource<F> {
 public:
  /// @cond
  using Held = Absent;
  HEDDLE_DEVICE ElementSource(const FactorView<F>& number, Index /*batch*/, bool /*wanted*/)
      : number_(number) {}
  HEDDLE_DEVICE static Held fetch(Index /*row*/, Index /*column*/) { return {}; }
  [[nodiscard]] HEDDLE_DEVICE float value(Held /*held*/) const {
    if constexpr (std::is_same_v<F, Absent>) {
      return 0;
    } else {
      return number_;
    }
  }
  HEDDLE_DEVICE static void prefetch(Index /*row*/, Index /*first*/, Index /*last*/) {}
  /// @endcond

 private:
  const FactorView<F>& number_;
};

/// One thread's share in filling a ScaleTable, for each k-tile of one tile.
///
/// Scales are few, and lie in any layout and at any alignment, so it reads them one by one.
/// @tparam Blocks  the factor's Scaling
/// @ingroup load
template <class Blocks, class Table, int Threads>
class ScaleWalk {
  using Scales = ElementSource<typename Blocks::Scales>;
  using Zeros = ElementSource<typename Blocks::Zeros>;
  static constexpr int cells = ceil_div(Table::cells, Threads);  // The thread's own.

 public:
  /// Its cells of one k-tile, on their way.
  struct Held {
    Array<typename Scales::Held, cells> scales;  ///< Their scales.
    Array<typename Zeros::Held, cells> zeros;    ///< Their zeros.
  };
  /// The size of that.
  static constexpr int registers =
      cells * (OneOf<typename Blocks::Zeros, Absent, int, float> ? 1 : 3);

  /// Places @p thread in the tile that has some @p rows, from @p first on, of matrix @p batch.
  HEDDLE_DEVICE ScaleWalk(const BlockViews<Blocks>& views, Index batch, Index first, int rows,
                          int thread)
      : scales_(views.scales, batch, rows > 0),
        zeros_(views.zeros, batch, rows > 0),
        first_(first),
        rows_(rows),
        thread_(static_cast<unsigned>(thread)) {}

  /// Starts to read the cells of the k-tile at @p k, of which @p depth lies in the factor.
  template <class Int>
  [[nodiscard]] HEDDLE_DEVICE Held fetch(Int k, int depth) const {
    Held held{};
    HEDDLE_UNROLL
    for (int i = 0; i < cells; ++i) {
      if (!in_table(i) || row_of(i) >= rows_ || k_of(i) >= depth) continue;
      held.scales[i] = scales_.fetch(block_row(i), block_column(k + k_of(i)));
      held.zeros[i] = zeros_.fetch(block_row(i), block_column(k + k_of(i)));
    }
    return held;
  }

  /// Stores those into @p table.
  HEDDLE_DEVICE void store(const Held& held, char* table, [[maybe_unused]] int depth) const {
    HEDDLE_UNROLL
    for (int i = 0; i < cells; ++i) {
      if (!in_table(i)) continue;
      ptx::store_shared(
          table + cell(i) * Table::entry_bytes,
          Table::Entries::entry(Scales::value(held.scales[i]), zeros_.value(held.zeros[i])));
    }
    if (Table::ends && thread_ == 0)
      ptx::store_shared(table + Table::cells * Table::entry_bytes, depth);
  }

  /// Has L2 fetch all that its rows need for k in [@p begin, @p end), which is not empty.
  template <class Int>
  HEDDLE_DEVICE void prefetch(Int begin, Int end) const {
    HEDDLE_UNROLL
    for (int i = 0; i < ceil_div(Table::rows, Threads); ++i) {
      if (cell(i) >= Table::rows || row_of(i) >= rows_) continue;
      scales_.prefetch(block_row(i), block_column(begin), block_column(end - 1));
      zeros_.prefetch(block_row(i), block_column(begin), block_column(end - 1));
    }
  }

 private:
  [[nodiscard]] HEDDLE_DEVICE unsigned cell(int i) const { return thread_ + i * Threads; }
  [[nodiscard]] HEDDLE_DEVICE bool in_table(int i) const {
    return (i + 1) * Threads <= Table::cells || cell(i) < Table::cells;
  }
  [[nodiscard]] HEDDLE_DEVICE int row_of(int i) const {
    return static_cast<int>(Table::cells == Table::rows ? cell(i) : cell(i) % Table::rows) *
           Table::alike;
  }
  [[nodiscard]] HEDDLE_DEVICE int k_of(int i) const {
    return Table::cells == Table::rows ? 0 : static_cast<int>(cell(i) / Table::rows) * Table::grain;
  }
  [[nodiscard]] HEDDLE_DEVICE Index block_row(int i) const {
    return static_cast<Index>(static_cast<std::uint64_t>(first_ + row_of(i)) / Blocks::across);
  }
  template <class Int>
  HEDDLE_DEVICE static Index block_column(Int k) {
    return static_cast<Index>(static_cast<std::make_unsigned_t<Int>>(k) / Blocks::deep);
  }

  Scales scales_;
  Zeros zeros_;
  Index first_;
  int rows_;
  unsigned thread_;
};

/// Fills a ScaleTable through registers, as a main loop fills any other tile. Models Loader.
/// @ingroup load
template <class Blocks, class Table, int Threads>
class ScaleLoader {
  using Walk = ScaleWalk<Blocks, Table, Threads>;

 public:
  using Source = BlockViews<Blocks>;                     ///< What it reads.
  static constexpr const char* name = "registers";       ///< For `explain`.
  static constexpr bool asynchronous = false;            ///< A barrier is all that its stores need.
  static constexpr int registers = Walk::registers + 6;  ///< Those of its data and its addresses.

  /// Starts at k = 0 of the tile at @p first of matrix @p batch, which has @p extent rows.
  HEDDLE_DEVICE ScaleLoader(const Source& view, Index batch, Index first, Index extent, Index /*k*/,
                            int thread)
      : walk_(view, batch, first, inside(extent - first, Table::rows * Table::alike), thread) {}

  /// Moves to the tile at k = @p to.
  HEDDLE_DEVICE void move(Index /*from*/, Index to) { k_ = to; }
  /// Starts on a tile of which only @p depth lies in the matrix.
  HEDDLE_DEVICE void load_edge(char* /*table*/, int depth) { held_ = walk_.fetch(k_, depth); }
  /// Stores that into @p table.
  HEDDLE_DEVICE void publish_edge(char* table, int depth) { walk_.store(held_, table, depth); }
  /// With the first @p part, starts on a whole tile if it is @p wanted.
  HEDDLE_DEVICE void issue(int part, char* table, bool wanted) {
    if (part == 0) load_edge(table, wanted ? Table::k : 0);
  }
  /// Stores that into @p table.
  HEDDLE_DEVICE void publish(char* table) { publish_edge(table, Table::k); }

 private:
  Walk walk_;
  typename Walk::Held held_{};
  Index k_ = 0;
};

/// Has the Loader @p Elements fill the first part of the ScaledLayout @p Stage, and a ScaleLoader
/// the second. Models Loader.
/// @ingroup load
template <class Elements, class Blocks, class Stage, int Threads>
struct ScaledLoader : TwinLoader<Elements, ScaleLoader<Blocks, typename Stage::Table, Threads>,
                                 Stage::Unscaled::bytes> {
  using Source = ScaledView<typename Elements::Source, Blocks>;  ///< What it reads.
  static constexpr const char* name = Elements::name;            ///< For `explain`.
  /// Registers that hold data on its way.
  static constexpr int registers = Elements::registers + decltype(ScaledLoader::second)::registers;

  /// Starts both at k = 0 of the tile at @p first of matrix @p batch, which is @p extent x @p k.
  HEDDLE_DEVICE ScaledLoader(const Source& view, Index batch, Index first, Index extent, Index k,
                             int thread)
      : ScaledLoader::TwinLoader{{view, batch, first, extent, k, thread},
                                 {view.blocks, batch, first, extent, k, thread}} {}
};

}  // namespace heddle::backends
