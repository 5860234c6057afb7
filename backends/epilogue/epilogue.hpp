/// @file
/// From complete sums, through the user's expression, to the output.
#pragma once

#include <heddle/backends/epilogue/nodes.hpp>

namespace heddle::backends {

/// The one evaluator of every backend. Models Epilogue.
/// @tparam Out   the output's View, which is contiguous along rows
/// @tparam C     the type in which the expression is evaluated
/// @tparam Tree  the expression, made of `nodes`
/// @ingroup epilogue
template <class Out, class C, class Tree>
struct ExpressionEpilogue {
  using Element = typename Out::Element;  ///< The output's type.
  using Layout = typename Out::Layout;    ///< The output's layout.
  using Value = C;                        ///< The expression's type.
  using Expression = Tree;                ///< The expression.

  /// Whether the output and up to three matrices that it reads all have plain rows of the same
  /// small width. Hopper can then move them in boxes, and evaluate it where the sums are.
  static constexpr bool in_registers = Layout::interleave == 0 && !Packed<Element> &&
                                       sizeof(Element) <= 4 && Tree::matrices <= 3 &&
                                       Tree::template rows_of<bits_of<Element>>;

  Tree tree;     ///< The expression.
  Out out;       ///< The output.
  bool aligned;  ///< Whether the output and all that the expression reads take 16-byte accesses.

  /// The output's elements at the OutputFragment @p at.
  template <class At>
  HEDDLE_HOST_DEVICE nodes::Values<Unpacked<Element>, At> evaluate(const At& at) const {
    const auto values = tree.template evaluate<C>(at);
    nodes::Values<Unpacked<Element>, At> results;
    HEDDLE_UNROLL
    for (int r = 0; r < At::runs; ++r) results[r] = convert_each<Element>(values[r]);
    return results;
  }

  /// Evaluates the expression at @p at, and stores the runs that are @p wanted. Everything is read
  /// before anything is written, so the output may be one of the inputs.
  template <class At>
  HEDDLE_HOST_DEVICE void write(const At& at, const Array<bool, At::runs>& wanted) const {
    const auto results = evaluate(at);
    char* base = out.matrix(at.batch);
    HEDDLE_UNROLL
    for (int r = 0; r < At::runs; ++r) {
      if (!wanted[r]) continue;
      write_run<typename At::Where, Element>(base, out.offset(at.row[r], at.column[r]), results[r]);
    }
  }
};

}  // namespace heddle::backends
