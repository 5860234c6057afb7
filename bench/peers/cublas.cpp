// cuBLAS's own routines as peers, where they are what a user would call: gemv, and batches of
// pointers.
#include <heddle/benchmark/gpu.hpp>

#include <cublas_v2.h>

#include "../catalogue.hpp"
#include "cublaslt.hpp"
#include "product.hpp"

namespace heddle::detail::bench {
namespace {

constexpr std::size_t workspace_bytes = std::size_t{32} << 20;  // As NVIDIA suggests.

cublasHandle_t handle_for(const Call& call) {
  static const auto handle = [] {
    cublasHandle_t created = nullptr;
    require(cublasCreate(&created));
    return Owner<cublasHandle_t, cublasDestroy>(created);
  }();
  require(cublasSetStream(handle.get(), call.stream));
  require(cublasSetWorkspace(handle.get(), call.workspace, workspace_bytes));
  return handle.get();
}

int narrow(Index size) { return static_cast<int>(size); }

// The operands are packed, so a vector's elements follow each other in either layout.
void gemv(const Call& call) {
  const Tensor& y = call.operands[2];
  const bool left = y.columns == 1;  // Whether the matrix is the left factor.
  const Tensor &a = call.operands[left ? 0 : 1], &x = call.operands[left ? 1 : 0];
  const bool as_is = a.order.column_major;
  const cublasOperation_t operation = as_is == left ? CUBLAS_OP_N : CUBLAS_OP_T;
  const int rows = narrow(as_is ? a.rows : a.columns), columns = narrow(as_is ? a.columns : a.rows);
  const auto run = [&]<class T>(auto routine, T one) {
    const T zero = 0;
    require(routine(handle_for(call), operation, rows, columns, &one, static_cast<T*>(a.data),
                    narrow(a.ld), static_cast<T*>(x.data), 1, &zero, static_cast<T*>(y.data), 1));
  };
  if (a.type == Type::f32) return run(cublasSgemv, 1.0F);
  if (a.type == Type::f64) return run(cublasDgemv, 1.0);
  // Its only gemv for bf16 is a batched one.
  using T = __nv_bfloat16;
  const float one = 1, zero = 0;
  require(cublasTSTgemvStridedBatched(
      handle_for(call), operation, rows, columns, &one, static_cast<T*>(a.data), narrow(a.ld), 0,
      static_cast<T*>(x.data), 1, 0, &zero, static_cast<T*>(y.data), 1, 0, 1));
}

const bool with_gemv =
    catalogue().add_peer("cublaslt-or-gemv", [](const Signature& s, const Problem& p) {
      Contender contender = cublaslt(product_of(s), p);
      const Type type = contender.signature.parameters[2].type;
      if (least(p.m, p.n) == 1 && p.batch == 1 &&
          (type == Type::bf16 || type == Type::f32 || type == Type::f64))
        contender.variants.push_back({"gemv", gemv});
      return contender;
    });

void batched(const Signature& signature, const Call& call) {
  static constexpr double2 zero{0, 0};
  const Tensor& d = call.operands[2];
  const bool as_is = d.order.column_major;  // The transpose of a b is b' a'.
  const Tensor &a = call.operands[as_is ? 0 : 1], &b = call.operands[as_is ? 1 : 0];
  const auto operation = [&](const Tensor& factor) {
    return factor.order.column_major == as_is ? CUBLAS_OP_N : CUBLAS_OP_T;
  };
  require(cublasGemmBatchedEx(
      handle_for(call), operation(a), operation(b), narrow(as_is ? d.rows : d.columns),
      narrow(as_is ? d.columns : d.rows), narrow(call.operands[0].columns), one(signature.sum),
      a.table, data_type(a.type), narrow(a.ld), b.table, data_type(b.type), narrow(b.ld), &zero,
      d.table, data_type(d.type), narrow(d.ld), narrow(d.batch), compute_type(signature),
      CUBLAS_GEMM_DEFAULT));
}

const bool by_pointers =
    catalogue().add_peer("cublas-batched", [](const Signature& s, const Problem& /*problem*/) {
      Signature product = product_of(s);
      for (Parameter& parameter : product.parameters) parameter.by_table = true;
      const Variant only{"", [product](const Call& call) { batched(product, call); }};
      return Contender{"cublas-batched", product, workspace_bytes, {only}};
    });

}  // namespace
}  // namespace heddle::detail::bench
