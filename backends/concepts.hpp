/// @file
/// What each kind of policy class must provide.
#pragma once

#include <heddle/backends/schedule/raster_scheduler.hpp>

#include <concepts>

namespace heddle::backends {

/// Says where each element of a factor's `mn` x `k` tile lies in a stage of shared memory.
///
/// The 16 bytes that start on a multiple of 16 along a line stay together.
/// @ingroup concepts
template <class S>
concept StageLayout = requires(int i, int p) {
  typename S::Element;
  { S::along_k } -> std::convertible_to<bool>;
  { S::bytes + S::period_mn + S::period_k } -> std::same_as<int>;
  { S::store_run } -> std::convertible_to<int>;
  { S::offset(i, p) } -> std::same_as<int>;
};

/// Reads one factor of one Mma step from shared memory into an opaque `Fragment`.
///
/// It chooses the direction of the stage's lines, and the `Stage<MN, K>` layout that it can read
/// without bank conflicts. `read<Stage>(stage, mn, k)` is called by a whole warp.
/// @ingroup concepts
template <class R>
concept Reader = requires {
  typename R::Fragment;
  { R::along_k } -> std::convertible_to<bool>;
  { R::registers } -> std::convertible_to<int>;
};

/// One warp's step of `m` x `n` x `k` multiply-adds.
///
/// `multiply(sums, a, b)` adds the product of two fragments to an opaque `Accumulator`, which
/// starts as zero when value-initialised. `store(sums, to, stride)` writes it to shared memory by
/// rows, so nothing else needs to know which lane holds which sum. `rate` is a rough count of
/// multiply-adds that an SM does in a clock, for the cost model.
/// @ingroup concepts
template <class M>
concept Mma = Reader<typename M::ReaderA> && Reader<typename M::ReaderB> && requires {
  typename M::Sum;
  typename M::Accumulator;
  { M::m * M::n * M::k } -> std::same_as<int>;
  { M::sum_registers + M::rate } -> std::same_as<int>;
  M::instruction.letters;
};

/// Copies a factor's tiles from global memory into stages, and owns their edges.
///
/// `issue` starts a part of a copy and `publish` ends the copy, so that arithmetic can run between.
/// @ingroup concepts
template <class L>
concept Loader = requires(L loader, char* stage, Index k, int number, bool wanted) {
  typename L::Source;
  { L::asynchronous } -> std::convertible_to<bool>;
  loader.move(k, k);
  loader.load_edge(stage, number);
  loader.issue(number, stage, wanted);
  loader.publish(stage);
};

/// Turns complete sums into the output: `evaluate(cells)` gives its elements, and
/// `write(cells, wanted)` stores them.
/// @ingroup concepts
template <class E>
concept Epilogue = requires(const E epilogue) {
  typename E::Element;
  typename E::Value;
  { epilogue.tree.needs_product() } -> std::same_as<bool>;
  { epilogue.aligned } -> std::convertible_to<bool>;
};

/// Numbers a problem's Work from 0 to `items`, and deals the numbers out to blocks.
/// @ingroup concepts
template <class S>
concept Scheduler = requires(const S scheduler, Index item) {
  { scheduler.items } -> std::convertible_to<Index>;
  { scheduler.at(item) } -> std::same_as<Work>;
};

}  // namespace heddle::backends
