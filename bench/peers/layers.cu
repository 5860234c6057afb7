// The best that can be done without fusion for the descriptions of layers.hpp: a bare product, by
// cuBLASLt or by Heddle, and then one kernel.
#include <heddle/benchmark/gpu.hpp>

#include "../catalogue.hpp"
#include "product.hpp"
#include "second_kernels.cuh"

namespace heddle::detail::bench {
namespace {

using second::chunk;
using second::threads;

// Enqueues a kernel. From Hopper on it sets itself up while the product runs, as Heddle's do.
template <class... Parameters>
void follow(const Call& call, Index blocks, void (*kernel)(Parameters...), auto... arguments) {
  cudaFuncAttributes image{};
  require(cudaFuncGetAttributes(&image, kernel), "find the second kernel");
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(blocks)),
                                  .blockDim = dim3(threads),
                                  .dynamicSmemBytes = 0,
                                  .stream = call.stream,
                                  .attrs = &early,
                                  .numAttrs = image.ptxVersion >= 90 ? 1U : 0U};
  require(cudaLaunchKernelEx(&config, kernel, static_cast<Parameters>(arguments)...),
          "launch the second kernel");
}

// Enqueues x w into d, for the `x` of a call.
using Multiply = std::function<void(const Call&, void* w, void* d)>;
// Enqueues a whole layer. `between` is room for the products.
using Steps = std::function<void(const Call&, const Multiply&, char* between)>;

// A contender that is put together from the variants of a bare product.
class TwoKernels {
 public:
  // `source` is the peer or kernel that multiplies, and `type` that of its factors and its result.
  TwoKernels(std::string source, const Signature& signature, const Problem& problem, Type type)
      : source_(std::move(source)), contender_{"", signature, 0, {}} {
    if (problem.n % chunk != 0 || problem.batch != 1 || problem.m * problem.n > Index{1} << 33) {
      throw std::runtime_error("it needs a batch of 1, n a multiple of 8, and m n up to 2^33");
    }
    if (!catalogue().peers.contains(source_))
      throw std::runtime_error(source_ + " is not in this build");
    x_ = position_in(signature, "x", type);
    bare_ = {{{"x", type}, {"w", type, {true}}, {"d", type}}, {{{0}, {1}}}, {{2}}};
    contender_.signature.stored = type;
  }

  // Adds a variant for each way to multiply on `problem`, with room for so many of its results.
  TwoKernels& add(const char* remark, const Problem& problem, int results, const Steps& steps) {
    const Contender product = catalogue().peers.at(source_)(bare_, problem);
    const std::vector<Tensor> tensors = tensors_of(product.signature, problem);
    const std::size_t x = x_, a = product.signature.products[0].a.operand,
                      b = product.signature.products[0].b.operand,
                      d = product.signature.outputs[0].operand;
    const std::size_t own_bytes = round_up(product.workspace_bytes, 512);
    contender_.workspace_bytes =
        most(contender_.workspace_bytes, own_bytes + results * tensors[d].bytes());
    for (const Variant& variant : product.variants) {
      const Multiply multiply = [=](const Call& call, void* weights, void* result) {
        std::vector<Tensor> bound = tensors;
        bound[a].data = call.operands[x].data;
        bound[b].data = weights;
        bound[d].data = result;
        variant.launch({bound, call.workspace, call.stream});
      };
      const char* const comma = variant.name.empty() || *remark == 0 ? "" : ", ";
      contender_.variants.push_back({variant.name + comma + remark, [=](const Call& call) {
                                       steps(call, multiply,
                                             static_cast<char*>(call.workspace) + own_bytes);
                                     }});
    }
    return *this;
  }

  [[nodiscard]] const Contender& contender() const { return contender_; }

 private:
  std::string source_;
  Contender contender_;
  Signature bare_;
  std::size_t x_ = 0;
};

