#include "product.hpp"

#include "block.hpp"

#include <regex.h>

#include <bit>
#include <mutex>

namespace heddle::emulator {
namespace {

/// POSIX's expressions compile in no time, unlike `<regex>`.
bool matches(const std::string& name, std::string_view pattern) {
  regex_t expression;
  regcomp(&expression, join("^", pattern, "$").c_str(), REG_EXTENDED | REG_NOSUB);
  const bool found = regexec(&expression, name.c_str(), 0, nullptr, 0) == 0;
  regfree(&expression);
  return found;
}

/// @p c += @p a * @p b in double, so that a sum of narrower types is rounded once, when packed.
template <bool XorBits>
void accumulate(const Product& shape, const double* a, const double* b, double* c) {
  for (int row = 0; row < shape.count * shape.m; ++row) {
    const double* own_b = b + row / shape.m * shape.k * shape.n;
    for (int first = 0; first < shape.n; first += 8) {
      double sums[8];
      for (int j = 0; j < 8; ++j) sums[j] = c[row * shape.n + first + j];
      for (int at = 0; at < shape.k; ++at) {
        const double x = a[row * shape.k + at];
        const double* y = own_b + at * shape.n + first;
        for (int j = 0; j < 8; ++j) sums[j] += XorBits ? (x - y[j]) * (x - y[j]) : x * y[j];
      }
      for (int j = 0; j < 8; ++j) c[row * shape.n + first + j] = sums[j];
    }
  }
}

}  // namespace

int first_architecture(const std::string& name, std::string_view prefix,
                       std::span<const Form> forms) {
  for (const Form& form : forms) {
    if (matches(name, join(prefix, form.pattern))) return form.since;
  }
  fail("there is no instruction ", name);
}

const Product& intern(const Product& product) {
  static std::mutex mutex;
  static std::map<std::string, Product> products;
  const std::scoped_lock lock(mutex);
  return products.try_emplace(product.name, product).first->second;
}

void multiply(const Product& product, void* c, const void* a, const void* b) {
  struct Operands {
    void* c;
    const void* a;
    const void* b;
  };
  Block& block = Block::running();
  block.require(product.since, product.name.c_str());
  const Operands mine{c, a, b};
  const LaneOperands* lanes = block.meet_warp(product.name.c_str(), &mine);
  if (lanes == nullptr) return;
  const auto of = [lanes](int lane) { return *static_cast<const Operands*>((*lanes)[lane]); };

  // As large as m16n8k256 and m16n16k16 need.
  thread_local double whole_a[16 * 256];
  thread_local double whole_b[256 * 8];
  thread_local double whole_c[16 * 16];
  for (int lane = 0; lane < 32; ++lane) {
    product.a.format->unpack(of(lane).a, product.a.of(lane), whole_a);
    product.b.format->unpack(of(lane).b, product.b.of(lane), whole_b);
    product.c.format->unpack(of(lane).c, product.c.of(lane), whole_c);
  }
  (product.xor_bits ? accumulate<true> : accumulate<false>)(product, whole_a, whole_b, whole_c);
  if (product.a.format->bits == 8 && product.c.format->name == "f32") {
    const std::uint64_t kept = bits_kept_of_sums(*product.a.format);
    for (double& sum : std::span(whole_c).first(product.m * product.n)) {
      sum = std::bit_cast<double>(std::bit_cast<std::uint64_t>(sum) & kept);
    }
  }
  for (int lane = 0; lane < 32; ++lane) {
    product.c.format->pack(whole_c, product.c.of(lane), of(lane).c);
  }
}

}  // namespace heddle::emulator
