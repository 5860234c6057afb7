/// @file
/// Runs the probes on the GPU, and fetches what they find.
#pragma once

#include <heddle/benchmark/for_each.hpp>
#include <heddle/benchmark/gpu.hpp>
#include <heddle/benchmark/probes.hpp>

#include <algorithm>

namespace heddle::detail::bench {

/// How far a right sum of @p product may be from the exact one, as a fraction of the sums' size.
///
/// It allows for any order of summation, and for tensor cores, whose sums are cut and not rounded.
inline double sum_tolerance(const Signature& signature, const Product& product,
                            const Problem& problem) {
  const auto terms = static_cast<double>(product.k(problem));
  const double sum = facts_of(signature.sum).roundoff * (32 + 8 * std::sqrt(terms) + terms / 4);
  const Type a = signature.element(product.a), b = signature.element(product.b);
  const auto is_fp8 = [](Type type) { return type == Type::e4m3 || type == Type::e5m2; };
  // Against a wider factor, fp8 is widened, and is summed as that type is.
  const bool fp8 = is_narrow(a) && is_narrow(b) && (is_fp8(a) || is_fp8(b));
  const double products = signature.tf32 || fp8 ? 0x1p-8 : 0;  // fp8 is summed in short runs.
  return least(sum + products, 0.25);
}

/// Reads tensors in a GPU's memory.
class Sampler {
 public:
  /// Works on @p gpu, which must outlive it.
  explicit Sampler(Gpu& gpu) : gpu_(&gpu) {}

  /// The elements of @p tensor at the first @p count of some @p places.
  [[nodiscard]] std::vector<Value> elements(const Tensor& tensor, Places places,
                                            Index count) const {
    return collect(count, [&](Value* out) { return SampleOperand{places, tensor, out}; });
  }

  /// Whether any element of @p tensor is NaN.
  [[nodiscard]] bool holds_nan(const Tensor& tensor) const {
    const Index count = tensor.batch * tensor.rows * tensor.columns;
    return std::isnan(collect(count, [&](Value* out) { return FindNan{tensor, out}; }, 1)[0].x);
  }

  /// Point::readings of @p signature's @p operands, at the first @p count of some @p places.
  [[nodiscard]] std::vector<Readings> readings(const Signature& signature,
                                               std::span<const Tensor> operands, Places places,
                                               Index count) const {
    std::vector<Readings> all(signature.partners + 1);
    for (places.flip = 0; places.flip <= signature.partners; ++places.flip) {
      if ((places.flip & ~signature.partners) != 0) continue;
      Readings& own = all[places.flip];
      for (const Product& product : signature.products)
        own.sums.push_back(sums(signature, product, operands, places, count));
      own.operands.resize(operands.size());
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if (signature.parameters[i].element_wise)
          own.operands[i] = elements(operands[i], places, count);
      }
    }
    return all;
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

  [[nodiscard]] std::vector<Estimate> sums(const Signature& signature, const Product& product,
                                           std::span<const Tensor> operands, const Places& places,
                                           Index count) const {
    constexpr Index threads = 1 << 17, fewest_terms = 64;  // Enough to fill a GPU.
    const Index parts = most<Index>(
        least(threads / count, least<Index>(product.k(places.problem) / fewest_terms, 32)), 1);
    const std::vector<Value> partial = collect(count * parts, [&](Value* out) {
      const Factor a(product.a, operands, signature.wide(product));
      const Factor b(product.b, operands, signature.wide(product));
      return SampleProduct{places, product, a, b, parts, out};
    });
    std::vector<Estimate> sums(count);
    for (Index part = 0; part < count * parts; ++part) {
      sums[part / parts].value.x += partial[part].x;
      sums[part / parts].value.y += partial[part].y;
    }
    double squares = 0;
    for (const auto& [sum, slack] : sums) squares += sum.x * sum.x + sum.y * sum.y;
    const double typical = std::sqrt(squares / static_cast<double>(count));
    const double fraction = sum_tolerance(signature, product, places.problem);
    const double rounding = signature.stored ? facts_of(*signature.stored).roundoff : 0;
    for (auto& [sum, slack] : sums)
      slack = (fraction + rounding) * magnitude(sum) + fraction * typical;
    return sums;
  }

  Gpu* gpu_;
};

}  // namespace heddle::detail::bench
