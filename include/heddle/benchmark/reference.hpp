/// @file
/// The judge of results. It shares no arithmetic with the library.
#pragma once

#include <heddle/benchmark/for_each.hpp>
#include <heddle/benchmark/gpu.hpp>
#include <heddle/benchmark/probes.hpp>

#include <algorithm>
#include <sstream>

namespace heddle::detail::bench {

/// How far a right result may be from the exact one, as a fraction of the size of the results.
///
/// It allows for any order of summation, and for tensor cores, whose sums are cut and not rounded.
inline double tolerance_of(const Signature& signature, Index k) {
  const auto roundoff = [&](std::size_t i) {
    return facts_of(signature.parameters[i].type).roundoff;
  };
  const auto terms = static_cast<double>(k);
  const double sum = facts_of(signature.sum).roundoff * (32 + 8 * std::sqrt(terms) + terms / 4);
  const bool fp8 = roundoff(signature.a.operand) > facts_of(Type::bf16).roundoff;
  const double products = signature.tf32 || fp8 ? 0x1p-8 : 0;  // fp8 is summed in short runs.
  const double functions = signature.expression ? 0x1p-9 : 0;
  return least(sum + products + functions + 4 * roundoff(signature.output), 0.25);
}

/// What a sample of the output should be, worked out in double precision.
class Reference {
 public:
  /// Computes the reference from the inputs of @p call.
  Reference(Gpu& gpu, const Signature& signature, const Problem& problem, const Call& call)
      : gpu_(&gpu),
        problem_(problem),
        output_(call.operands[signature.output]),
        tolerance_(tolerance_of(signature, problem.k)) {
    constexpr Index parts = SampleProduct::parts;
    const std::vector<Value> sums = collect(sample_count * parts, [&](Value* out) {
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

    std::vector<Value> operands(samples.size());
    for (Index i = 0; i < sample_count; ++i) {
      Value sum{0, 0};
      for (Index part = i * parts; part < (i + 1) * parts; ++part) {
        sum = {sum.x + sums[part].x, sum.y + sums[part].y};
      }
      for (std::size_t j = 0; j < samples.size(); ++j) operands[j] = samples[j][i];
      const Point point{sample_place(problem, i), sum, operands};
      expect(signature.expression ? signature.expression(point) : sum);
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
      const double error = std::hypot(got.x - want.x, got.y - want.y);
      const bool right = error <= rounding + tolerance_ * (std::hypot(want.x, want.y) + typical);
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
    require(for_each(count, make(out), gpu_->stream()), "launch the check");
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

  void expect(Value value) {
    expected_.push_back(limited(value));
    const double magnitude = std::hypot(expected_.back().x, value.y);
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
  double tolerance_;
  std::vector<Value> expected_;
  double squares_ = 0;
  bool expects_nan_ = false;
};

}  // namespace heddle::detail::bench
