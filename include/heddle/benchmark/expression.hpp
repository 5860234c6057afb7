/// @file
/// A description's expression at one point, in double precision and with functions of its own.
#pragma once

#include <heddle/benchmark/contender.hpp>
#include <heddle/dsl/anatomy.hpp>

#include <cmath>

namespace heddle::detail::bench {

/// What the language's function @p F gives for @p x.
template <class F, class Number>
Number meaning(Number x) {
  if constexpr (std::is_same_v<F, functions::Negate>) {
    return -x;
  } else if constexpr (std::is_same_v<F, functions::Conjugate>) {
    if constexpr (Complex<Number>) x.imag(-x.imag());
    return x;
  } else if constexpr (std::is_same_v<F, functions::Relu>) {
    return x < 0 ? 0 : x;
  } else if constexpr (std::is_same_v<F, functions::Gelu>) {
    return x * std::erfc(-x / std::sqrt(2.0)) / 2;
  } else if constexpr (std::is_same_v<F, functions::Tanh>) {
    return std::tanh(x);
  } else {
    static_assert(OneOf<F, functions::Sigmoid, functions::Silu>);
    return (std::is_same_v<F, functions::Silu> ? x : 1) / (1 + std::exp(-x));
  }
}

/// What the language's operator @p F gives for @p x and @p y.
template <class F, class Number>
Number meaning(Number x, Number y) {
  if constexpr (std::is_same_v<F, functions::Plus>) {
    return x + y;
  } else if constexpr (std::is_same_v<F, functions::Minus>) {
    return x - y;
  } else if constexpr (std::is_same_v<F, functions::Times>) {
    return x * y;
  } else {
    static_assert(std::is_same_v<F, functions::Over>);
    return x / y;
  }
}

/// What `clamp` gives.
template <std::same_as<functions::Clamp> F, class Number>
Number meaning(Number x, Number low, Number high) {
  return least(most(x, low), high);
}

/// Evaluates the nodes of the description @p G at a Point.
template <class G>
class Evaluator {
 public:
  /// The evaluator at @p point, which must outlive it.
  explicit Evaluator(const Point& point) : point_(&point) {}

  /// The value of @p node.
  template <class N>
  Value operator()(const N& node) const {
    const Wide x = of(node);
    if constexpr (Complex<Wide>) {
      return {x.real(), x.imag()};
    } else {
      return {static_cast<double>(x), 0};
    }
  }

 private:
  using Narrow = typename Anatomy<G>::Value;
  using Wide = std::conditional_t<Integer<Narrow>, Index, Common<Narrow, double>>;

  // Integer expressions wrap at 32 bits.
  template <class T>
  static Wide widened(T x) {
    if constexpr (Integer<Narrow>) {
      return static_cast<std::int32_t>(static_cast<Index>(x));
    } else if constexpr (Float16<T> || Float8<T>) {
      return static_cast<float>(x);
    } else {
      return static_cast<Wide>(x);
    }
  }
  static Wide widened(Value x) {
    if constexpr (Complex<Wide>) {
      return {x.x, x.y};
    } else {
      return widened(x.x);
    }
  }

  template <Along Direction>
  [[nodiscard]] Index index(IndexOf<Direction> /*node*/) const {
    return Direction == Along::row ? point_->place.column : point_->place.row;
  }

  template <class N>
  [[nodiscard]] Wide of(const N& node) const {
    if constexpr (IsOperand<N>::value) {
      return widened(point_->operands[position_of<typename Anatomy<G>::Operands, N>]);
    } else if constexpr (IsMatmul<N>::value) {
      return widened(point_->sum);
    } else if constexpr (requires { node.value; }) {
      return widened(node.value);
    } else if constexpr (requires { node.arguments; }) {
      return hana::unpack(node.arguments, [&](const auto&... each) {
        return widened(this->apply(node.function, each...));
      });
    } else {
      return widened(index(node));
    }
  }

  template <class F, class... Nodes>
  [[nodiscard]] Wide apply(const F& /*function*/, const Nodes&... nodes) const {
    return bench::meaning<F>(of(nodes)...);
  }
  template <class F, class... Nodes>
  [[nodiscard]] auto apply(const functions::Custom<F>& custom, const Nodes&... nodes) const {
    return custom.function(for_functor(nodes)...);
  }

  template <class N>
  [[nodiscard]] Narrow for_functor(const N& node) const {
    return static_cast<Narrow>(of(node));
  }
  template <Along Direction>
  [[nodiscard]] Index for_functor(const IndexOf<Direction>& node) const {
    return index(node);
  }

  const Point* point_;
};

}  // namespace heddle::detail::bench
