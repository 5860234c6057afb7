/// @file
/// Builds 16-byte chunks of a factor that is misaligned, or that runs the wrong way.
#pragma once

#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/memory.hpp>
#include <heddle/backends/tile/view.hpp>

namespace heddle::backends {

/// 16 bytes in registers.
using Chunk = Array<std::uint32_t, 4>;

/// The bytes of one matrix, or of a packed batch, from its first element to just past its last. All
/// may be read.
struct Span {
  const char* begin;  ///< The first byte.
  const char* end;    ///< Just past the last.

  /// The span of the @p rows x @p columns matrix number @p batch of @p view.
  template <class V>
  HEDDLE_DEVICE static Span of(const V& view, Index batch, Index rows, Index columns) {
    const char* begin = view.matrix(batch);
    return {begin, begin + bytes_of<typename V::Element>(view.offset(rows - 1, columns - 1) + 1)};
  }

  /// The same, with the other matrices if the batch is packed.
  template <class V>
  HEDDLE_DEVICE static Span around(const V& view, Index batch, Index rows, Index columns) {
    const bool packed = view.last_packed > 0;
    const Span last = Span::of(view, packed ? view.last_packed : batch, rows, columns);
    return {packed ? view.data : last.begin, last.end};
  }

  /// Whether it holds all that the ShiftedChunk of each address from @p first to @p last reads.
  [[nodiscard]] HEDDLE_DEVICE bool covers(const char* first, const char* last) const {
    return first - misalignment(first) >= begin &&
           last + (misalignment(last) == 0 ? 16 : 32 - misalignment(last)) <= end;
  }
  /// The same for one @p address.
  [[nodiscard]] HEDDLE_DEVICE bool covers(const char* address) const {
    return covers(address, address);
  }
};

/// The @p bits (0 to 128) at @p from, followed by zeros, read a byte at a time.
HEDDLE_DEVICE Chunk gather_bytes(const char* from, int bits) {
  Chunk chunk{};
  HEDDLE_NO_UNROLL
  for (int i = ceil_div(bits, 8) - 1; i >= 0; --i) {
    const std::uint32_t byte = ptx::load_global<std::uint8_t>(from + i);
    HEDDLE_UNROLL
    for (int w = 3; w > 0; --w) chunk[w] = ptx::funnel_shift(chunk[w - 1], chunk[w], 24);
    chunk[0] = chunk[0] << 8 | (byte & ((1U << least(bits - 8 * i, 8)) - 1));
  }
  return chunk;
}

/// The first @p bits of @p chunk, followed by zeros.
HEDDLE_DEVICE Chunk first_bits(Chunk chunk, int bits) {
  HEDDLE_UNROLL
  for (int w = 0; w < 4; ++w) {
    if (bits < 32 * (w + 1)) chunk[w] &= (1U << most(bits - 32 * w, 0)) - 1;
  }
  return chunk;
}

/// A chunk at any address, read as the two aligned chunks that cover it.
///
/// Two wide loads and 15 register operations cost far less than eight narrow loads. The loads and
/// the shift are separate steps, so that arithmetic can run while the loads are under way.
/// @ingroup load
struct ShiftedChunk {
  Chunk low;   ///< The aligned chunk in which it starts.
  Chunk high;  ///< The next one.

  /// Starts to read the chunk at @p from, which is @p shift bytes past a multiple of 16, if it is
  /// @p wanted.
  HEDDLE_DEVICE void fetch(const char* from, int shift, bool wanted) {
    ptx::load_global_if(low, from - shift, wanted);
    ptx::load_global_if(high, from - shift + 16, wanted && shift > 0);
  }

  /// The chunk that was fetched with @p shift.
  [[nodiscard]] HEDDLE_DEVICE Chunk get(int shift) const {
    Array<std::uint32_t, 8> words{low[0],  low[1],  low[2],  low[3],
                                  high[0], high[1], high[2], high[3]};
    HEDDLE_UNROLL
    for (int w = 0; w < 6; ++w) words[w] = (shift & 8) != 0 ? words[w + 2] : words[w];
    HEDDLE_UNROLL
    for (int w = 0; w < 5; ++w) words[w] = (shift & 4) != 0 ? words[w + 1] : words[w];
    Chunk chunk;
    HEDDLE_UNROLL
    for (int w = 0; w < 4; ++w)
      chunk[w] = ptx::funnel_shift(words[w], words[w + 1], (shift & 3) * 8);
    return chunk;
  }
};

/// A chunk of @p count elements of @p T that lie @p step bytes apart, followed by zeros.
/// @param place  their place along their own lines, which says which half of a byte 4 bits are in
template <class T>
HEDDLE_DEVICE Chunk gather_strided(const char* from, Index step, int count, Index place) {
  static_assert(bits_of<T> >= 4 && bits_of<T> <= 32);
  constexpr int per_word = 32 / bits_of<T>;
  using Bits = std::conditional_t<per_word >= 4, std::uint8_t,
                                  std::conditional_t<per_word == 2, std::uint16_t, std::uint32_t>>;
  Chunk chunk{};
  HEDDLE_UNROLL
  for (int i = 0; i < per_chunk<T>; ++i) {
    std::uint32_t value = i < count ? ptx::load_global<Bits>(from + i * step) : 0;
    if constexpr (Packed<T>) value = value >> (place & 1) * 4 & 0xF;
    chunk[i / per_word] |= value << (i % per_word * bits_of<T>);
  }
  return chunk;
}

/// The bytes from one line of @p view to the next.
template <class V>
HEDDLE_DEVICE Index line_step(const V& view) {
  return bytes_of<typename V::Element>(V::Layout::line_offset(1, 0, view.ld));
}

}  // namespace heddle::backends
