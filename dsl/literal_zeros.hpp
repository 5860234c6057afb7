/// @file
/// The numbers in factors such as `(q - 8) * s`, which are data and not part of any type.
#pragma once

#include <heddle/core/status.hpp>
#include <heddle/dsl/anatomy.hpp>

#include <boost/hana/for_each.hpp>

namespace heddle::detail {

/// The literal zero of each factor of the description @p G.
template <class G>
class LiteralZeros {
  using Is = Anatomy<G>;

 public:
  /// Finds them in @p description.
  explicit LiteralZeros(const G& description) {
    hana::for_each(description.statements,
                   [this](const auto& assignment) { this->find(assignment.expression); });
  }

  /// That of factor number @p i, in the order of `most_factors`.
  float operator[](int i) const { return zeros_[i]; }

  /// Refuses two factors that only their numbers tell apart, and zeros that are out of range.
  [[nodiscard]] const Status& status() const { return status_; }

 private:
  template <class Node>
  void find(const Node& node) {
    if constexpr (IsMatmul<Node>::value) {
      constexpr bool first = std::is_same_v<Node, typename Is::FirstProduct>;
      note<typename IsMatmul<Node>::Left>(!first && Is::own_left ? 2 : 0, node.zeros[0]);
      note<typename IsMatmul<Node>::Right>(!first && Is::own_right ? 3 : 1, node.zeros[1]);
    } else if constexpr (requires { node.arguments; }) {
      hana::for_each(node.arguments, [this](const auto& argument) { this->find(argument); });
    }
  }

  // Kernels subtract a whole number in the wide type, which is exact only within these limits.
  template <class S>
  void note(int i, float zero) {
    using T = typename S::Matrix::Element;
    constexpr int low = Int4<T> ? -120 : (std::is_signed_v<T> ? -128 : 0);
    constexpr int high = Int4<T> ? 120 : low + 256;
    constexpr bool limited = requires { requires whole<typename S::Zero::Matrix> && Integer<T>; };
    if (limited && (zero < low || zero > high)) {
      status_ = detail::refuse(StatusCode::invalid_problem,
                               {"`", S::Matrix::name, "`: a whole number as its zero must be from ",
                                low, " to ", high, ": write any other as a float"});
    }
    if (std::exchange(found_[i], true) && zeros_[i] != zero) {
      status_ = detail::refuse(StatusCode::invalid_problem,
                               {"`", S::Matrix::name,
                                "`: it has two different numbers as its zero, in factors that are "
                                "otherwise the same: give one an operand of its own"});
    }
    zeros_[i] = zero;
  }

  float zeros_[backends::most_factors] = {};
  bool found_[backends::most_factors] = {};
  Status status_;
};

/// A description without scales has none.
template <class G>
  requires(!Anatomy<G>::scaled)
class LiteralZeros<G> {
 public:
  /// @cond
  explicit LiteralZeros(const G& /*description*/) {}
  /// @endcond
};

}  // namespace heddle::detail
