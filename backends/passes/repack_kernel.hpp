/// @file
/// The pass that copies an awkward factor into the workspace.
#pragma once

#include <heddle/backends/epilogue/nodes.hpp>
#include <heddle/backends/load/gather.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/split.hpp>

namespace heddle::backends {

/// Copies a factor into aligned lines that run the way the main kernel wants them.
///
/// The main kernel reads each element many times, and this pass only once, so on a large problem it
/// buys the fastest loader for a few percent of the time.
/// @tparam From, To  the View of the factor and that of its copy
/// @tparam Parts     2 to split floats: each matrix of high parts is followed by its low parts
/// @tparam Tree      the expression, which says whether the factor may be read at all
/// @ingroup passes
template <class From, class To, int Parts, class Tree>
struct RepackKernel {
  static constexpr int threads = 256;          ///< Threads in a block.
  static constexpr int blocks_per_sm = 3;      ///< Blocks that must fit the registers.
  static constexpr int shared_alignment = 16;  ///< What its shared memory must start on.
  static constexpr int width = per_chunk<typename From::Element>;   ///< Elements in a chunk.
  static constexpr bool along_k = To::Layout::along == Along::row;  ///< The copy's direction.
  static constexpr bool turns = From::Layout::along != To::Layout::along;  ///< Whether it differs.
  /// Chunks that a thread loads before it stores one.
  static constexpr int in_flight = turns ? 2 : 4;

  Tree tree;   ///< The expression.
  int planes;  ///< A bit for each accumulator that the factor goes into.
  From from;   ///< The factor.
  To to;       ///< Its copy.
  /// If not null, matrices that are aligned are left where they are, and this table is filled with
  /// a pointer to each matrix or to its copy.
  char* table;
  Index mn;        ///< The factor's rows or columns.
  Index k;         ///< Its depth.
  Index matrices;  ///< How many different matrices it has.
  /// The blocks' pieces of work along a line.
  Index pieces_along = ceil_div(along_k ? k : mn, width << lane_bits());
  /// Those in a matrix.
  Index pieces = pieces_along * ceil_div(along_k ? mn : k, lines() * in_flight);

  /// Neighbouring threads along a line of the copy, as a power of two. Turning a corner, they must
  /// mostly go across.
  [[nodiscard]] HEDDLE_HOST_DEVICE int lane_bits() const {
    const Index length = along_k ? k : mn;
    return turns ? 1 : (length > 16 * width ? 5 : (length > 4 * width ? 4 : 2));
  }
  /// Lines that a block's threads cover at once.
  [[nodiscard]] HEDDLE_HOST_DEVICE int lines() const { return threads >> lane_bits(); }

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    ptx::wait_for_earlier_kernels();
    ptx::let_next_kernel_start();
    if (!nodes::needs_product(tree, planes)) return;
    const int line = ptx::thread_index() >> lane_bits();
    const int lane = ptx::thread_index() - (line << lane_bits());
    HEDDLE_NO_UNROLL
    for (Index piece = ptx::block_index(); piece < pieces * matrices; piece += ptx::block_count()) {
      const Index batch = matrices == 1 ? 0 : piece / pieces;
      if (table != nullptr && spares(batch, piece == batch * pieces)) continue;
      const Index down = (piece - batch * pieces) / pieces_along;
      const Index along = piece - batch * pieces - down * pieces_along;
      copy(batch, down * lines() * in_flight + line, ((along << lane_bits()) + lane) * width);
    }
  }

 private:
  using Given = typename From::Element;

  // Whether a matrix needs no copy. Its `first` piece enters it in the table.
  [[nodiscard]] HEDDLE_DEVICE bool spares(Index batch, bool first) const {
    const bool aligned = misalignment(from.matrix(batch)) == 0;
    if (first && ptx::thread_index() == 0)
      ptx::store_global(table + batch * sizeof(char*),
                        aligned ? from.matrix(batch) : to.matrix(batch));
    return aligned;
  }

  HEDDLE_DEVICE void copy(Index batch, Index first_line, Index at) const {
    const Span span = Span::of(from, batch, mn, k);
    const auto i = [&](int c) { return along_k ? first_line + c * lines() : at; };
    const auto p = [&](int c) { return along_k ? at : first_line + c * lines(); };
    const auto source = [&](int c) { return span.begin + from.byte_offset(i(c), p(c)); };
    const auto count = [&](int c) {
      return i(c) < mn && p(c) < k ? inside(along_k ? k - at : mn - at, width) : 0;
    };
    // A line's last chunk may bring the next line's start along, into padding that nothing uses.
    const auto wide = [&](int c) { return count(c) > 0 && span.covers(source(c)); };
    Array<ShiftedChunk, in_flight> chunks{};
    HEDDLE_UNROLL
    for (int c = 0; c < in_flight; ++c) {
      if constexpr (turns) {
        chunks[c].low =
            backends::gather_strided<Given>(source(c), backends::line_step(from), count(c), i(c));
      } else {
        chunks[c].fetch(source(c), misalignment(source(c)), wide(c));
      }
    }
    HEDDLE_UNROLL
    for (int c = 0; c < in_flight; ++c) {
      if (count(c) == 0) continue;
      store(to.matrix(batch) + to.byte_offset(i(c), p(c)),
            turns || wide(c) ? chunks[c].get(turns ? 0 : misalignment(source(c)))
                             : gather_bytes(source(c), count(c) * bits_of<Given>));
    }
  }

  HEDDLE_DEVICE void store(char* place, const Chunk& chunk) const {
    using Part = typename To::Element;
    if constexpr (Parts == 1 && std::is_same_v<Given, Part>) {
      ptx::store_global(place, chunk);
    } else {
      const auto parts = backends::split<Part, true>(detail::bit_cast<Array<Given, width>>(chunk));
      ptx::store_global(place, parts.high);
      if constexpr (Parts == 2)
        ptx::store_global(place + bytes_of<Part>((along_k ? mn : k) * to.ld), parts.low);
    }
  }
};

}  // namespace heddle::backends
