#include "cublaslt.hpp"

#include <heddle/benchmark/gpu.hpp>

#include <cublasLt.h>

#include <algorithm>
#include <array>

#include "../catalogue.hpp"
#include "product.hpp"

namespace heddle::detail::bench {
namespace {

constexpr int heuristics = 8;

// The object that `create` makes from these arguments, which `Destroy` will release.
template <auto Destroy, class Handle, class... Parameters, class... Values>
Owner<Handle, Destroy> make(cublasStatus_t (*create)(Handle*, Parameters...), Values... values) {
  Handle created = nullptr;
  require(create(&created, values...));
  return Owner<Handle, Destroy>(created);
}

template <class Setter, class Object, class Attribute, class T>
void set(Setter setter, const Object& object, Attribute attribute, T value) {
  require(setter(object.get(), attribute, static_cast<const void*>(&value), sizeof value));
}

cublasLtHandle_t library() {
  static const auto handle = make<cublasLtDestroy>(cublasLtCreate);
  return handle.get();
}

using Layout = Owner<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

// cuBLAS sees every matrix as column-major, and so a row-major one as its transpose.
Layout layout_of(const Tensor& tensor) {
  const bool as_is = tensor.order.column_major;
  Layout layout = make<cublasLtMatrixLayoutDestroy>(
      cublasLtMatrixLayoutCreate, data_type(tensor.type), as_is ? tensor.rows : tensor.columns,
      as_is ? tensor.columns : tensor.rows, tensor.ld);
  if (tensor.batch > 1) {
    constexpr auto setter = cublasLtMatrixLayoutSetAttribute;
    set(setter, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
        static_cast<std::int32_t>(tensor.batch));
    set(setter, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, tensor.batch_stride);
  }
  return layout;
}

// A product's descriptors, made once, as a careful user of cuBLASLt would.
class Matmul {
 public:
  Matmul(const Signature& signature, const Problem& problem, const CublasltOptions& options)
      : options_(options),
        left_(signature.products[0].a.operand),
        right_(signature.products[0].b.operand),
        output_(signature.outputs[0].operand),
        alpha_(one(signature.sum)),
        operation_(make<cublasLtMatmulDescDestroy>(
            cublasLtMatmulDescCreate, compute_type(signature), data_type(signature.sum))) {
    const std::vector<Tensor> tensors = tensors_of(signature, problem);
    const bool column_major = tensors[output_].order.column_major;
    if (!column_major) std::swap(left_, right_);  // The transpose of a b is b' a'.
    const auto factor = [&](std::size_t i, cublasLtMatmulDescAttributes_t transposition) {
      describe(transposition,
               tensors[i].order.column_major == column_major ? CUBLAS_OP_N : CUBLAS_OP_T);
      return layout_of(tensors[i]);
    };
    a_ = factor(left_, CUBLASLT_MATMUL_DESC_TRANSA);
    b_ = factor(right_, CUBLASLT_MATMUL_DESC_TRANSB);
    d_ = layout_of(tensors[output_]);
    alignas(256) static constexpr char stand_in = 0;  // The heuristics read only its alignment.
    if (options.gelu_bias) {
      describe(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU_BIAS);
      describe(CUBLASLT_MATMUL_DESC_BIAS_POINTER, &stand_in);
    } else if (options.gelu_input) {
      describe(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU_AUX);
      describe(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, &stand_in);
      describe(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, tensors[*options.gelu_input].ld);
    }
  }

  [[nodiscard]] std::vector<cublasLtMatmulHeuristicResult_t> suggestions() const {
    const auto preference = make<cublasLtMatmulPreferenceDestroy>(cublasLtMatmulPreferenceCreate);
    set(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
        options_.workspace_bytes);
    std::vector<cublasLtMatmulHeuristicResult_t> found(heuristics);
    int count = 0;
    require(cublasLtMatmulAlgoGetHeuristic(library(), operation_.get(), a_.get(), b_.get(),
                                           d_.get(), d_.get(), preference.get(), heuristics,
                                           found.data(), &count));
    found.resize(count);
    return found;
  }

  void launch(const cublasLtMatmulAlgo_t& algorithm, const Call& call) const {
    static constexpr double2 zero{0, 0};
    void* const d = call.operands[output_].data;
    const void* const beta = options_.add ? alpha_ : &zero;
    void* const workspace = options_.workspace_bytes > 0 ? call.workspace : nullptr;
    if (options_.gelu_bias)
      describe(CUBLASLT_MATMUL_DESC_BIAS_POINTER, call.operands[*options_.gelu_bias].data);
    if (options_.gelu_input)
      describe(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, call.operands[*options_.gelu_input].data);
    require(cublasLtMatmul(library(), operation_.get(), alpha_, call.operands[left_].data, a_.get(),
                           call.operands[right_].data, b_.get(), beta, d, d_.get(), d, d_.get(),
                           &algorithm, workspace, options_.workspace_bytes, call.stream));
  }

