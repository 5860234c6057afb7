// The forms in which operands bind, and what `run` returns.
#include <heddle/heddle.hpp>

#include <gmock/gmock.h>
#include <cuda/std/mdspan>

#include <array>

namespace {

using namespace heddle;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr auto a = matrix<"a", float, row_major>;
constexpr auto b = matrix<"b", float, col_major>;
constexpr auto d = matrix<"d", float, row_major>;
constexpr auto bias = per_row<"bias", float>;
constexpr auto alpha = scalar<"alpha", float>;
constexpr auto plain = gemm(d = matmul(a, b)) | host;
constexpr auto fused = gemm(d = alpha * matmul(a, b) + bias) | host;

/// A 2 x 3 matrix times a 3 x 2 one. Each array holds a batch of two.
class Binding : public testing::Test {
 protected:
  static constexpr Problem one{2, 2, 3}, two{2, 2, 3, 2};
  static constexpr float x[] = {1, 2, 3, 4, 5, 6, 0, 0, 1, 0, 0, 2};
  static constexpr float w[] = {1, 1, 1, 0, 1, 0, 0, 0, 5, 0, 0, 7};
  static constexpr float shift[] = {100, 200, 300, 400};
  std::array<float, 8> y_{};

  /// The output of a call that must have succeeded, which is then cleared.
  std::array<float, 8> after(const Status& status) {
    EXPECT_EQ(status.message(), "ok");
    return std::exchange(y_, {});
  }
};

const auto first_product = ElementsAre(6, 2, 15, 5, 0, 0, 0, 0);
const auto both_products = ElementsAre(6, 2, 15, 5, 5, 7, 10, 14);

TEST_F(Binding, StridesDefaultToPacked) {
  EXPECT_THAT(after(run(plain, two, a(x), b(w), d(y_.data()))), both_products);
  EXPECT_THAT(after(run(plain, two, d(y_.data(), 2U, 4L), b(w, std::size_t{3}), a(x, two.k, 6))),
              both_products);
  EXPECT_THAT(after(run(plain, two, a(x), b(w, 3, 0), d(y_.data(), 4, 2))),
              ElementsAre(6, 2, 1, 0, 15, 5, 2, 0));
}

TEST_F(Binding, ArraysOfPointers) {
  const float* const inputs[] = {w, w + 6};
  float* outputs[] = {y_.data(), y_.data() + 4};
  EXPECT_THAT(after(run(plain, two, a(x), b(pointer_array(inputs), 3), d(pointer_array(outputs)))),
              both_products);
}

TEST_F(Binding, VectorsAreSharedUnlessTheyHaveAStride) {
  EXPECT_THAT(after(run(fused, two, a(x), b(w), d(y_.data()), bias(shift), alpha(1))),
              ElementsAre(106, 102, 215, 205, 105, 107, 210, 214));
  EXPECT_THAT(
      after(run(fused, two, a(x), b(w), d(y_.data()), bias(shift, batch_stride(2)), alpha(1))),
      ElementsAre(106, 102, 215, 205, 305, 307, 410, 414));
}

TEST_F(Binding, AScalarTakesAnyNumberOrAPointer) {
  const float two_in_memory = 2;
  for (const auto& bound :
       {alpha(2), alpha(2.0), alpha(2UL), alpha(__float2half(2)), alpha(&two_in_memory)}) {
    EXPECT_EQ(after(run(fused, one, a(x), b(w), d(y_.data()), bias(shift), bound))[0], 112);
  }
  // A literal 0 is a value, not a null pointer.
  EXPECT_EQ(after(run(fused, one, a(nullptr), b(nullptr), d(y_.data()), bias(shift), alpha(0)))[0],
            100);
}

TEST_F(Binding, OptionsDoNothingOnTheHost) {
  EXPECT_THAT(after(run(plain, one, max_sms(1), a(x), stream(cudaStreamPerThread), b(w),
                        workspace(nullptr, 0), d(y_.data()))),
              first_product);
}

TEST_F(Binding, OneOperandMayBeBothFactorsIfItIsSquare) {
  constexpr auto square = gemm(d = matmul(a, a) + a) | host;
  EXPECT_THAT(after(run(square, {2, 2, 2}, a(x), d(y_.data()))),
              ElementsAre(8, 12, 18, 26, 0, 0, 0, 0));
  EXPECT_EQ(run(square, one, a(x), d(y_.data())).code(), StatusCode::invalid_problem);
}

TEST_F(Binding, SizesComeFromAnyIntegerType) {
  const Problem mixed{.m = std::size_t{2}, .n = short{2}, .k = 3U};
  EXPECT_THAT(after(run(plain, mixed, a(x), b(w), d(y_.data()))), first_product);
  EXPECT_EQ(run(plain, {SIZE_MAX, 2, 3}, a(x), b(w), d(y_.data())).code(),
            StatusCode::invalid_problem);
}

TEST_F(Binding, AStatusTellsWhy) {
  Status status;
  EXPECT_TRUE(status.ok());
  status = run(plain, one, a(x, 2), b(w), d(y_.data()));
  EXPECT_FALSE(status.ok());
  EXPECT_EQ(status.code(), StatusCode::invalid_stride);
  EXPECT_EQ(status.cuda_error(), cudaSuccess);
  EXPECT_THAT(status.message(), AllOf(HasSubstr("`a`"), HasSubstr("2"), HasSubstr("3")));
}

TEST_F(Binding, PackedLinesStartOnAByte) {
  constexpr auto p = matrix<"p", u4, row_major>;
  constexpr auto q = matrix<"q", u4, col_major>;
  const std::byte bytes[4] = {};
  const Status status =
      run(gemm(d = matmul(p, q)) | host, one, p(bytes, 3), q(bytes), d(y_.data()));
  EXPECT_EQ(status.code(), StatusCode::invalid_stride);
  EXPECT_THAT(status.message(), AllOf(HasSubstr("`p`"), HasSubstr("byte")));
}

using Mdspan = Binding;

template <class Layout = cuda::std::layout_right, class T>
auto span(T* data, auto... sizes) {
  return cuda::std::mdspan<T, cuda::std::dextents<int, sizeof...(sizes)>, Layout>(data, sizes...);
}

template <class T, std::size_t Rank>
auto strided(T* data, cuda::std::array<int, Rank> sizes, cuda::std::array<int, Rank> strides) {
  using Extents = cuda::std::dextents<int, Rank>;
  return cuda::std::mdspan<T, Extents, cuda::std::layout_stride>(data, {Extents(sizes), strides});
}

TEST_F(Mdspan, BindsMatricesAndVectors) {
  const cuda::std::mdspan<const float, cuda::std::extents<std::size_t, 2, 3>> fixed(x);
  EXPECT_THAT(after(run(fused, one, a(fixed), b(span<cuda::std::layout_left>(w, 3, 2)),
                        d(span(y_.data(), 2, 2)), bias(span(shift, 2)), alpha(1))),
              ElementsAre(106, 102, 215, 205, 0, 0, 0, 0));
}

TEST_F(Mdspan, BringsItsStridesAndItsBatch) {
  EXPECT_THAT(after(run(fused, two, a(span(x, 2, 2, 3)),
                        b(strided<const float, 3>(w, {2, 3, 2}, {6, 1, 3})),
                        d(strided<float, 3>(y_.data(), {2, 2, 2}, {2, 4, 1})),
                        bias(span(shift, 2, 2)), alpha(1))),
              ElementsAre(106, 102, 305, 307, 215, 205, 410, 414));
}

TEST_F(Mdspan, WithoutABatchIsSharedAsAnInputAndRefusedAsAnOutput) {
  EXPECT_THAT(after(run(plain, two, a(span(x, 2, 3)), b(w), d(y_.data()))),
              ElementsAre(6, 2, 15, 5, 15, 21, 30, 42));
  EXPECT_EQ(run(plain, two, a(x), b(w), d(span(y_.data(), 2, 2))).code(), StatusCode::overlap);
}

TEST_F(Mdspan, ExtentsAreCheckedAgainstTheProblem) {
  const auto refusal = [this](Problem problem, auto left, auto vector) {
    const Status status = run(fused, problem, a(left), b(w), d(y_.data()), bias(vector), alpha(1));
    EXPECT_THAT(y_, testing::Each(0));
    return status.message();
  };
  EXPECT_THAT(refusal(one, span(x, 3, 2), shift),
              AllOf(HasSubstr("`a`"), HasSubstr("3 x 2"), HasSubstr("2 x 3")));
  EXPECT_THAT(refusal(one, span(x, 2, 2, 3), shift),
              AllOf(HasSubstr("`a`"), HasSubstr("batch of 2")));
  EXPECT_THAT(refusal(one, x, span(shift, 3)), AllOf(HasSubstr("`bias`"), HasSubstr("3 x 1")));
  EXPECT_THAT(refusal(one, span<cuda::std::layout_left>(x, 2, 3), shift),
              AllOf(HasSubstr("`a`"), HasSubstr("stride")));
}

TEST_F(Mdspan, OneRowOrColumnHasEitherLayout) {
  EXPECT_THAT(after(run(plain, {1, 1, 3}, a(span<cuda::std::layout_left>(x, 1, 3)),
                        b(span(w, 3, 1)), d(y_.data()))),
              ElementsAre(6, 0, 0, 0, 0, 0, 0, 0));
}

}  // namespace