// Its weights lie side by side, as one matrix of 2n columns. So it may make one product or two.
Contender swiglu(const std::string& source, Signature signature, const Problem& problem) {
  const std::size_t y = position_in(signature, "y", Type::bf16);
  const std::size_t gate = position_in(signature, "gate", Type::bf16, true);
  const std::size_t up = position_in(signature, "up", Type::bf16, true);
  const Index m = problem.m, n = problem.n, k = problem.k, chunks = m * n / chunk;
  for (Product& product : signature.products) {
    if (product.b.operand == up) product = {.a = product.a, .b = {gate}, .first_column = n};
  }
  const auto finish = [=](const Call& call, void* gates, void* ups, Index ld) {
    follow(call, ceil_div(chunks, threads), second::swiglu, call.operands[y].data, gates, ups,
           ld / chunk, n / chunk, chunks);
  };
  constexpr Index width = sizeof(__nv_bfloat16);
  const Steps one = [=](const Call& call, const Multiply& multiply, char* between) {
    multiply(call, call.operands[gate].data, between);
    finish(call, between, between + n * width, 2 * n);
  };
  const Steps two = [=](const Call& call, const Multiply& multiply, char* between) {
    char* const weights = static_cast<char*>(call.operands[gate].data);
    multiply(call, weights, between);
    multiply(call, weights + n * k * width, between + m * n * width);
    finish(call, between, between + m * n * width, n);
  };
  return TwoKernels(source, signature, problem, Type::bf16)
      .add("one product", {m, 2 * n, k}, 1, one)
      .add("two products", problem, 2, two)
      .contender();
}

Contender gelu(const std::string& source, const Signature& signature, const Problem& problem) {
  const std::size_t w = position_in(signature, "w", Type::bf16, true);
  const std::size_t saved = position_in(signature, "saved", Type::bf16);
  const std::size_t y = position_in(signature, "y", Type::bf16);
  const Steps steps = [=](const Call& call, const Multiply& multiply, char* /*between*/) {
    const Index chunks = problem.m * problem.n / chunk;
    multiply(call, call.operands[w].data, call.operands[saved].data);
    follow(call, ceil_div(chunks, threads * second::gelu_chunks), second::gelu,
           call.operands[y].data, call.operands[saved].data, chunks);
  };
  return TwoKernels(source, signature, problem, Type::bf16).add("", problem, 0, steps).contender();
}

Contender cross_entropy(const std::string& source, const Signature& signature,
                        const Problem& problem) {
  const std::size_t w = position_in(signature, "w", Type::bf16, true);
  const std::size_t target = position_in(signature, "target", Type::s32, true);
  const std::size_t loss = position_in(signature, "loss", Type::f32, true);
  const Steps steps = [=](const Call& call, const Multiply& multiply, void* logits) {
    multiply(call, call.operands[w].data, logits);
    follow(call, problem.m, second::cross_entropy, call.operands[loss].data, logits,
           call.operands[target].data, problem.n / chunk);
  };
  return TwoKernels(source, signature, problem, Type::bf16).add("", problem, 1, steps).contender();
}

Contender argmin(const std::string& source, const Signature& signature, const Problem& problem) {
  const std::size_t centres = position_in(signature, "centres", Type::f16, true);
  const std::size_t norms = position_in(signature, "norms", Type::f32);
  const std::size_t nearest = position_in(signature, "nearest", Type::s32, true);
  const Steps steps = [=](const Call& call, const Multiply& multiply, void* products) {
    multiply(call, call.operands[centres].data, products);
    follow(call, ceil_div<Index>(problem.m, second::warps * second::argmin_rows), second::argmin,
           call.operands[nearest].data, products, call.operands[norms].data, problem.n / chunk,
           problem.m);
  };
  return TwoKernels(source, signature, problem, Type::f16).add("", problem, 1, steps).contender();
}

bool enter(const char* name, auto make, const char* source) {
  return catalogue().add_peer(
      name, [=](const Signature& s, const Problem& p) { return make(source, s, p); });
}

[[maybe_unused]] const bool entered =
    enter("cublaslt+swiglu", swiglu, "cublaslt") && enter("cublaslt+gelu", gelu, "cublaslt") &&
    enter("cublaslt+cross-entropy", cross_entropy, "cublaslt") &&
    enter("cublaslt+argmin", argmin, "cublaslt") && enter("sm80+swiglu", swiglu, "sm80/bf16/rcr") &&
    enter("sm80+argmin", argmin, "sm80/f16/rcr");

}  // namespace
}  // namespace heddle::detail::bench