 private:
  void describe(cublasLtMatmulDescAttributes_t attribute, auto value) const {
    set(cublasLtMatmulDescSetAttribute, operation_, attribute, value);
  }

  CublasltOptions options_;
  std::size_t left_, right_, output_;
  const void* alpha_;
  Owner<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation_;
  Layout a_, b_, d_;
};

// The same types as the description.
const bool same_types = catalogue().add_peer(
    "cublaslt", [](const Signature& s, const Problem& p) { return cublaslt(product_of(s), p); });

const bool no_workspace =
    catalogue().add_peer("cublaslt-no-workspace", [](const Signature& s, const Problem& p) {
      return cublaslt(product_of(s), p, {.workspace_bytes = 0});
    });

// The next three are held to the description's own expression, so they fail beside any other.
const bool adding = catalogue().add_peer("cublaslt-add", [](const Signature& s, const Problem& p) {
  return cublaslt(s, p, {.add = true});
});

// Its GELU is the tanh form. That is within 5e-4 of the true one, which the check allows for.
const bool gelu = catalogue().add_peer("cublaslt-gelu", [](const Signature& s, const Problem& p) {
  const Parameter& output = s.parameters[s.outputs[0].operand];
  const auto bias = std::ranges::find_if(s.parameters, [&](const Parameter& each) {
    return each.type == output.type && each.has_columns && !each.has_rows;
  });
  if (bias == s.parameters.end() || output.order.column_major) {
    throw std::runtime_error("it needs a row-major output, and a per_column bias of the same type");
  }
  return cublaslt(s, p, {.gelu_bias = bias - s.parameters.begin()});
});

const bool gelu_aux = catalogue().add_peer("cublaslt-gelu-aux", [](Signature s, const Problem& p) {
  const std::size_t saved = position_in(s, "saved", Type::bf16);
  if (s.outputs[0].operand == saved) std::ranges::reverse(s.outputs);
  return cublaslt(s, p, {.gelu_input = saved});
});

// True float arithmetic on the same values, widened beforehand and at no charge.
const bool sgemm = catalogue().add_peer("sgemm", [](const Signature& s, const Problem& p) {
  Signature floats = product_of(s);
  floats.sum = Type::f32;
  floats.tf32 = false;
  for (Parameter& parameter : floats.parameters) {
    parameter.holds_halves = parameter.type == Type::f16;
    parameter.type = Type::f32;
  }
  return cublaslt(floats, p);
});

}  // namespace

cudaDataType_t data_type(Type type) {
  constexpr std::array types{CUDA_R_16F, CUDA_R_16BF, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2,
                             CUDA_R_32F, CUDA_R_64F,  CUDA_C_32F,     CUDA_C_64F,
                             CUDA_R_8I,  CUDA_R_8U,   CUDA_R_32I};  // In the order of Type.
  return types.at(static_cast<std::size_t>(type));
}

cublasComputeType_t compute_type(const Signature& signature) {
  if (signature.sum == Type::f16) return CUBLAS_COMPUTE_16F;
  if (signature.sum == Type::s32) return CUBLAS_COMPUTE_32I;
  if (signature.sum == Type::f64 || signature.sum == Type::c64) return CUBLAS_COMPUTE_64F;
  return signature.tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

const void* one(Type sum) {
  static constexpr std::uint16_t f16_bits = 0x3c00;
  static constexpr std::int32_t integer = 1;
  static constexpr float2 single{1, 0};
  static constexpr double2 twice{1, 0};
  if (sum == Type::f16) return &f16_bits;
  if (sum == Type::s32) return &integer;
  if (sum == Type::f64 || sum == Type::c64) return &twice;
  return &single;
}

std::string start_cublaslt() {
  library();
  const std::size_t version = cublasLtGetVersion();
  return text({"cuBLASLt ", version / 10000, ".", version / 100 % 100, ".", version % 100});
}

Contender cublaslt(const Signature& signature, const Problem& problem,
                   const CublasltOptions& options) {
  const auto matmul = std::make_shared<const Matmul>(signature, problem, options);
  Contender contender{"cublaslt", signature, options.workspace_bytes, {}};
  for (const cublasLtMatmulHeuristicResult_t& suggestion : matmul->suggestions()) {
    contender.variants.push_back({text({"heuristic ", contender.variants.size() + 1}),
                                  [matmul, algorithm = suggestion.algo](const Call& call) {
                                    matmul->launch(algorithm, call);
                                  }});
  }
  return contender;
}

}  // namespace heddle::detail::bench
