/// @file
/// The reductions in double precision, with bounds on their errors.
#pragma once

#include <heddle/benchmark/signature.hpp>

#include <limits>

namespace heddle::detail::bench {

/// One reduction of one row, column or matrix, which is given its terms in order.
class Total {
 public:
  /// The total of no terms, for a @p fold that works in @p type. The terms will be numbered from
  /// @p first on.
  Total(Fold fold, Type type, Index first = 0)
      : fold_(fold),
        type_(type),
        first_(first),
        roundoff_(facts_of(type).roundoff),
        sign_(fold == Fold::min || fold == Fold::argmin ? -1 : 1) {}

  /// Takes in the next @p term.
  void add(const Estimate& term) {
    if (fold_ == Fold::sum) return add_to_sum(term);
    const double x = sign_ * term.value.x;
    if (fold_ == Fold::logsumexp && x != -infinity) {
      powers_ = x > best_ ? powers_ * std::exp(best_ - x) + 1 : powers_ + std::exp(x - best_);
      widest_ = most(widest_, term.slack);
    }
    if (!std::isnan(best_) && (x > best_ || std::isnan(x))) {
      best_ = x;
      index_ = count_;
    }
    floor_ = std::fmax(floor_, x - term.slack);
    ceiling_ = std::fmax(ceiling_, x + term.slack);
    if (locates()) highs_.push_back(x + term.slack);
    ++count_;
  }

  /// The result for the terms so far.
  [[nodiscard]] Estimate result() const {
    if (fold_ == Fold::sum) {
      // Errors that follow the terms' signs add up. The others mostly cancel.
      const double inherited = std::fmin(slacks_, std::fabs(bias_) + 4 * std::sqrt(variance_));
      return {sum_, inherited + 4 * roundoff_ * std::sqrt(partial_squares_)};
    }
    if (fold_ == Fold::logsumexp) {
      if (!std::isfinite(best_)) return {{best_, 0}, widest_};
      const double rounding = roundoff_ * (64 + 4 * std::sqrt(static_cast<double>(count_)));
      return {{best_ + std::log(powers_), 0}, widest_ + rounding};
    }
    if (count_ == 0 && locates()) return {{-1, 0}};
    if (count_ == 0 && is_integer(type_))
      return {{sign_ > 0 ? facts_of(type_).lowest : facts_of(type_).highest, 0}};
    if (!locates()) return {{sign_ * best_, 0}, std::fmax(ceiling_ - best_, 0)};
    // Any term that may come out above all the others may be chosen.
    Index farthest = 0;
    for (Index i = 0; i < count_; ++i) {
      if (highs_[i] > floor_) farthest = most(farthest, most(i - index_, index_ - i));
    }
    return {{static_cast<double>(first_ + index_), 0}, static_cast<double>(farthest)};
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool locates() const { return fold_ == Fold::argmax || fold_ == Fold::argmin; }

  void add_to_sum(const Estimate& term) {
    sum_ = {sum_.x + term.value.x, sum_.y + term.value.y};
    slacks_ += term.slack;
    bias_ += std::copysign(term.slack, term.value.x);
    variance_ += term.slack * term.slack;
    if (std::isfinite(sum_.x + sum_.y)) partial_squares_ += sum_.x * sum_.x + sum_.y * sum_.y;
  }

  Fold fold_;
  Type type_;
  Index first_;
  double roundoff_;
  double sign_;  // A minimum is the maximum of the negatives.

  // For a sum.
  Value sum_{0, 0};
  double slacks_ = 0, bias_ = 0, variance_ = 0;  // Of the terms' slack.
  double partial_squares_ = 0;                   // Each partial sum is rounded.

  // For the others.
  Index count_ = 0, index_ = 0;
  double best_ = -infinity;
  double floor_ = -infinity, ceiling_ = -infinity;  // The range of a right maximum.
  double powers_ = 0, widest_ = 0;                  // The sum of exp(x - best), and the most slack.
  std::vector<double> highs_;                       // The most that each term may be.
};

}  // namespace heddle::detail::bench
