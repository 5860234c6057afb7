/// @file
/// The way out for results that can be computed where the sums are.
#pragma once

#include <heddle/backends/pipeline/copy_out.hpp>
#include <heddle/backends/pipeline/result_maps.hpp>
#include <heddle/backends/pipeline/strip.hpp>
#include <heddle/backends/ptx/cluster.hpp>

namespace heddle::backends::pipeline {

/// Takes a warp's results from its registers, through boxes in shared memory, to the output.
///
/// The tensor cores wait only for the expression to be evaluated. Its results stay in spare
/// registers, or else in the boxes, and leave one box at a time while the next tile is multiplied.
/// TMA writes each box in the background, and what TMA cannot write, the warp copies out itself.
/// Models DeferredWriter.
/// @tparam P  the Policies
/// @tparam E  the Epilogue
/// @ingroup pipeline
template <class P, class E>
class BoxWriter {
  using T = typename E::Element;
  using Maps = ResultMaps<P, E>;
  using Results = Strip<P, E>;

 public:
  static constexpr int strips = ceil_div(P::tile_n, Maps::strip);  ///< In the widest tile.

  /// The warps that fill each box together.
  static constexpr int team = P::exchanged ? 4 : 1;

  /// The writer of multiplying warp number @p warp.
  HEDDLE_DEVICE BoxWriter(const E& epilogue, const Maps& maps, const BlockLayout& layout, int warp)
      : epilogue_(epilogue), maps_(maps), layout_(layout), warp_(warp) {}

  /// Starts on the @p part of a tile that its team has. Its sums need not be ready.
  HEDDLE_DEVICE void begin(const Tile<int>& part) {
    flush();
    part_ = part;
    vectors_.load(epilogue_, own_part());
    E::Stores::for_each(epilogue_.stores(), [&](int output, const auto& out) {
      copiers_[output].begin(out, in_output(part));
    });
    count_ = part.rows == 0 || E::outputs == 0 ? 0 : ceil_div(int{part.columns}, Maps::strip);
    // TMA ends a row only on a multiple of 16 bytes, and would overwrite padding up to one.
    boxed_ = !maps_.stores ? 0 : (part.columns % per_chunk<T> == 0 ? count_ : count_ - 1);
    next_ = end_ = 0;
  }

  /// Evaluates its strip number @p number, which is a constant. Strips come in order.
  template <int Words>
  HEDDLE_DEVICE void add(const Array<std::uint32_t, Words>& sums, int number,
                         const StripInputs& inputs) {
    if (number >= count_) return;
    if (number < strips - slots) {
      Results results{};
      results.evaluate(epilogue_, sums, number, own_part(), vectors_, inputs);
      if constexpr (holds_in_boxes) {
        if (number % 2 == 0 && starts_round(number)) empty_boxes(number);
        results.store(box_at(number), 0);
      } else {
        send(number, [&](char* box, int output) { results.store(box, output); });
        next_ = number + 1;
      }
    } else {
      held_[number - (strips - slots)].evaluate(epilogue_, sums, number, own_part(), vectors_,
                                                inputs);
    }
    end_ = number + 1;
  }

  /// The expression's vectors, in the part that it has begun.
  [[nodiscard]] HEDDLE_DEVICE const typename Results::Vectors& vectors() const { return vectors_; }

  /// Whether any strip is still held.
  [[nodiscard]] HEDDLE_DEVICE bool waiting() const {
    return (slots > 0 || holds_in_boxes) && next_ < end_;
  }

  /// Whether TMA can write all of those.
  [[nodiscard]] HEDDLE_DEVICE bool all_for_tma() const {
    return !E::Stores::scatters && (P::exchanged || boxed_ == count_) && !is_cut(count_ - 1);
  }

