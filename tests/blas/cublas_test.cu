// Call sites as they are written for cuBLAS, with only the function's name changed, on `host`.
// cuBLAS's header is the real one. The two functions that read its handle are defined here.

#include <heddle/blas.hpp>

#include <cublas_v2.h>
#include <gmock/gmock.h>

#include "harness.hpp"

// NOLINTBEGIN(readability-identifier-naming): cuBLAS's names.
struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
};

cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  *stream = handle->stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
  *mode = handle->mode;
  return CUBLAS_STATUS_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)

// The user's own functions, which argument-dependent lookup would find through `__half` and
// `cudaStream_t`. No call of Heddle's may reach them.
void stream(cudaStream_t) = delete;
void pointer_array(const __half* const*) = delete;
void read_scalar(const __half*) = delete;
void plain_pointer(const __half*) = delete;

namespace front_door_test {
namespace {

namespace hd = heddle;
using hd::blas::fixed;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr auto op_n = fixed<CUBLAS_OP_N>;

/// [1 3; 2 4] x [5 7; 6 8] is [23 31; 34 46], to which beta = 10 adds 10 to 40.
template <class In, class Out = In, class Scalar = Out>
struct Small {
  const In a[4] = {In(1), In(2), In(3), In(4)};
  In b[4] = {In(5), In(6), In(7), In(8)};
  Out c[4] = {Out(1), Out(2), Out(3), Out(4)};
  Scalar alpha = Scalar(1);
  const Scalar beta = Scalar(10);

