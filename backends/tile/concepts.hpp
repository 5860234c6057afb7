/// @file
/// What a main loop asks of the policies that hold and multiply a tile.
#pragma once

#include <heddle/core/spelling.hpp>

#include <concepts>

namespace heddle::backends {

/// Says where each element of a factor's `mn` x `k` tile lies in a stage of shared memory.
///
/// The 16 bytes that start on a multiple of 16 along a line stay together. StageLines explains the
/// constants, and gives most of them.
/// @ingroup concepts
template <class S>
concept StageLayout = requires(int i, int p, unsigned nth) {
  { S::name } -> std::convertible_to<const char*>;
  { S::along_k } -> std::convertible_to<bool>;
  { S::mn + S::k + S::bytes + S::period_mn + S::period_k + S::store_run } -> std::same_as<int>;
  { S::offset(i, p) } -> std::same_as<int>;
  { S::store_order(nth) } -> std::same_as<unsigned>;
};

/// Reads one factor of one Mma step from shared memory into an opaque `Fragment`.
///
/// It chooses the direction of the stage's lines, and the `Stage<MN, K>` layout that it can read
/// without bank conflicts. A whole warp calls `read` together. If that is a ScaledLayout, `read` is
/// also given the FragmentBlocks.
/// @ingroup concepts
template <class R>
concept Reader =
    StageLayout<typename R::template Stage<64, 256>> && requires(const char* stage, int mn, int k) {
      { R::along_k } -> std::convertible_to<bool>;
      { R::registers } -> std::convertible_to<int>;
      {
        R::template read<typename R::template Stage<64, 256>>(stage, mn, k)
      } -> std::same_as<typename R::Fragment>;
    };

/// What the planner knows of any instruction: its step of `m` x `n` x `k`, the registers that a
/// step's sums take, and `rate`, a rough count of the multiply-adds that an SM does in a clock.
/// @ingroup concepts
template <class M>
concept Instruction = requires {
  typename M::Sum;
  { M::m + M::n + M::k + M::sum_registers + M::rate } -> std::same_as<int>;
  { M::instruction } -> std::convertible_to<detail::Spelling>;
};

/// One warp's step of multiply-adds, on fragments in its registers.
///
/// `multiply` adds the product of two fragments to an opaque `Accumulator`, which starts as zero
/// when value-initialised. `store` writes that to shared memory by rows, so nothing else needs to
/// know which lane holds which sum.
/// @ingroup concepts
template <class M>
concept Mma = Instruction<M> && Reader<typename M::ReaderA> && Reader<typename M::ReaderB> &&
              requires(typename M::Accumulator& sums, const typename M::ReaderA::Fragment& a,
                       const typename M::ReaderB::Fragment& b, char* to, int stride) {
                M::multiply(sums, a, b);
                M::store(sums, to, stride);
              };

}  // namespace heddle::backends
