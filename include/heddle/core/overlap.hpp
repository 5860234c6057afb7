/// @file
/// Whether two strided blocks of memory share a byte.
#pragma once

#include <heddle/core/utility.hpp>

#include <utility>

namespace heddle::detail {

/// Some multiples of a step: 0, step, ... up to `last` times the step.
struct Stride {
  Index step = 0;  ///< In bytes, of either sign.
  Index last = 0;  ///< The largest multiplier.
};

/// The bytes of a batch of matrices: runs of `length`, repeated by two strides.
struct Footprint {
  Index start = 0;   ///< The address of the first run.
  Index length = 0;  ///< The length of a run, or 0 if there are no bytes at all.
  Stride lines;      ///< From run to run.
  Stride matrices;   ///< From matrix to matrix.
};

/// Decides whether one multiple of each of four strides can add up to a number in a range.
///
/// The largest step leaves few candidates, for strides that nest as real ones do. Others could take
/// long, so the search gives up, and answers no, after a few thousand.
class StrideSum {
 public:
  /// The sums of @p strides.
  explicit StrideSum(const Array<Stride, 4>& strides) : strides_(strides) {
    for (Stride& stride : strides_.values) {
      if (stride.step < 0) lowest_ += stride.step * stride.last;
      stride.step = stride.last == 0 ? 0 : most(stride.step, -stride.step);
    }
    for (int i = 0; i < 4; ++i) {
      for (int j = i + 1; j < 4; ++j) {
        if (strides_[j].step > strides_[i].step) std::swap(strides_[i], strides_[j]);
      }
      for (int j = i + 1; j < 4; ++j) {
        if (strides_[j].step == strides_[i].step)
          strides_[i].last += std::exchange(strides_[j], Stride{}).last;
      }
    }
  }

  /// Whether some sum lies in [@p low, @p high].
  bool reaches(Index low, Index high) { return search(0, low - lowest_, high - lowest_); }

 private:
  bool search(int level, Index low, Index high) {  // It recurses four levels deep.
    if (high < 0) return false;
    if (level == 4 || strides_[level].step == 0) return low <= 0;
    Index rest = 0;
    for (int i = level + 1; i < 4; ++i) rest += strides_[i].step * strides_[i].last;
    const Stride stride = strides_[level];
    const Index last = least(high / stride.step, stride.last);
    for (Index i = ceil_div(most(low - rest, 0), stride.step); i <= last && --budget_ > 0; ++i) {
      if (search(level + 1, low - i * stride.step, high - i * stride.step)) return true;
    }
    return false;
  }

  Array<Stride, 4> strides_;
  Index lowest_ = 0;
  int budget_ = 4096;
};

/// Whether @p x and @p y are found to share a byte.
inline bool overlap(const Footprint& x, const Footprint& y) {
  const auto reach = [](const Footprint& f) {
    return f.length + f.lines.step * f.lines.last +
           most(f.matrices.step, -f.matrices.step) * f.matrices.last;
  };
  const Index apart = y.start - x.start;
  if (x.length == 0 || y.length == 0 || most(apart, -apart) >= reach(x) + reach(y)) return false;
  const auto back = [](Stride stride) { return Stride{-stride.step, stride.last}; };
  return StrideSum({x.lines, x.matrices, back(y.lines), back(y.matrices)})
      .reaches(apart - x.length + 1, apart + y.length - 1);
}

/// Whether two matrices of @p x are found to share a byte.
inline bool overlaps_itself(const Footprint& x) {
  if (x.matrices.last == 0) return false;
  const Footprint first{x.start, x.length, x.lines, {}};
  return overlap(
      first,
      {x.start + x.matrices.step, x.length, x.lines, {x.matrices.step, x.matrices.last - 1}});
}

}  // namespace heddle::detail
