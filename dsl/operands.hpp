/// @file
/// Operands: the named inputs and outputs of a description.
#pragma once

#include <heddle/core/spelling.hpp>
#include <heddle/dsl/arguments.hpp>
#include <heddle/dsl/words.hpp>

namespace heddle {
namespace detail {

/// A string literal as a template argument.
template <std::size_t N>
struct Name {
  char letters[N] = {};                         ///< The string.
  static constexpr std::size_t length = N - 1;  ///< Its length.

  /// A copy of @p literal.
  constexpr Name(const char (&literal)[N]) {  // NOLINT(google-explicit-constructor)
    for (std::size_t i = 0; i < N; ++i) letters[i] = literal[i];
  }
};

/// Any whole number, as a stride.
template <class T>
concept Count = std::is_integral_v<T> || std::is_same_v<T, Size>;

/// A value that a scalar of @p T can be made from without losing its kind.
template <class Value, class T>
concept ValueFor =
    (std::is_arithmetic_v<Value> || Element<Value>) && !Packed<Value> && Element<T> &&
    (Complex<T> || !Complex<Value>) && (!Integer<T> || std::is_integral_v<Value>);

/// An operand. Calling it binds it, and assigning to it makes it an output.
/// @tparam Word  its name
template <Kind K, class Word, class T, class L>
struct Operand : Node {
  using Element = T;                                  ///< Its elements' type.
  using Layout = L;                                   ///< Its layout. A vector is one line.
  using Spelled = Word;                               ///< Its name as a type.
  static constexpr Kind kind = K;                     ///< Its kind.
  static constexpr const char* name = Word::letters;  ///< Its name.

  /// The assignment of @p expression to it, for `gemm`.
  template <class E>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  constexpr Assignment<Operand, Lifted<E>> operator=(E expression) const {
    return {detail::lift(expression)};
  }

  /// The assignment of its own value plus @p expression to it.
  template <class E>
  constexpr auto operator+=(E expression) const {
    return *this = detail::call(functions::Plus{}, *this, expression);
  }

  /// Its rows that @p index picks: to gather them as a left factor, or to scatter an output.
  template <class Rows>
  constexpr Picked<Operand, Rows> operator[](Rows /*index*/) const {
    return {};
  }

  /// It, bound to @p first and the strides or the `rows` in @p rest, as an argument for `run`.
  template <class First = Node, class... Rest>
  auto operator()(First first = {}, Rest... rest) const {
    if constexpr (K == Kind::matrix && std::is_same_v<Back<Types<First, Rest...>>, RowCount> &&
                  sizeof...(Rest) > 0) {
      return counted(std::make_index_sequence<sizeof...(Rest) - 1>{}, first,
                     hana::make_basic_tuple(rest...));
    } else {
      return bind(first, rest...);
    }
  }

 private:
  template <std::size_t... I, class First, class Rest>
  static auto counted(std::index_sequence<I...> /*strides*/, First first, const Rest& rest) {
    auto bound = bind(first, hana::at_c<I>(rest)...);
    if constexpr (requires { bound.binding; }) {
      bound.binding.has_count = true;
      bound.binding.count = hana::at_c<sizeof...(I)>(rest).rows;
    }
    return bound;
  }

