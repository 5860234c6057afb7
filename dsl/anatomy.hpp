/// @file
/// Takes a description's expression apart: its operands, its product, and their types.
#pragma once

#include <heddle/dsl/operands.hpp>
#include <heddle/dsl/schedule.hpp>

namespace heddle::detail {

/// Every node of the expression @p E. A product's factors are not among them.
template <class E>
inline constexpr auto nodes_of = Types<E>{};
/// A call, and the nodes of its arguments.
template <class F, class... Arguments>
inline constexpr auto nodes_of<Call<F, Arguments...>> =
    Joined<Types<Call<F, Arguments...>>, std::remove_const_t<decltype(nodes_of<Arguments>)>...>{};

/// Whether @p T is an Operand.
template <class T>
struct IsOperand : std::false_type {};
/// Every Operand is one.
template <Kind K, class Word, class T, class L>
struct IsOperand<Operand<K, Word, T, L>> : std::true_type {};

/// How an error names the operand @p Op.
template <class Op>
using Named = typename Op::Spelled;

/// Whether @p T is a `matrix`.
template <class T>
concept MatrixOperand = IsOperand<T>::value && T::kind == Kind::matrix;

/// Whether @p T is a Matmul.
template <class T>
struct IsMatmul : std::false_type {};
/// Every Matmul is one.
template <class A, class B, bool Xor>
struct IsMatmul<Matmul<A, B, Xor>> : std::true_type {};

/// One side @p T of a product.
template <class T>
struct Side {
  using Matrix = T;                         ///< The operand.
  static constexpr bool conjugate = false;  ///< Whether it is conjugated.
};
/// A side in `conj`.
template <class T>
struct Side<Call<functions::Conjugate, T>> {
  using Matrix = typename Side<T>::Matrix;                ///< The operand.
  static constexpr bool conjugate = !Side<T>::conjugate;  ///< Whether it is conjugated.
};

/// Whether @p T makes an integer expression `float`.
template <class T>
inline constexpr bool floats = false;
/// A floating literal does.
template <class T>
inline constexpr bool floats<Literal<T>> = std::is_floating_point_v<T>;
/// Division and transcendental functions do.
template <class F, class... Arguments>
inline constexpr bool floats<Call<F, Arguments...>> = requires { requires F::floating; };

/// Whether @p T takes many instructions.
template <class T>
inline constexpr bool toils = false;
/// Division and transcendental functions do, and the user's own may.
template <class F, class... Arguments>
inline constexpr bool toils<Call<F, Arguments...>> = !requires { requires !F::floating; };

/// The parts of the description @p G's expression. Valid once it is known to be an assignment.
template <class G>
struct Parts;
/// The parts of `Out = Right`.
template <class Out, class Right, class... Settings>
struct Parts<Description<Assignment<Out, Right>, Settings...>> {
  using Output = Out;                                                      ///< What is assigned to.
  using Nodes = Distinct<std::remove_const_t<decltype(nodes_of<Right>)>>;  ///< The different nodes.
  using Products = Filtered<Nodes, IsMatmul>;  ///< The different products.
  using Inputs = Filtered<Nodes, IsOperand>;   ///< The element-wise operands.
};

/// Anatomy, with the lists of Parts spread out.
template <class G, class Products, class Nodes, class Inputs>
struct AnatomyOf;

/// The parts of @p G, and what a kernel makes of them.
///
/// Kernels write along rows. A column-major output is computed as its transpose, which is the
/// product of the transposed factors in the other order.
template <class G, class L, class R, bool Xor, class... Ns, class... Is>
struct AnatomyOf<G, Types<Matmul<L, R, Xor>>, hana::basic_tuple<hana::basic_type<Ns>...>,
                 hana::basic_tuple<hana::basic_type<Is>...>> : Parts<G> {
  using Output = typename Parts<G>::Output;  ///< The output.
  using A = typename Side<L>::Matrix;        ///< The left factor.
  using B = typename Side<R>::Matrix;        ///< The right factor.
  static constexpr bool xor_bits = Xor;      ///< Whether the product is `xor_popcount`.
  using Operands = Distinct<Types<Output, A, B, Is...>>;  ///< Each operand once.

  /// The accumulator's type.
  using Sum =
      std::conditional_t<Schedule<G>::template has<keys::Accumulate>, typename Schedule<G>::Sum,
                         Common<typename A::Element, typename B::Element>>;
  /// The type in which the expression is evaluated.
  using Value =
      Common<Sum, typename Is::Element..., std::conditional_t<(floats<Ns> || ...), float, Sum>>;

  /// Whether the expression takes many instructions for each element.
  static constexpr bool laborious = (toils<Ns> || ...);
  /// Whether kernels compute the transpose.
  static constexpr bool transposed = Output::Layout::along == Along::column;
  /// The element-wise operands that are matrices.
  static constexpr int matrices =
      count_of<std::true_type, std::bool_constant<MatrixOperand<Is>>...>;
  /// Whether @p Op is no matrix, or has plain lines like the output's.
  template <class Op>
  static constexpr bool like_output =
      !MatrixOperand<Op> ||
      (std::is_same_v<LinesOf<typename Op::Layout>, PlainLines<!transposed>> &&
       bits_of<typename Op::Element> == bits_of<typename Output::Element>);
  /// The width of the output's elements, if all matrices but the factors are like it. Otherwise 0.
  static constexpr int uniform_bits =
      (like_output<Output> && ... && like_output<Is>) ? bits_of<typename Output::Element> : 0;
  /// The left factor, m x k.
  using FactorA =
      backends::Factor<typename A::Element, LinesOf<typename A::Layout>, Side<L>::conjugate>;
  /// The right factor's transpose, n x k.
  using FactorB =
      backends::Factor<typename B::Element, LinesOf<typename B::Layout, true>, Side<R>::conjugate>;
  /// The product that kernels compute.
  using Product = backends::Product<std::conditional_t<transposed, FactorB, FactorA>,
                                    std::conditional_t<transposed, FactorA, FactorB>, Sum,
                                    Schedule<G>::precision, Xor>;
};

/// The parts of @p G, which has one product, of two matrices.
template <class G>
struct Anatomy : AnatomyOf<G, typename Parts<G>::Products, typename Parts<G>::Nodes,
                           typename Parts<G>::Inputs> {};

}  // namespace heddle::detail
