/// @file
/// The way into shared memory for a factor's scales and zeros.
#pragma once

#include <heddle/backends/load/twin_loader.hpp>
#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/cp_async.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/scale_table.hpp>

namespace heddle::backends {

/// A rectangle of a matrix of scales or zeros.
struct Patch {
  Index row;     ///< Its first row.
  Index column;  ///< Its first column.
  int rows;      ///< Its height.
  int columns;   ///< Its width.
};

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

  /// Where (@p row, @p column) is.
  [[nodiscard]] HEDDLE_DEVICE const char* at(Index row, Index column) const {
    return matrix_ + apart(row, column);
  }
  /// The bytes between elements that are so many @p rows and @p columns apart.
  [[nodiscard]] HEDDLE_DEVICE Index apart(Index rows, Index columns) const {
    return view_.byte_offset(rows, columns);
  }

  /// Has L2 fetch a @p patch. Of so many @p threads, each takes whole lines of it.
  HEDDLE_DEVICE void prefetch(const Patch& patch, int thread, int threads) const {
    constexpr int per_sector = 2 * per_chunk<T>;
    const int last = (F::along_k ? patch.columns : patch.rows) - 1;
    HEDDLE_NO_UNROLL
    for (int line = thread; line < (F::along_k ? patch.rows : patch.columns); line += threads) {
      const char* start =
          at(patch.row + (F::along_k ? line : 0), patch.column + (F::along_k ? 0 : line));
      HEDDLE_NO_UNROLL
      for (int i = 0; i < last + per_sector; i += per_sector)
        ptx::prefetch_l2(start + least(i, last) * bits_of<T> / 8);
    }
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
  HEDDLE_DEVICE static void prefetch(const Patch& /*patch*/, int /*thread*/, int /*threads*/) {}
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
      held.scales[i] = scales_.fetch(block_row(row_of(i)), block_column(k + k_of(i)));
      held.zeros[i] = zeros_.fetch(block_row(row_of(i)), block_column(k + k_of(i)));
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

  /// A function whose every call starts to copy one more k-tile's cells into a `verbatim` table.
  /// It begins at @p k, and leaves out the cells past the tile's rows.
  [[nodiscard]] HEDDLE_DEVICE auto copier(int k) const {
    static_assert(cells == 1 || Blocks::across == 1);
    return [this, k, from = scales_.at(block_row(row_of(0)), block_column(k)),
            down = scales_.apart(Threads, 0),
            along = ptx::opaque(scales_.apart(0, 1))](char* table) mutable {
      HEDDLE_UNROLL
      for (int i = 0; i < cells; ++i) {
        ptx::copy_async<Table::entry_bytes>(table + cell(i) * Table::entry_bytes, from + i * down,
                                            row_of(i) < rows_);
      }
      k += Table::k;
      if (Blocks::deep == Table::k || k % Blocks::deep == 0) from += along;
    };
  }

  /// Has L2 fetch all that the tile needs for k in [@p begin, @p end), which is not empty.
  HEDDLE_DEVICE void prefetch(int begin, int end) const {
    if (rows_ <= 0) return;
    const Patch patch{block_row(0), block_column(begin),
                      static_cast<int>(block_row(rows_ - 1) - block_row(0)) + 1,
                      static_cast<int>(block_column(end - 1) - block_column(begin)) + 1};
    scales_.prefetch(patch, static_cast<int>(thread_), Threads);
    zeros_.prefetch(patch, static_cast<int>(thread_), Threads);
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
  [[nodiscard]] HEDDLE_DEVICE Index block_row(int row) const {
    return static_cast<Index>(static_cast<std::uint64_t>(first_ + row) / Blocks::across);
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
