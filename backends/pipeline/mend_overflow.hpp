/// @file
/// Keeps finite floats finite where TMA rounds them to tf32.
#pragma once

#include <heddle/backends/pipeline/block_layout.hpp>
#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/memory.hpp>
#include <heddle/backends/ptx/thread.hpp>
#include <heddle/backends/tile/view.hpp>

namespace heddle::backends::pipeline {

/// The sum at (@p row, @p column) of a @p tile whose slice starts at @p k_begin, by one thread.
template <class Source>
HEDDLE_DEVICE float sum_alone(const Source& a, const Source& b, const Tile<int>& tile, int row,
                              int column, int k_begin) {
  const auto rounded = [&](const Source& view, int line, int k) {
    constexpr std::uint32_t tf32_bits = 0xFFFFE000;
    const auto value =
        ptx::load_global<float>(view.matrix(tile.batch) + view.byte_offset(line, k_begin + k));
    return detail::bit_cast<float>(ptx::round_to_tf32(value) & tf32_bits);
  };
  float sum = 0;
  for (int k = 0; k < tile.depth && !std::isnan(sum); ++k)
    sum += rounded(a, tile.row + row, k) * rounded(b, tile.column + column, k);
  return sum;
}

/// Works out again those of a warp's @p sums that are not finite.
///
/// TMA rounds the very largest floats to infinity, where they should become the largest tf32. No
/// thread sees them on their way, but they make every sum that they reach infinite or NaN. So such
/// a sum is done again, slowly, and stays as it is only if the factors really make it so.
/// @param part  the tile, from the warp's first row on
/// @ingroup pipeline
template <class P, class Sums, class Source>
HEDDLE_DEVICE void mend_overflow(Sums& sums, const Tile<int>& part, const Source& a,
                                 const Source& b, int k_begin) {
  constexpr int per_block = sizeof(sums[0]) / 4;
  constexpr int count = sizeof(sums) / 4;
  const auto value = [&](int i) {
    return detail::bit_cast<float>(sums[i / per_block][i % per_block]);
  };
  const auto row_of = [](int i) {
    return i / per_block * wgmma_rows + (i & 2) * 4 + (ptx::lane_index() >> 2);
  };
  const auto column_of = [](int i) {
    return i % per_block / 4 * 8 + (ptx::lane_index() & 3) * 2 + (i & 1);
  };
  // Zero times a sum is NaN only if the sum is not finite. Four chains hide the additions' latency.
  // Past the tile's edge, registers and stages hold anything, and must not raise the alarm.
  float alarm = 0;
  detail::repeat<count / per_block>([&](int block) {
    Array<float, 4> chains{};
    detail::repeat<per_block>([&](int i) {
      if (i / 4 * 8 < part.columns) chains[i % 4] += 0.0F * value(block * per_block + i);
    });
    if (row_of(block * per_block) < part.rows) alarm += chains[0] + chains[1];
    if (row_of(block * per_block + 2) < part.rows) alarm += chains[2] + chains[3];
  });
  if (!std::isnan(alarm)) return;

  Array<std::uint32_t, ceil_div(count, 32)> suspects{};
  detail::repeat<count>([&](int i) {
    const bool inside = row_of(i) < part.rows && column_of(i) < part.columns;
    suspects[i / 32] |= (inside && !std::isfinite(value(i)) ? 1U : 0U) << i % 32;
  });
  std::uint32_t any = 0;
  detail::repeat<suspects.size>([&](int word) { any |= suspects[word]; });
  HEDDLE_NO_UNROLL
  for (int i = 0; any != 0 && i < count; ++i) {
    std::uint32_t bits = 0;
    detail::repeat<suspects.size>([&](int word) { bits = word == i / 32 ? suspects[word] : bits; });
    if ((bits >> i % 32 & 1) == 0) continue;
    const auto sum = detail::bit_cast<std::uint32_t>(
        pipeline::sum_alone(a, b, part, row_of(i), column_of(i), k_begin));
    detail::repeat<count>([&](int j) {
      if (j == i) sums[j / per_block][j % per_block] = sum;
    });
  }
}

}  // namespace heddle::backends::pipeline
