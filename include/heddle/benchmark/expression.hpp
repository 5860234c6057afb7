/// @file
/// A description's expressions at one point, in double precision and with bounds on their errors.
#pragma once

#include <heddle/benchmark/meanings.hpp>

#include <array>
#include <limits>
#include <tuple>

namespace heddle::detail::bench {

/// Evaluates the nodes of the description @p G at a Point.
///
/// Each value comes with its slack. A steep function magnifies the slack of its arguments and a
/// flat one hides it, so each function is also tried at the far ends of their ranges.
template <class G>
class Evaluator {
 public:
  /// The expression @p node, for the output at @p position among the parameters.
  template <class N>
  static Output output(std::size_t position, const N& node) {
    Output result{position, formula(node)};
    list_reductions(node, result.reductions);
    return result;
  }

 private:
  using Narrow = typename Anatomy<G>::Value;
  using Wide = std::conditional_t<Integer<Narrow>, Index, Common<Narrow, double>>;

  struct Rough {
    Wide value;
    double slack = 0;
  };

  static constexpr double roundoff = bench::facts_of(type_of<Narrow>).roundoff;
  static constexpr double approximation = 0x1p-10;  // Twice the error of the tanh instruction.

  explicit Evaluator(const Point& point) : point_(point) {}

  template <class N>
  static Formula formula(const N& node) {
    return [node](const Point& point) {
      const Rough x = Evaluator(point).of(node);
      return Estimate{exactly(x.value), x.slack};
    };
  }

  // Two reductions of one type may differ in their literals. So they are known by their order from
  // left to right, which `of` keeps too.
  template <class N>
  static void list_reductions(const N& node, std::vector<Reduction>& list) {
    if constexpr (requires { node.arguments; }) {
      hana::unpack(node.arguments, [&](const auto&... each) {
        if constexpr (Reducing<decltype(N::function)>) {
          list.push_back({fold_of<decltype(N::function)>, type_of<Narrow>, formula(each...)});
        } else {
          (list_reductions(each, list), ...);
        }
      });
    }
  }

  static Value exactly(Wide x) {
    if constexpr (Complex<Wide>) {
      return {x.real(), x.imag()};
    } else {
      return {static_cast<double>(x), 0};
    }
  }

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
  static Rough widened(Estimate x) { return {widened(x.value), x.slack}; }

  template <class N>
  Rough of(const N& node) {
    if constexpr (IsOperand<N>::value) {
      return {widened(point_.operand(position_of<typename Anatomy<G>::Operands, N>))};
    } else if constexpr (IsMatmul<N>::value) {
      return widened(point_.sum(position_of<typename Parts<G>::Products, N>));
    } else if constexpr (requires { node.value; }) {
      return {widened(node.value)};
    } else if constexpr (requires { node.arguments; }) {
      return hana::unpack(node.arguments,
                          [&](const auto&... each) { return this->apply(node.function, each...); });
    } else {
      const Place place = point_.place;
      return {static_cast<Wide>(std::is_same_v<N, IndexOf<Along::row>> ? place.column : place.row)};
    }
  }

  template <class F, class... Nodes>
  Rough apply(const F& function, [[maybe_unused]] const Nodes&... nodes) {
    if constexpr (Reducing<F>) {
      return widened(point_.reduced[reductions_++]);
    } else if constexpr (Comparison<F>) {
      const auto [x, y] = std::array{of(nodes)...};
      const double doubt = x.slack + y.slack;
      const bool close = doubt > 0 && bench::magnitude(exactly(x.value - y.value)) <= doubt;
      return {bench::meaning(function, x.value, y.value), close ? 1.0 : 0.0};
    } else {
      return through([&](auto... x) { return bench::meaning(function, x...); },
                     Approximate<F> ? approximation : 0, std::array{of(nodes)...});
    }
  }
  template <int Distance, class N>
  Rough apply(const functions::Partner<Distance>& /*function*/, const N& node) {
    return Evaluator(point_.partner(Distance)).of(node);
  }
  template <class F, class... Nodes>
  Rough apply(const functions::Custom<F>& custom, const Nodes&... nodes) {
    return through([&](auto... x) { return custom.function(for_functor<Nodes>(x)...); },
                   approximation, std::array<Rough, sizeof...(Nodes)>{of(nodes)...});
  }

  template <class N>
  static auto for_functor(Wide x) {
    if constexpr (OneOf<N, IndexOf<Along::row>, IndexOf<Along::column>>) {
      return static_cast<Index>(bench::real_of(x));
    } else {
      return static_cast<Narrow>(x);
    }
  }

  // The result of a function that may itself be off by the fraction `error`.
  template <class Function, std::size_t Count>
  static Rough through(Function function, double error, const std::array<Rough, Count>& arguments) {
    std::array<Wide, Count> xs{};
    std::ranges::transform(arguments, xs.begin(), &Rough::value);
    Rough result{widened(std::apply(function, xs))};
    if constexpr (!Integer<Narrow>) {
      unsigned rough = 0;  // A bit for each argument that has slack.
      for (std::size_t i = 0; i != Count; ++i) rough |= arguments[i].slack > 0 ? 1U << i : 0;
      for (unsigned raised = rough; rough != 0; raised = (raised - 1) & rough) {
        for (std::size_t i = 0; i != Count; ++i)
          xs[i] = arguments[i].value + ((raised >> i & 1) != 0 ? 1 : -1) * arguments[i].slack;
        result.slack =
            most(result.slack, distance(widened(std::apply(function, xs)), result.value));
        if (raised == 0) break;
      }
      // Exact arithmetic, as on indices, stays exact, and so do the comparisons that follow it.
      if (result.slack > 0 || widened(static_cast<Narrow>(result.value)) != result.value)
        error += 2 * roundoff;
      const double size = bench::magnitude(exactly(result.value));
      if (std::isfinite(size)) result.slack += error * size;
    }
    return result;
  }

  static double distance(Wide x, Wide y) {
    const double apart = x == y ? 0 : bench::magnitude(exactly(x - y));
    return std::isnan(apart) ? std::numeric_limits<double>::infinity() : apart;
  }

  Point point_;
  std::size_t reductions_ = 0;  // How many have been met.
};

}  // namespace heddle::detail::bench