  template <class First, class... Rest>
  static auto bind([[maybe_unused]] First first, [[maybe_unused]] Rest... rest) {
    constexpr int strides = sizeof...(Rest);
    constexpr bool strides_fit = K == Kind::matrix
                                     ? strides <= 2 && (Count<Rest> && ...)
                                     : strides <= 1 && (std::is_same_v<Rest, BatchStride> && ...);
    if constexpr (strides_fit && requires { locate(first); }) {
      auto bound = locate(first);
      if constexpr (K == Kind::matrix) {
        const Index given[] = {static_cast<Index>(rest)..., 0, 0};
        bound.binding.has_ld = strides > 0;
        bound.binding.has_stride = strides > 1;
        bound.binding.ld = given[0];
        bound.binding.batch_stride = given[1];
      } else {
        bound.binding.has_stride = strides > 0;
        bound.binding.batch_stride = (rest.elements + ... + 0);
      }
      return bound;
    } else if constexpr (K == Kind::matrix && strides <= 1 && strides_fit &&
                         requires { table(first); }) {
      auto bound = table(first);
      bound.binding.has_ld = strides > 0;
      bound.binding.ld = (static_cast<Index>(rest) + ... + 0);
      return bound;
    } else if constexpr (K == Kind::scalar && strides == 0 && ValueFor<First, T> && !Packed<T> &&
                         !OneOf<T, e8m0>) {
      Bound<Operand, false> bound;
      bound.binding.by_value = true;
      if constexpr (std::is_integral_v<First>) {
        bound.value =
            detail::convert<T>(static_cast<std::conditional_t<Integer<T>, Index, double>>(first));
      } else {
        bound.value = detail::convert<T>(first);
      }
      return bound;
    } else if constexpr (strides == 0 && spans<First>()) {
      return Bound<Operand, !std::is_const_v<typename First::element_type>>{
          detail::binding_of<K, L::along>(first), {}};
    } else {
      return Mistyped<Operand, First, Rest...>{};
    }
  }

  template <class S>
  static constexpr bool spans() {
    if constexpr (Mdspan<S> && K != Kind::scalar && requires { requires L::interleave == 0; }) {
      constexpr std::size_t rank = K == Kind::matrix ? 2 : 1;
      return !Packed<T> && Holds<typename S::element_type, T> &&
             (S::rank() == rank || S::rank() == rank + 1);
    }
    return false;
  }

  template <Holds<T> Pointee>
  static Bound<Operand, !std::is_const_v<Pointee>> locate(Pointee* pointer) {
    Bound<Operand, !std::is_const_v<Pointee>> bound;
    bound.binding.data = pointer;
    return bound;
  }
  template <std::same_as<std::nullptr_t> Null>
  static Bound<Operand, true> locate(Null /*null*/) {
    return {};
  }

  template <Holds<T> Pointee>
  static Bound<Operand, !std::is_const_v<Pointee>> table(PointerArray<Pointee> array) {
    Bound<Operand, !std::is_const_v<Pointee>> bound;
    bound.binding.data = static_cast<const void*>(array.pointers);
    bound.binding.table = true;
    return bound;
  }
};

/// The length of a product's sums, where that is not the problem's k. Calling it binds it.
/// @tparam Word  its name
template <class Word>
struct Depth {
  using Element = Index;                              ///< What it is bound to.
  using Layout = void;                                ///< It has no memory.
  using Spelled = Word;                               ///< Its name as a type.
  static constexpr const char* name = Word::letters;  ///< Its name.

  /// It, bound to @p length, as an argument for `run`.
  template <class... Given>
  auto operator()([[maybe_unused]] Given... length) const {
    if constexpr (sizeof...(Given) == 1 && (Count<Given> && ...)) {
      return Bound<Depth, false>{{}, static_cast<Index>(length)...};
    } else {
      return Mistyped<Depth, Given...>{};
    }
  }
};

/// The ends of the groups that differ in @p Which. Calling it binds it.
/// @tparam Word  its name
template <Grouping Which, class Word>
struct Groups {
  using Element = std::int32_t;                       ///< The type of an end.
  using Layout = col_major;                           ///< They are one line.
  using Spelled = Word;                               ///< Its name as a type.
  static constexpr Kind kind = Kind::per_row;         ///< It is checked as a vector is.
  static constexpr Grouping which = Which;            ///< What the groups differ in.
  static constexpr const char* name = Word::letters;  ///< Its name.