  /// Sends the first of those on its way.
  /// @tparam ForTma  whether `all_for_tma` is known to hold, which leaves out most of the code
  template <bool ForTma = false>
  HEDDLE_DEVICE void send_one() {
    if constexpr (holds_in_boxes) {
      E::Stores::for_each(epilogue_.stores(), [&](int output, const auto& out) {
        if (starts_round(next_)) publish(out);
        send_box<ForTma>(box_at(next_), next_, output, out);
      });
    } else {
      send(next_, [&](char* box, int output) {
        // Registers cannot be indexed by a variable, so each slot is compared with the number.
        HEDDLE_UNROLL
        for (int i = 0; i < slots; ++i) {
          if (next_ == strips - slots + i) held_[i].store(box, output);
        }
      });
    }
    ++next_;
  }

  /// Sends them all.
  HEDDLE_DEVICE void flush() {
    HEDDLE_NO_UNROLL
    while (waiting()) send_one();
  }

  /// Tells the compiler that nothing is held, so that other code may have the registers.
  HEDDLE_DEVICE void forget() { held_ = {}; }

 private:
  // The last strips of a tile wait in registers, as many as the kernel has room for. An expression
  // with operands needs some of that room itself, and much of it for several matrices.
  // The numbers are the least with which the compiler did not spill.
  static constexpr int needed =
      (P::fitted ? 48 : 24) * Maps::inputs * Maps::inputs + 16 * E::Expression::vectors;
  static constexpr int slots =
      E::outputs == 0
          ? 0
          : least(least(most(P::spare_registers - needed, 0), 64) / Results::registers, strips);

  // Scratch sums leave no such room. Strips then wait in the boxes, all of which are filled before
  // the first is sent.
  static constexpr bool holds_in_boxes = P::Mma::scales && E::outputs == 1;

  [[nodiscard]] HEDDLE_DEVICE Tile<int> own_part() const {
    return team == 1 ? part_ : part_.part(warp_ % team * P::Mma::m, 0, P::Mma::m, P::tile_n);
  }

  HEDDLE_DEVICE void sync_team() const {
    if constexpr (team == 1) {
      ptx::sync_warp();
    } else {
      ptx::named_barrier_sync<warpgroup_threads>(first_box_barrier + warp_ / team);
    }
  }

  // Has `fill` put each output's strip number `number` into a box, and sends that.
  template <class Fill>
  HEDDLE_DEVICE void send(int number, Fill fill) {
    E::Stores::for_each(epilogue_.stores(), [&](int output, const auto& out) {
      char* box = next_box();
      fill(box, output);
      publish(out);
      send_box(box, number, output, out);
    });
  }

  // Lets TMA and the team read what this thread has put into boxes.
  template <class Out>
  HEDDLE_DEVICE void publish(const Out& /*out*/) const {
    // The fence is for TMA, and would wait for the stores of the last box.
    if constexpr (!HasIndex<Out>) ptx::fence_proxy_async();
    sync_team();
  }

  [[nodiscard]] HEDDLE_DEVICE Tile<int> strip_at(int number) const {
    return part_.part(0, number * Maps::strip, team * P::Mma::m, Maps::strip);
  }

  // TMA clips a box at the output's edge, but not at a group's.
  [[nodiscard]] HEDDLE_DEVICE bool is_cut(int number) const {
    const Tile<int> strip = strip_at(number);
    return P::groups == Grouping::rows &&
           (P::exchanged ? strip.columns < Maps::strip : strip.rows < P::Mma::m);
  }

