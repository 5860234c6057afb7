/// @file
/// Compile-time lists of layers. A row joins a formula to the types, layouts and clauses of a Spec.
#pragma once

#include <layers/formulas/groups.hpp>
#include <layers/formulas/indices.hpp>
#include <layers/formulas/outputs.hpp>
#include <layers/formulas/products.hpp>
#include <layers/formulas/reductions.hpp>
#include <layers/formulas/words.hpp>
#include <layers/subject.hpp>
#include <support/table.hpp>

#include <boost/mp11/algorithm.hpp>

namespace layers {
namespace formulas {

using NearPartners = Partners<1, 2, 8>;
using FarPartners = Partners<4, 16, 64>;

/// Every formula that a table may name.
using All = boost::mp11::mp_append<
    Experts::All, Gradients::All,
    boost::mp11::mp_list<Curves, Casts, Comparisons, Rotary<1>, Rotary<32>, NearPartners,
                         FarPartners, Mapped, Backward, Gram, Saved, Swapped, Eight, EightAlike,
                         Integers, Gated, GatedSaved, SharedRight, Unlike, Added, AddedUnlike,
                         AddedShared, AddedAndApart, Scaled, OwnDepth, EachRow, EachColumn, Whole,
                         Statistics, OldTotals, Silenced, CrossEntropy, Nearest, ColumnSum, Product,
                         Residual, Gathered, Scattered, Permuted, TwoIndices>>;

/// The number by which a row names the formula @p F.
template <class F>
inline constexpr int of = boost::mp11::mp_find<All, F>::value;

}  // namespace formulas

/// One layer.
struct Row {
  int formula = 0;
  Spec spec{};
  Ways reaches{};
};

constexpr Spec& spec_in(Row& row) { return row.spec; }

using Table = conformance::TableOf<Row>;

/// The words in which tables are written.
namespace tables {
using enum Type;
using enum conformance::Precision;
using conformance::chosen;
using namespace formulas;  // NOLINT(google-build-namespaces)
}  // namespace tables

}  // namespace layers