  /// It, bound to a pointer to the @p ends, as an argument for `run`.
  template <class... Given>
  auto operator()([[maybe_unused]] Given... ends) const {
    if constexpr (sizeof...(Given) == 1 && (std::is_convertible_v<Given, const Element*> && ...)) {
      return Bound<Groups, false>{{static_cast<const Element*>(ends)...}, {}};
    } else {
      return Mistyped<Groups, Given...>{};
    }
  }
};

/// The groups that @p Letters name.
template <Grouping Which, char... Letters>
constexpr Groups<Which, Word<Letters...>> groups_named(Word<Letters...> /*name*/) {
  return {};
}

/// The depth that @p Letters name.
template <char... Letters>
constexpr Depth<Word<Letters...>> depth_named(Word<Letters...> /*name*/) {
  return {};
}

/// The operand that @p Letters name. Its type is deduced, because nvcc cannot hand one that was
/// spelled from a string literal on to the host compiler.
template <Kind K, class T, class L, char... Letters>
constexpr Operand<K, Word<Letters...>, T, L> operand_named(Word<Letters...> /*name*/) {
  return {};
}

}  // namespace detail

/// @addtogroup language
/// @{

/// A matrix of @p T in @p Layout. Its size follows from its place in the expression.
///
/// It binds as `x(pointer)`, `x(pointer, ld)` or `x(pointer, ld, batch_stride)`, counted in
/// elements and packed by default. A stride of 0 shares an input across the batch. It also binds as
/// `x(pointer_array(table))`, with or without `ld`, and as `x(mdspan)`. If it is used as
/// `x[index]`, `rows(count)` comes last.
template <detail::Name Name, class T, class Layout>
inline constexpr auto matrix =
    detail::operand_named<detail::Kind::matrix, T, Layout>(detail::WordOf<Name>{});

/// A scale or a zero for each block of @p Rows x @p Columns of the factor that it is joined with:
/// `matmul(x * sx, (q - zero) * s)`. Blocks at the factor's edges may be partial.
///
/// Along k a block has 32, 64 or a multiple of 128 elements, and across it 1 or 128. It binds like
/// a `matrix` with an element for each block, and needs no alignment, whatever is promised.
template <detail::Name Name, class T, int Rows, int Columns, class Layout>
inline constexpr auto per_block =
    detail::operand_named<detail::Kind::matrix, T, detail::InBlocks<Layout, Rows, Columns>>(
        detail::WordOf<Name>{});

/// A value for each of the m rows. It binds as `v(pointer)`, as `v(pointer, batch_stride(s))`, or
/// as `v(mdspan)`. By default the batch shares an input, and an output's results are packed.
template <detail::Name Name, class T>
inline constexpr auto per_row =
    detail::operand_named<detail::Kind::per_row, T, col_major>(detail::WordOf<Name>{});

/// A value for each of the n columns. It binds like `per_row`.
template <detail::Name Name, class T>
inline constexpr auto per_column =
    detail::operand_named<detail::Kind::per_column, T, row_major>(detail::WordOf<Name>{});

/// One value. It binds as `s(value)`, or as `s(pointer)` to be read when the kernel runs.
///
/// An output has a value for each matrix of the batch. It binds as `s(pointer)`, which packs them,
/// or as `s(pointer, batch_stride(s))`.
template <detail::Name Name, class T>
inline constexpr auto scalar =
    detail::operand_named<detail::Kind::scalar, T, row_major>(detail::WordOf<Name>{});

/// The length of one product's sums, in place of the problem's k: `matmul(u, v, rank)`. It binds as
/// `rank(16)`.
template <detail::Name Name>
inline constexpr auto depth = detail::depth_named(detail::WordOf<Name>{});

/// Makes the batch groups of rows, which lie end to end: `matmul(x, w, ends)`. The problem's m is
/// their total, and its batch their number.
///
/// It binds as `ends(pointer)`, to an `int32_t` for each group that says where it ends. They are
/// read when the kernel runs, and each is clamped between the one before and the total.
template <detail::Name Name>
inline constexpr auto row_groups =
    detail::groups_named<detail::Grouping::rows>(detail::WordOf<Name>{});

/// The same for groups of k, each of which has an m x n product of its own.
template <detail::Name Name>
inline constexpr auto depth_groups =
    detail::groups_named<detail::Grouping::depth>(detail::WordOf<Name>{});

/// @}

}  // namespace heddle
