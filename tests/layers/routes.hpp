/// @file
/// Drawn ends of groups, and drawn indices of rows.
#pragma once

#include <layers/operand.hpp>

#include <vector>

namespace layers {

/// The ends of some uneven @p groups. Now and then they leave the last of the @p total out.
std::vector<Index> drawn_ends(Dice& dice, Index groups, Index total);

/// An index for each of some @p rows, into a matrix that has @p count. A few are just outside it,
/// and a few are far outside.
/// @param distinct  whether no row may be picked twice
std::vector<Index> drawn_indices(Dice& dice, Index rows, Index count, bool distinct);

}  // namespace layers
