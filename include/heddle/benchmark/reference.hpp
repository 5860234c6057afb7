/// @file
/// The judge of results. It shares no arithmetic with the library.
#pragma once

#include <heddle/benchmark/for_each.hpp>
#include <heddle/benchmark/gpu.hpp>
#include <heddle/benchmark/probes.hpp>

#include <algorithm>
#include <sstream>

namespace heddle::detail::bench {

/// How far a right sum of @p k terms may be from the exact one, as a fraction of the sums' size.
///
/// It allows for any order of summation, and for tensor cores, whose sums are cut and not rounded.
inline double sum_tolerance(const Signature& signature, Index k) {
  const auto terms = static_cast<double>(k);
  const double sum = facts_of(signature.sum).roundoff * (32 + 8 * std::sqrt(terms) + terms / 4);
  const Type factor = signature.parameters[signature.a.operand].type;
  const bool fp8 = factor == Type::e4m3 || factor == Type::e5m2;
  const double products = signature.tf32 || fp8 ? 0x1p-8 : 0;  // fp8 is summed in short runs.
  return least(sum + products, 0.25);
}

/// What a sample of the output should be, worked out in double precision.
class Reference {
 public:
  /// Computes the reference from the inputs of @p call.
  Reference(Gpu& gpu, const Signature& signature, const Problem& problem, const Call& call)
      : gpu_(&gpu),
        problem_(problem),
        output_(call.operands[signature.output]),
        tolerance_(least((signature.expression ? 0x1p-9 : 0) + 4 * facts_of(output_.type).roundoff,
                         0.25)) {
    constexpr Index parts = SampleProduct::parts;
    const std::vector<Value> partial = collect(sample_count * parts, [&](Value* out) {
      return SampleProduct{problem,
                           call.operands[signature.a.operand],
                           call.operands[signature.b.operand],
                           signature.a.conjugate,
                           signature.b.conjugate,
                           signature.exclusive_or,
                           out};
    });
    std::vector<std::vector<Value>> samples;
    for (const Tensor& operand : call.operands) samples.push_back(sample(operand));

    std::vector<Value> sums(sample_count);
    for (Index part = 0; part < sample_count * parts; ++part) {
      sums[part / parts].x += partial[part].x;
      sums[part / parts].y += partial[part].y;
    }
    double squares = 0;
    for (const Value& sum : sums) squares += sum.x * sum.x + sum.y * sum.y;
    const double typical = std::sqrt(squares / sample_count);
    const double fraction = sum_tolerance(signature, problem.k);

    std::vector<Value> operands(samples.size());
    for (Index i = 0; i < sample_count; ++i) {
      for (std::size_t j = 0; j < samples.size(); ++j) operands[j] = samples[j][i];
      const auto moved_by = [&](double error) {
        const Point point{sample_place(problem, i), {sums[i].x + error, sums[i].y}, operands};
        return limited(signature.expression ? signature.expression(point) : point.sum);
      };
      // A steep expression magnifies the sum's error, and a flat one hides it.
      const double error = fraction * (std::hypot(sums[i].x, sums[i].y) + typical);
      const Value exact = moved_by(0);
      expect(exact, std::fmax(distance(moved_by(error), exact), distance(moved_by(-error), exact)));
    }
  }

  /// Throws unless the output is right.
  /// @return its relative Frobenius error, over the sample
  [[nodiscard]] double check() const {
    const std::vector<Value> results = sample(output_);
    const double typical = std::sqrt(squares_ / sample_count);
    const double rounding = is_integer(output_.type) ? 0.5 : 0;
    double errors = 0;
    for (Index i = 0; i < sample_count; ++i) {
      const Value got = limited(results[i]);
      const Value want = expected_[i];
      if (std::isnan(want.x + want.y)) continue;  // The user's own function may make one.
      const double error = distance(got, want);
      const bool right =
          error <= rounding + slack_[i] + tolerance_ * (std::hypot(want.x, want.y) + typical);
      if (!right) throw std::runtime_error(mismatch(i, results[i], want));
      errors += error * error;
    }
    if (!is_integer(output_.type) && !expects_nan_ && holds_nan()) {
      throw std::runtime_error("wrong result: some elements are NaN or were not written");
    }
    return errors == 0 ? 0 : std::sqrt(errors / squares_);
  }

 private:
  // Runs the probe that `make` returns on `count` indices, and fetches the `results` it writes.
  template <class Make>
  [[nodiscard]] std::vector<Value> collect(Index count, Make make, Index results = 0) const {
    std::vector<Value> values(results == 0 ? count : results);
    const std::size_t bytes = values.size() * sizeof(Value);
    auto* const out = static_cast<Value*>(gpu_->memory("samples", static_cast<Index>(bytes)));
    require(cudaMemsetAsync(out, 0, bytes, gpu_->stream()), "clear the samples");
    bench::require(bench::for_each(count, make(out), gpu_->stream()), "launch the check");
    require(cudaMemcpyAsync(values.data(), out, bytes, cudaMemcpyDeviceToHost, gpu_->stream()),
            "fetch the samples");
    gpu_->wait();
    return values;
  }

  [[nodiscard]] std::vector<Value> sample(const Tensor& operand) const {
    return collect(sample_count, [&](Value* out) { return SampleOperand{problem_, operand, out}; });
  }

  [[nodiscard]] bool holds_nan() const {
    const Index elements = output_.batch * output_.rows * output_.columns;
    return std::isnan(collect(elements, [&](Value* out) { return FindNan{output_, out}; }, 1)[0].x);
  }

  // Past the output's range, saturating and overflowing to infinity count as the same.
  [[nodiscard]] Value limited(Value value) const {
    const TypeFacts facts = facts_of(output_.type);
    return {std::clamp(value.x, facts.lowest, facts.highest), value.y};
  }

  static double distance(Value a, Value b) { return std::hypot(a.x - b.x, a.y - b.y); }

  void expect(Value value, double slack) {
    expected_.push_back(value);
    slack_.push_back(std::fmax(slack, 0));
    const double magnitude = std::hypot(value.x, value.y);
    expects_nan_ = expects_nan_ || std::isnan(magnitude);
    if (!std::isnan(magnitude)) squares_ += magnitude * magnitude;
  }

  [[nodiscard]] std::string mismatch(Index i, Value got, Value want) const {
    const Place place = sample_place(problem_, i);
    std::ostringstream out;
    out << "wrong result at (" << place.row << ", " << place.column << ")";
    if (problem_.batch > 1) out << " of matrix " << place.batch;
    const auto print = [&](const char* before, Value value) {
      out << before << value.x;
      if (is_complex(output_.type)) out << std::showpos << value.y << std::noshowpos << "i";
    };
    print(": ", got);
    print(", not ", want);
    return out.str();
  }

  Gpu* gpu_;
  Problem problem_;
  Tensor output_;
  double tolerance_;  // For approximate functions, and for rounding to the output.
  std::vector<Value> expected_;
  std::vector<double> slack_;  // What the sum's error may do to each.
  double squares_ = 0;
  bool expects_nan_ = false;
};

}  // namespace heddle::detail::bench
