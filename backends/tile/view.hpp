/// @file
/// Matrices in global memory, as kernels see them.
#pragma once

#include <heddle/backends/tile/product.hpp>
#include <heddle/core/convert.hpp>

namespace heddle::backends {

/// How far @p pointer is past a multiple of 16 bytes.
HEDDLE_HOST_DEVICE int misalignment(const void* pointer) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(pointer) % 16);
}

/// A batch of matrices of @p T in @p L.
/// @ingroup tile
template <class T, class L>
struct View {
  using Element = T;  ///< The element type.
  using Layout = L;   ///< The layout.

  char* data;          ///< The first matrix, or a table of one pointer for each.
  Index ld;            ///< The leading dimension, in elements.
  Index batch_stride;  ///< Elements from one matrix to the next.
  bool table;          ///< Whether `data` is a table of pointers.
  bool aligned;        ///< Whether every line of every matrix starts on a multiple of 16 bytes.
  /// For a factor whose matrices follow each other with no gaps, the number of the last. Else 0.
  int last_packed = 0;

  /// The start of matrix number @p batch.
  [[nodiscard]] HEDDLE_HOST_DEVICE char* matrix(Index batch) const {
    return table ? reinterpret_cast<char* const*>(data)[batch]
                 : data + bytes_of<T>(batch * batch_stride);
  }

  /// The elements from the start of a matrix to (@p row, @p column).
  [[nodiscard]] HEDDLE_HOST_DEVICE Index offset(Index row, Index column) const {
    return L::offset(row, column, ld);
  }

  /// The same in bytes. For a packed type, it leads to the byte that holds the element.
  [[nodiscard]] HEDDLE_HOST_DEVICE Index byte_offset(Index row, Index column) const {
    return bytes_of<T>(offset(row, column));
  }
};

/// Says which row of a matrix stands for each row of the problem.
/// @ingroup tile
struct RowIndex {
  const std::int32_t* rows;  ///< One for each row of the problem.
  Index batch_stride;        ///< From those of one matrix to the next's.
  Index count;               ///< The rows that the matrix has.

  /// The row that stands for @p row of matrix number @p batch, or -1 if there is no such row.
  /// @tparam Side  how to reach memory: OnDevice or OnHost
  HEDDLE_EITHER_SIDE
  template <class Side>
  [[nodiscard]] HEDDLE_HOST_DEVICE int at(Index batch, Index row) const {
    const auto picked = Side::template load<std::int32_t>(
        reinterpret_cast<const char*>(rows + batch * batch_stride + row));
    return picked >= 0 && picked < count ? picked : -1;
  }
};

/// Matrices whose rows are gathered or scattered.
/// @ingroup tile
template <class T, class L>
struct IndexedView : View<T, L> {
  RowIndex index;  ///< What picks the rows.
};

/// Whether the View @p V is an IndexedView.
template <class V>
concept HasIndex = requires(const V& view) { view.index; };

/// The View of the Factor @p F. For a literal, or what is Absent, it is that.
template <class F>
struct ViewFor : std::type_identity<std::conditional_t<std::is_arithmetic_v<F>, float, F>> {};

/// The scales and the zeros of a factor with the Scaling @p S.
/// @ingroup tile
template <class S>
struct BlockViews {
  typename ViewFor<typename S::Scales>::type scales;  ///< One for each block.
  typename ViewFor<typename S::Zeros>::type zeros;    ///< The same, or one number, or nothing.
};

/// The View @p V of a factor's elements, with its blocks.
/// @ingroup tile
template <class V, class S>
struct ScaledView : V {
  using Unscaled = V;    ///< The View of the elements.
  BlockViews<S> blocks;  ///< Its scales and zeros.
};

/// Whether the View @p V is a ScaledView.
template <class V>
concept HasBlocks = requires { typename V::Unscaled; };

/// @cond
template <class T, class L, bool Conjugate, bool Indexed, class Scaled>
struct ViewFor<Factor<T, L, Conjugate, Indexed, Scaled>> {
  using Elements = std::conditional_t<Indexed, IndexedView<T, L>, View<T, L>>;
  using type =  // NOLINT(readability-identifier-naming)
      std::conditional_t<std::is_same_v<Scaled, Absent>, Elements, ScaledView<Elements, Scaled>>;
};
/// @endcond

/// The View of the Factor @p F.
template <class F>
using FactorView = typename ViewFor<F>::type;

/// Something for each factor of a call: its View, or its loader.
/// @ingroup tile
template <class A, class B, class A2 = Absent, class B2 = Absent>
struct Factors {
  A a;      ///< For the left factor, m x k.
  B b;      ///< For the right factor, n x k.
  A2 a2{};  ///< For a second product's own left factor.
  B2 b2{};  ///< For its own right factor.

  /// That for factor number @p I, in the order above.
  template <int I>
  [[nodiscard]] HEDDLE_HOST_DEVICE const auto& at() const {
    if constexpr (I == 0) return a;
    if constexpr (I == 1) return b;
    if constexpr (I == 2) return a2;
    if constexpr (I == 3) return b2;
  }
};

/// The Views of the factors @p Fs.
template <class... Fs>
using ViewsOf = Factors<typename ViewFor<Fs>::type...>;

}  // namespace heddle::backends
