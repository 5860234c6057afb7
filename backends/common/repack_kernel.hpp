/// @file
/// The pass that copies an awkward factor into the workspace.
#pragma once

#include <heddle/backends/common/gather.hpp>
#include <heddle/backends/common/split.hpp>
#include <heddle/backends/ptx/thread.hpp>

namespace heddle::backends {

/// Copies a factor into aligned lines that run the way the main kernel wants them.
///
/// The main kernel reads each element many times, and this pass only once, so on a large problem it
/// buys the fastest loader for a few percent of the time.
/// @tparam From, To  the View of the factor and that of its copy
/// @tparam Parts     2 to split floats: each matrix of high parts is followed by its low parts
/// @tparam Tree      the expression, which says whether the factor may be read at all
/// @ingroup common
template <class From, class To, int Parts, class Tree>
struct RepackKernel {
  static constexpr int threads = 256;      ///< Threads in a block.
  static constexpr int blocks_per_sm = 3;  ///< Blocks that must fit the registers.
  static constexpr int width = per_chunk<typename From::Element>;   ///< Elements in a chunk.
  static constexpr bool along_k = To::Layout::along == Along::row;  ///< The copy's direction.
  static constexpr bool turns = From::Layout::along != To::Layout::along;  ///< Whether it differs.
  /// Neighbouring threads along a line of the copy. Turning a corner, they must mostly go across.
  static constexpr int lanes = turns ? 2 : 32;
  static constexpr int in_flight =
      turns ? 2 : 4;  ///< Chunks that a thread loads before it stores one.
  static constexpr int piece_lines = threads / lanes * in_flight;  ///< Lines in a block's piece.

  Tree tree;       ///< The expression.
  From from;       ///< The factor.
  To to;           ///< Its copy.
  Index mn;        ///< The factor's rows or columns.
  Index k;         ///< Its depth.
  Index matrices;  ///< How many different matrices it has.

  /// Pieces along a line.
  [[nodiscard]] HEDDLE_HOST_DEVICE Index pieces_along() const {
    return ceil_div(along_k ? k : mn, lanes * width);
  }
  /// Pieces in a matrix.
  [[nodiscard]] HEDDLE_HOST_DEVICE Index pieces() const {
    return pieces_along() * ceil_div(along_k ? mn : k, piece_lines);
  }

  /// One thread's work.
  HEDDLE_DEVICE void operator()() const {
    ptx::let_next_kernel_start();
    ptx::wait_for_earlier_kernels();
    if (!tree.needs_product()) return;
    HEDDLE_NO_UNROLL
    for (Index piece = ptx::block_index(); piece < pieces() * matrices;
         piece += ptx::block_count()) {
      const Index batch = matrices == 1 ? 0 : piece / pieces();
      const Index down = (piece - batch * pieces()) / pieces_along();
      const Index along = piece - batch * pieces() - down * pieces_along();
      copy(batch, down * piece_lines + ptx::thread_index() / lanes,
           (along * lanes + ptx::thread_index() % lanes) * width);
    }
  }

 private:
  HEDDLE_DEVICE void copy(Index batch, Index first_line, Index at) const {
    const Span span = Span::of(from, batch, mn, k);
    const auto i = [&](int c) { return along_k ? first_line + c * (threads / lanes) : at; };
    const auto p = [&](int c) { return along_k ? at : first_line + c * (threads / lanes); };
    const auto source = [&](int c) { return span.begin + from.byte_offset(i(c), p(c)); };
    const auto count = [&](int c) {
      return i(c) < mn && p(c) < k ? inside(along_k ? k - at : mn - at, width) : 0;
    };
    Array<ShiftedChunk, in_flight> chunks{};
    HEDDLE_UNROLL
    for (int c = 0; c < in_flight; ++c) {
      if constexpr (turns) {
        chunks[c].low =
            gather_strided<typename From::Element>(source(c), line_step(from), count(c));
      } else {
        chunks[c].fetch(source(c), count(c) * bits_of<typename From::Element>, span);
      }
    }
    HEDDLE_UNROLL
    for (int c = 0; c < in_flight; ++c) {
      if (count(c) > 0)
        store(to.matrix(batch) + to.byte_offset(i(c), p(c)), chunks[c].get(source(c)));
    }
  }

  HEDDLE_DEVICE void store(char* place, const Chunk& chunk) const {
    using Given = typename From::Element;
    using Part = typename To::Element;
    if constexpr (Parts == 1 && std::is_same_v<Given, Part>) {
      ptx::store_global(place, chunk);
    } else {
      const auto parts = split<Part>(bit_cast<Array<Given, width>>(chunk));
      ptx::store_global(place, parts.high);
      if constexpr (Parts == 2)
        ptx::store_global(place + bytes_of<Part>((along_k ? mn : k) * to.ld), parts.low);
    }
  }
};

}  // namespace heddle::backends
