/// @file
/// The judge of results. It shares no arithmetic with the library.
#pragma once

#include <heddle/benchmark/contender.hpp>
#include <heddle/benchmark/sampler.hpp>
#include <heddle/benchmark/total.hpp>

#include <algorithm>
#include <sstream>

namespace heddle::detail::bench {

/// What a sample of one output should be, worked out in double precision.
class Expectation {
 public:
  /// Computes it for @p output, from the inputs of @p call.
  Expectation(Gpu& gpu, const Signature& signature, const Output& output, const Problem& problem,
              const Call& call)
      : sampler_(gpu),
        parameter_(signature.parameters[output.operand]),
        tensor_(picked(call.operands, output.operand, output.picker)),
        named_(signature.outputs.size() > 1),
        samples_{problem, !parameter_.has_rows, !parameter_.has_columns, signature.groups} {
    // An index must be exact, however large it is.
    const bool lenient = output.expression && (parameter_.is_matrix() || !is_integer(tensor_.type));
    tolerance_ = least((lenient ? 0x1p-9 : 0) + 4 * facts_of(tensor_.type).roundoff, 0.25);

    const Index count = count_samples();
    const std::vector<Estimate> reduced = reduce(signature, output.reductions, call, count);
    const std::size_t each = output.reductions.size();
    samples_.step = samples_.length();  // From here on, the first element stands for each sample.
    const std::vector<Readings> readings =
        sampler_.readings(signature, call.operands, samples_, count);
    for (Index i = 0; i < count; ++i) {
      const Point point{readings, i, samples_[i], std::span(reduced).subspan(i * each, each)};
      expected_.push_back(output.expression ? output.expression(point) : point.sum(0));
      const Value value = expected_.back().value;
      expects_nan_ = expects_nan_ || std::isnan(value.x + value.y);
      // An infinity, such as a mask's, says nothing about the size of the others.
      if (std::isfinite(magnitude(value))) squares_ += std::pow(magnitude(limited(value)), 2);
    }
  }

  /// Throws unless the output is right.
  /// @return its relative Frobenius error, over the sample
  [[nodiscard]] double check() const {
    const Index count = std::ssize(expected_);
    const std::vector<Value> results = sampler_.elements(tensor_, samples_, count);
    const double typical = std::sqrt(squares_ / static_cast<double>(count));
    const double rounding = is_integer(tensor_.type) ? 0.5 : 0;
    double errors = 0;
    for (Index i = 0; i < count; ++i) {
      const Value got = limited(results[i]);
      const Value want = limited(expected_[i].value);
      const double slack = expected_[i].slack;
      if (std::isnan(want.x + want.y) || std::isinf(slack)) continue;  // As at a logarithm of -1.
      const double error = magnitude({got.x - want.x, got.y - want.y});
      const bool right = error <= rounding + slack + tolerance_ * (magnitude(want) + typical);
      if (!right) throw std::runtime_error(mismatch(samples_[i], results[i], want));
      errors += error * error;
    }
    if (!is_integer(tensor_.type) && !expects_nan_ && sampler_.holds_nan(tensor_)) {
      throw std::runtime_error(complaint() + ": some elements are NaN or were not written");
    }
    return errors == 0 ? 0 : std::sqrt(errors / squares_);
  }

 private:
  static constexpr Index elements_at_once = 1 << 18;

  // A sample of a reduction costs a whole row, column or matrix, so there are fewer.
  [[nodiscard]] Index count_samples() const {
    if (parameter_.is_matrix()) return sample_count;
    const Index results = tensor_.batch * tensor_.rows * tensor_.columns;
    const Index fewest = parameter_.has_rows || parameter_.has_columns ? 8 : 2;
    const Index count = std::clamp(elements_at_once / samples_.length(), fewest, sample_count);
    return least(count, 4 * results - 3);  // Enough to draw nearly each of a few results.
  }

  // For each of `count` samples, the result of each reduction.
  [[nodiscard]] std::vector<Estimate> reduce(const Signature& signature,
                                             std::span<const Reduction> reductions,
                                             const Call& call, Index count) const {
    std::vector<Estimate> results;
    std::vector<Total> totals;
    const Index length = samples_.length(), all = reductions.empty() ? 0 : count * length;
    for (Places places = samples_; places.first < all; places.first += elements_at_once) {
      const Index now = least(all - places.first, elements_at_once);
      const std::vector<Readings> readings =
          sampler_.readings(signature, call.operands, places, now);
      for (Index i = 0; i < now; ++i) {
        const Point point{readings, i, places[i]};
        const Span rows = places.rows(point.place.batch);
        for (std::size_t j = 0; j < reductions.size(); ++j) {
          const auto& [fold, type, term] = reductions[j];
          if (j == totals.size()) totals.emplace_back(fold, type, places.all_rows ? rows.begin : 0);
          if (rows.begin <= point.place.row && point.place.row < rows.end)
            totals[j].add(term(point));
        }
        if ((places.first + i + 1) % length != 0) continue;
        for (const Total& total : totals) results.push_back(total.result());
        totals.clear();
      }
    }
    return results;
  }

  // Past the output's range, saturating and overflowing to infinity count as the same.
  [[nodiscard]] Value limited(Value value) const {
    const TypeFacts facts = facts_of(tensor_.type);
    return {std::clamp(value.x, facts.lowest, facts.highest), value.y};
  }

  [[nodiscard]] std::string complaint() const {
    return named_ ? text({"`", parameter_.name, "`: wrong result"}) : "wrong result";
  }

  [[nodiscard]] std::string mismatch(Place place, Value got, Value want) const {
    std::ostringstream out;
    out << complaint();
    if (parameter_.is_matrix()) {
      out << " at (" << place.row << ", " << place.column << ")";
    } else if (parameter_.has_rows || parameter_.has_columns) {
      out << (parameter_.has_rows ? text({" at row ", place.row})
                                  : text({" at column ", place.column}));
    }
    if (tensor_.batch > 1) out << " of matrix " << place.batch;
    const auto print = [&](const char* before, Value value) {
      out << before << value.x;
      if (is_complex(tensor_.type)) out << std::showpos << value.y << std::noshowpos << "i";
    };
    print(": ", got);
    print(", not ", want);
    return out.str();
  }

  Sampler sampler_;
  Parameter parameter_;
  Tensor tensor_;
  bool named_;  // Whether there are other outputs, which messages must tell it from.
  Places samples_;
  double tolerance_ = 0;  // For approximate functions, and for rounding to the output.
  std::vector<Estimate> expected_;
  double squares_ = 0;
  bool expects_nan_ = false;
};

/// What all the outputs should be.
class Reference {
 public:
  /// Computes the reference from the inputs of @p call.
  Reference(Gpu& gpu, const Signature& signature, const Problem& problem, const Call& call) {
    for (const Output& output : signature.outputs)
      outputs_.emplace_back(gpu, signature, output, problem, call);
  }

  /// Throws unless every output is right.
  /// @return the largest of their errors
  [[nodiscard]] double check() const {
    double error = 0;
    for (const Expectation& output : outputs_) error = most(error, output.check());
    return error;
  }

 private:
  std::vector<Expectation> outputs_;
};

}  // namespace heddle::detail::bench
