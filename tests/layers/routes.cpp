#include <layers/routes.hpp>

#include <numeric>

namespace layers {

std::vector<Index> drawn_ends(Dice& dice, Index groups, Index total) {
  std::vector<Index> ends(groups);
  for (Index& end : ends) end = dice.between(0, total);
  std::ranges::sort(ends);
  if (groups > 0 && !dice.one_in(4)) ends.back() = total;
  return ends;
}

std::vector<Index> drawn_indices(Dice& dice, Index rows, Index count, bool distinct) {
  std::vector<Index> unused(std::max(rows, count)), indices(rows);
  std::iota(unused.begin(), unused.end(), 0);
  for (Index& index : indices) {
    std::swap(unused.back(), unused[dice.between(0, std::ssize(unused) - 1)]);
    index = distinct || count == 0 ? unused.back() : dice.between(0, count - 1);
    unused.pop_back();
    if (dice.one_in(12)) index = dice.pick<Index>({-1, -1, count, count, INT32_MIN, INT32_MAX});
  }
  return indices;
}

}  // namespace layers