  [[nodiscard]] std::vector<float> result() const { return {c[0], c[1], c[2], c[3]}; }
};
const auto right = ElementsAre(33, 54, 61, 86);
const auto untouched = ElementsAre(1, 2, 3, 4);

class CublasSite : public testing::Test {
 protected:
  cublasContext context;
  const decltype(&context | hd::host) handle = &context | hd::host;
};

TEST_F(CublasSite, HgemmTakesEveryPairOfFlags) {
  for (const cublasOperation_t transa : {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}) {
    for (const cublasOperation_t transb : {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}) {
      const Case test{.op_a = static_cast<Op>(transa), .op_b = static_cast<Op>(transb)};
      const auto alpha = rounded<__half>(test.alpha), beta = rounded<__half>(test.beta);
      expect_right<__half, __half, __half>(test, 0x1p-10, [&](auto& a, auto& b, auto& c) {
        return hd::blas::gemm(handle, transa, transb, test.m, test.n, test.k, &alpha, a.data(),
                              a.ld, b.data(), b.ld, &beta, c.data(), c.ld);
      });
    }
  }
}

TEST_F(CublasSite, CgemmAndZgemmTakeCublasComplexNumbers) {
  const auto check = [&]<class T>(T alpha) {
    const T a{1, 2}, b{3, 4}, beta{0, 1};
    T c{5, 6};
    EXPECT_EQ(hd::blas::gemm(handle, fixed<CUBLAS_OP_C>, op_n, 1, 1, 1, &alpha, &a, 1, &b, 1, &beta,
                             &c, 1),
              CUBLAS_STATUS_SUCCESS);
    EXPECT_EQ(Exact(c.x, c.y), Exact(2, -1) * Exact(1, -2) * Exact(3, 4) + Exact(-6, 5));
  };
  check(make_cuComplex(2, -1));
  check(make_cuDoubleComplex(2, -1));
}

TEST_F(CublasSite, EachMatrixHasItsOwnType) {
  Small<__nv_bfloat16, float> x;
  hd::blas::gemm(handle, op_n, op_n, 2, 2, 2, &x.alpha, x.a, 2, x.b, 2, &x.beta, x.c, 2);
  EXPECT_THAT(x.result(), right);
}

TEST_F(CublasSite, GemmExTakesItsTypesFromThePointers) {
  const std::int8_t a[] = {100, -100}, b[] = {100, 3};
  std::int32_t c = 5, alpha = 2, beta = -1;
  const cublasStatus_t status =
      hd::blas::gemm(handle, op_n, op_n, 1, 1, 2, &alpha, a, CUDA_R_8I, 1, b, CUDA_R_8I, 2, &beta,
                     &c, CUDA_R_32I, 1, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
  EXPECT_EQ(status, CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(c, 2 * 9700 - 5);
}

TEST_F(CublasSite, TheManualsCallIsRight) {
  Small<__half> x;
  const int m = 2, n = 2, k = 2, lda = 2, ldb = 2, ldc = 2;
  auto& [a, b, c, alpha, beta] = x;
  // [cublas]
  const cublasStatus_t status =  // was cublasHgemm
      hd::blas::gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &alpha, a, lda, b, ldb, &beta, c,
                     ldc);
  // [cublas]
  EXPECT_EQ(status, CUBLAS_STATUS_SUCCESS);
  EXPECT_THAT(x.result(), right);
}

TEST_F(CublasSite, GemmExTakesVoidPointersWithFixedTypes) {
  Small<__nv_bfloat16, float> x;
  const void *alpha = &x.alpha, *a = x.a, *beta = &x.beta;
  void *b = x.b, *c = x.c;
  const auto call = [&](auto compute) {
    return hd::blas::gemm(handle, op_n, op_n, 2, 2, 2, alpha, a, fixed<CUDA_R_16BF>, 2, b,
                          fixed<CUDA_R_16BF>, 2, beta, c, fixed<CUDA_R_32F>, 2, compute,
                          CUBLAS_GEMM_DEFAULT_TENSOR_OP);
  };
  EXPECT_THAT(call(CUBLAS_COMPUTE_16F).message(), HasSubstr("`computeType` is 64"));
  EXPECT_THAT(call(CUDA_R_64F).message(), HasSubstr("`computeType` is 1"));
  EXPECT_THAT(x.result(), untouched);
  EXPECT_TRUE(call(CUDA_R_32F).ok());
  EXPECT_THAT(x.result(), right);
}

TEST_F(CublasSite, SgemmExRefusesATypeThatThePointerContradicts) {
  Small<__nv_bfloat16, float> x;
  const auto call = [&](cudaDataType a, cudaDataType b, cudaDataType c) {
    return hd::blas::gemm(handle, op_n, op_n, 2, 2, 2, &x.alpha, x.a, a, 2, x.b, b, 2, &x.beta, x.c,
                          c, 2);
  };
  EXPECT_THAT(call(CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F).message(), HasSubstr("`Atype` is 2"));
  EXPECT_THAT(call(CUDA_R_16BF, CUDA_R_16F, CUDA_R_32F).message(), HasSubstr("`Btype` is 2"));
  EXPECT_THAT(call(CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16F).message(), HasSubstr("`Ctype` is 2"));
  EXPECT_THAT(x.result(), untouched);
  EXPECT_TRUE(call(CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F).ok());
  EXPECT_THAT(x.result(), right);
}

TEST_F(CublasSite, StridedBatchesTakeAnyIntegers) {
  enum { one = 1 };
  const long long stride = 2;
  Small<__half> x, y;
  hd::blas::gemm_strided_batched(handle, op_n, op_n, one, 1U, std::size_t{2}, &x.alpha, x.a, one,
                                 stride, x.b, 2L, stride, &x.beta, x.c, short{1}, 3, 2);
  EXPECT_THAT(x.result(), ElementsAre(17 + 10, 2, 3, 53 + 40));
  hd::blas::gemm_strided_batched(handle, op_n, op_n, 1, 1, 2, &y.alpha, y.a, CUDA_R_16F, 1, stride,
                                 y.b, CUDA_R_16F, 2, stride, &y.beta, y.c, CUDA_R_16F, 1, 3, 2,
                                 CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT);
  EXPECT_EQ(y.result(), x.result());
}

TEST_F(CublasSite, BatchesTakeTablesOfPointers) {
  Small<__half> x[4];
  const __half* const as[] = {x[0].a, x[1].a};
  __half* bs[] = {x[0].b, x[1].b};
  __half* const cs[] = {x[1].c, x[0].c};
  hd::blas::gemm_batched(handle, op_n, op_n, 2, 2, 2, &x->alpha, as, 2, bs, 2, &x->beta, cs, 2, 2);

  const void* untyped_as[] = {x[2].a, x[3].a};
  void* untyped_cs[] = {x[2].c, x[3].c};
  hd::blas::gemm_batched(handle, op_n, op_n, 2, 2, 2, &x->alpha, untyped_as, fixed<CUDA_R_16F>, 2,
                         bs, CUDA_R_16F, 2, &x->beta, untyped_cs, fixed<CUDA_R_16F>, 2, 2,
                         CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT);
  for (const auto& each : x) EXPECT_THAT(each.result(), right);
}

TEST_F(CublasSite, PointersMayBeRestrictedWrappedOrNull) {
  struct Buffer {
    std::unique_ptr<int> owner;  // It cannot be copied.
    __half* data;
    operator __half*() const { return data; }  // NOLINT(google-explicit-constructor)
  };
  Small<__half> x;
  const __half* __restrict__ a = x.a;
  const Buffer c{{}, x.c};
  hd::blas::gemm(handle, op_n, op_n, 2, 2, 2, &x.alpha, a, 2, x.b, 2, &x.beta, c, 2);
  EXPECT_THAT(x.result(), right);
  hd::blas::gemm(handle, op_n, op_n, 2, 2, 0, &x.alpha, nullptr, 2, nullptr, 1, &x.beta, c, 2);
  EXPECT_THAT(x.result(), ElementsAre(330, 540, 610, 860));
}

TEST_F(CublasSite, TheResultReadsAsEitherLibrarys) {
  Small<__half> x;
  const auto call = [&](auto through, cublasOperation_t transa, int lda) {
    return hd::blas::gemm(through, transa, CUBLAS_OP_N, 2, 2, 2, &x.alpha, x.a, lda, x.b, 2,
                          &x.beta, x.c, 2);
  };
  const cublasStatus_t short_lda = call(handle, CUBLAS_OP_N, 1);
  const int unknown_flag = call(placed(), CUBLAS_OP_CONJG, 2);
  const hd::Status status = call(cublasHandle_t{} | hd::host, CUBLAS_OP_N, 2);
  EXPECT_EQ(short_lda, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(unknown_flag, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_TRUE(status == CUBLAS_STATUS_NOT_INITIALIZED && CUBLAS_STATUS_SUCCESS != status);
  EXPECT_THAT(status.message(), HasSubstr("`handle`"));
  EXPECT_THAT(x.result(), untouched);
  EXPECT_FALSE(call(handle, CUBLAS_OP_N, 2) != CUBLAS_STATUS_SUCCESS);
  EXPECT_THAT(x.result(), right);
}

TEST_F(CublasSite, TheHandleGivesItsPointerModeAndStream) {
  Small<__half> x;
  x.alpha = 0;
  // Only an alpha that the call can read excuses a null factor.
  const auto call = [&] {
    return hd::blas::gemm(handle, op_n, op_n, 2, 2, 2, &x.alpha, nullptr, 2, x.b, 2, &x.beta, x.c,
                          2);
  };
  EXPECT_TRUE(call().ok());
  context.mode = CUBLAS_POINTER_MODE_DEVICE;
  EXPECT_EQ(call().code(), hd::StatusCode::null_pointer);

  auto own = placed();
  EXPECT_TRUE(hd::detail::read_handle(handle, own).ok());
  EXPECT_EQ(own.stream, cudaStreamLegacy);
  context.stream = cudaStreamPerThread;
  EXPECT_TRUE(hd::detail::read_handle(handle, own).ok());
  EXPECT_EQ(own.stream, cudaStreamPerThread);
}

/// A wrapper of the user's, which the library's functions of the same name must not displace.
template <class Handle>
int gemm(const Handle& /*handle*/, const __half* /*a*/) {
  return 7;
}

TEST(Blas, CallsInHeddlesOwnTermsKeepTheirForms) {
  Small<__half> x;
  const auto handle = placed();
  hd::Status status = hd::blas::gemm<__half, __half>(handle, Op::n, Op::n, 2, 2, 2, &x.alpha, x.a,
                                                     2, x.b, 2, &x.beta, x.c, 2);
  EXPECT_THAT(x.result(), right);
  const hd::Size two = 2;
  // NOLINTNEXTLINE(modernize-use-nullptr)
  auto scaled = gemm(handle, Op::n, Op::n, two, two, 0, &x.alpha, 0, two, NULL, 1, &x.beta, x.c, 2);
  static_assert(std::is_same_v<decltype(scaled), hd::Status>);
  EXPECT_TRUE(status.ok() && scaled.ok());
  EXPECT_THAT(x.result(), ElementsAre(330, 540, 610, 860));
  EXPECT_EQ(gemm(handle, x.b), 7);
}

}  // namespace
}  // namespace front_door_test
