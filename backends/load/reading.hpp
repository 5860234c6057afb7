/// @file
/// The copy of a factor's tiles from global to shared memory, and the ways to read them.
///
/// Only the last k-tile can end early, and only it holds the last line of the matrix. The main loop
/// therefore takes that one first, through `load_edge`. Every other is copied in whole accesses
/// with one test each. Whatever lands in a stage past the m or n edge reaches only sums that are
/// never stored.
#pragma once

#include <heddle/backends/load/gather.hpp>
#include <heddle/backends/load/tile_walk.hpp>

#include <concepts>

namespace heddle::backends {

/// How a loader reads its factor.
enum class Reading : std::uint8_t {
  chunks,    ///< 16 aligned bytes at a time, in the stage's own direction.
  elements,  ///< One element at a time, mostly of 4 bytes or more: any alignment and direction.
  shifted,   ///< 16 bytes at any alignment, in the stage's own direction.
  pairs,     ///< Two 16-bit elements at any alignment, in the stage's own direction.
  strided,   ///< Small elements one by one, into a chunk of the stage.
};

/// The fastest Reading of factor @p F into lines along k (@p AlongK) or mn, if it is @p Aligned.
///
/// Rows that an index picks lie anywhere, so no access spans several, or reaches past its own.
template <class F, bool AlongK, bool Aligned, int Bits = bits_of<typename F::Element>>
inline constexpr Reading reading_of = [] {
  const bool straight = F::along_k == AlongK;
  if (straight && (Aligned || Bits == 128)) return Reading::chunks;
  if (Bits >= 32 || (F::indexed && !straight)) return Reading::elements;
  return straight && !F::indexed ? Reading::shifted : Reading::strided;
}();

/// The TileWalk whose accesses suit @p How.
template <class F, class Stage, int Threads, Reading How>
using WalkFor = TileWalk<
    F, Stage, Threads,
    How == Reading::elements ? 1 : (How == Reading::pairs ? 2 : per_chunk<typename F::Element>)>;

/// Copies a factor's k-tiles from global memory into stages, and owns their edges.
///
/// `issue` starts a part of a copy and `publish` ends the copy, so that arithmetic can run between.
/// AsyncLoader explains each operation.
/// @ingroup concepts
template <class L>
concept Loader = requires(L loader, const typename L::Source& source, char* stage, Index at,
                          int number, bool wanted) {
  { L::name } -> std::convertible_to<const char*>;
  { L::asynchronous } -> std::convertible_to<bool>;
  { L::registers } -> std::convertible_to<int>;
  L(source, at, at, at, at, number);
  loader.move(at, at);
  loader.load_edge(stage, number);
  loader.publish_edge(stage, number);
  loader.issue(number, stage, wanted);
  loader.publish(stage);
};

}  // namespace heddle::backends
