// The catalogue of fake_bench: float products on the CPU with known times and planted faults.
#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "catalogue.hpp"
#include "fake_gpu.hpp"
#include "peers/cublaslt.hpp"

namespace heddle::detail::bench {

std::string start_cublaslt() { return "no cuBLASLt"; }

namespace {

using Launch = std::function<void(const Call&)>;

float* floats(const Call& call, int operand) {
  return static_cast<float*>(call.operands[operand].data);
}

// Row-major a times column-major b, without the last `omitted` terms of each sum.
void multiply(const Call& call, Index omitted = 0) {
  const Tensor& d = call.operands[2];
  const Index m = d.rows, n = d.columns, k = call.operands[0].columns;
  for (Index row = 0; row < d.batch * m; ++row) {
    for (Index column = 0; column < n; ++column) {
      const float* const a = floats(call, 0) + row * k;
      const float* const b = floats(call, 1) + (row / m * n + column) * k;
      float sum = 0;
      for (Index i = 0; i < k - omitted; ++i) sum += a[i] * b[i];
      floats(call, 2)[row * n + column] = sum;
    }
  }
}

Launch right(double microseconds) {
  return [=](const Call& call) {
    multiply(call);
    fake_gpu::spend(microseconds);
  };
}

Contender contender(const std::vector<Variant>& variants) {
  Signature signature{
      {{"a", Type::f32}, {"b", Type::f32, {true}}, {"d", Type::f32}}, {{{0}, {1}}}, {{2}}};
  return {"", signature, 0, variants, [](const Call&) { return "summary\ndetails"; }};
}

void add(const char* name, const Launch& launch, const char* shapes = "8", const char* peers = "") {
  catalogue().add_kernel(
      {name, shapes, peers, {}, [=](const Problem&) { return contender({{"", launch}}); }});
}

void add_peer(const char* name, const std::vector<Variant>& variants) {
  catalogue().add_peer(name, [=](const Signature&, const Problem&) { return contender(variants); });
}

void skip_last_term(const Call& call) { multiply(call, 1); }

// The output is too large for the sample to cover it.
void skip_one_element(const Call& call) {
  float& element = floats(call, 2)[54321];
  const float before = element;
  multiply(call);
  element = before;
}

void fail_when_repeated(const Call& call) {
  static int launches = 0;
  multiply(call, launches++ == 0 ? 0 : 1);
  fake_gpu::spend(100);
}

// Takes a tenth of the time if its inputs are still in the cache.
void favour_the_cache(const Call& call) {
  static Index moved = 0;
  static std::map<const void*, Index> last_used;
  const auto [entry, first] = last_used.try_emplace(call.operands[0].data, moved);
  const bool cached = !first && moved - entry->second < fake_gpu::cache_bytes;
  entry->second = moved;
  for (const Tensor& operand : call.operands) moved += operand.bytes();
  right(cached ? 10 : 100)(call);
}

// Its time tells what `a` holds: 100 us, 10 more if any is negative, 20 more if any is a fraction,
// and 40 more if any is past 1.
void inspect_the_data(const Call& call) {
  const Tensor& a = call.operands[0];
  bool negative = false, fraction = false, large = false;
  for (const float x : std::span(floats(call, 0), a.rows * a.columns)) {
    negative = negative || x < 0;
    fraction = fraction || x != std::floor(x);
    large = large || x > 1;
  }
  right(100 + 10 * negative + 20 * fraction + 40 * large)(call);
}

// d += a b, of which the first `right_launches` do add, and the others overwrite.
void add_accumulating(const char* name, int right_launches) {
  const Launch launch = [=](const Call& call) {
    static int launches = 0;
    const std::span d(floats(call, 2), call.operands[2].batch_stride);
    const std::vector<float> before(d.begin(), d.end());
    right(100)(call);
    if (launches++ >= right_launches) return;
    for (std::size_t i = 0; i < d.size(); ++i) d[i] += before[i];
  };
  Contender adding = contender({{"", launch}});
  adding.signature.parameters[2].element_wise = true;
  adding.signature.outputs[0].expression = [](const Point& at) {
    return Estimate{{at.operand(2).x + at.sum(0).value.x, 0}, at.sum(0).slack};
  };
  catalogue().add_kernel({name, "8", "", {}, [=](const Problem&) { return adding; }});
}

bool fill_the_catalogue() {
  add("bad/term", skip_last_term);
  add("bad/element", skip_one_element, "300x300x1");
  add("bad/repeat", fail_when_repeated);
  add("bad/refusal", [](const Call&) { throw std::runtime_error("`a`: refused"); });
  add("bad/fault", [](const Call&) { fake_gpu::fault(); });
  add("bad/crash", [](const Call&) { std::abort(); });
  add("hang", [](const Call&) { pause(); }, "1,2,3");
  add("good/plain", right(100), "8,10x20x30x2", "slow,fast,unbuilt");
  add("good/cache", favour_the_cache, "32");
  add("good/data", inspect_the_data, "16");
  add("by-rows:workload", [](const Call& call) { right(10.0 * call.operands[0].rows)(call); });
  add("layer", right(100), "forward");
  add_accumulating("adds/always", INT32_MAX);
  add_accumulating("adds/once", 1);
  add_accumulating("adds/never", 0);
  add_peer("slow", {{"first", right(300)}, {"second", right(200)}, {"third", right(250)}});
  add_peer("fast", {{"only", right(80)}});
  add_peer("partly-wrong", {{"wrong", skip_last_term}, {"right", right(400)}});
  add_peer("wrong", {{"only", skip_last_term}});
  return true;
}

[[maybe_unused]] const bool filled = fill_the_catalogue();

}  // namespace
}  // namespace heddle::detail::bench