  template <bool ForTma = false, class Out>
  HEDDLE_DEVICE void send_box(const char* box, int number, int output, const Out& out) {
    const int column = part_.column + number * Maps::strip;
    const Tile<int> strip = strip_at(number);
    if (!ForTma && !P::exchanged && number >= boxed_) {
      pipeline::copy_elements<T>(out, strip, box);
    } else if (!ForTma && (HasIndex<Out> || is_cut(number))) {
      copiers_[output].copy(out, in_output(strip), P::exchanged ? number : 0, [&](int i, int j) {
        return box + (P::exchanged ? Results::Box::offset(j, i) : Results::Box::offset(i, j));
      });
    } else if (warp_ % team == 0 && ptx::elect_one()) {
      const int matrix = P::groups == Grouping::rows ? 0 : part_.batch;
      const bool rest = (number + 1) * Maps::strip > part_.columns &&
                        part_.column + part_.columns < maps_.columns;
      const ptx::TensorMap& map =
          rest ? maps_.rests[2 * output + (part_.columns == maps_.width ? 0 : 1)]
               : maps_.maps[output];
      const bool in_parts = rest && !P::exchanged;
      HEDDLE_UNROLL
      for (int top = 0; top < team * P::Mma::m; top += Maps::strip) {
        if (top > 0 && top >= part_.rows) break;
        ptx::Corner corner = Maps::corner(part_.row + top, in_parts ? 0 : column, matrix);
        corner.part = in_parts ? column / width_step : 0;
        ptx::tma_store(map, corner, ptx::shared_address(box) + top * line_bytes, maps_.streams);
      }
    }
    ptx::tma_store_commit();
  }

  // A `part` of the kernel's tile, in the output's rows and columns.
  HEDDLE_DEVICE static Tile<int> in_output(const Tile<int>& part) {
    if (!P::exchanged) return part;
    return {part.batch, part.column, part.row, 0, 0, 0, part.columns, part.rows};
  }

  HEDDLE_DEVICE char* next_box() {
    if (layout_.boxes == 2) {
      ptx::tma_store_wait_read<1>();
    } else {
      ptx::tma_store_wait_read<3>();
    }
    sync_team();
    return box_at(used_++);
  }

  // Frees all boxes, for strip number `number` and those after it.
  HEDDLE_DEVICE void empty_boxes(int number) {
    if (number > 0) flush();
    ptx::tma_store_wait_read<0>();
    sync_team();
  }

  [[nodiscard]] HEDDLE_DEVICE bool starts_round(int number) const {
    return (number & (layout_.boxes - 1)) == 0;
  }

  // The team uses its boxes round and round.
  [[nodiscard]] HEDDLE_DEVICE char* box_at(int number) const {
    return ptx::shared_memory() + layout_.results(warp_ / team * team) +
           (number & (layout_.boxes - 1)) * team * box_bytes;
  }

  const E& epilogue_;
  const Maps& maps_;
  const BlockLayout& layout_;
  int warp_;
  typename Results::Vectors vectors_;
  using Copier =
      std::conditional_t<P::exchanged,
                         ChunkCopier<T, Maps::strip, wgmma_rows, strips, warpgroup_threads>,
                         ChunkCopier<T, P::Mma::m, Maps::strip, 1, 32>>;
  Array<Copier, most(E::outputs, 1)> copiers_;
  Array<Results, most(slots, 1)> held_{};
  Tile<int> part_{};
  int count_ = 0;  // The strips that are in the output.
  int boxed_ = 0;  // Those that TMA can write, which are the first.
  int next_ = 0;   // The first that is held.
  int end_ = 0;    // Just past the last that is.
  int used_ = 0;   // Boxes so far.
};

/// @cond
// Stands in for the BoxWriter of a kernel that cannot have one.
struct NoWriter {
  static constexpr int team = 1;
  template <class... Ts>
  HEDDLE_DEVICE explicit NoWriter(const Ts&... /*arguments*/) {}
  HEDDLE_DEVICE static void begin(const auto& /*part*/) {}
  HEDDLE_DEVICE static bool waiting() { return false; }
  HEDDLE_DEVICE static bool all_for_tma() { return false; }
  template <bool ForTma = false>
  HEDDLE_DEVICE static void send_one() {}
  HEDDLE_DEVICE static void flush() {}
  HEDDLE_DEVICE static void forget() {}
};
/// @endcond

}  // namespace heddle::backends::pipeline
