// The harness on several outputs, two products, reductions, groups, indices and scales. `host`
// computes the right results, and then each test spoils them.
#include <heddle/tune.hpp>

#include <gtest/gtest.h>

#include "add.hpp"
#include "fake_gpu.hpp"
#include "peers/product.hpp"

namespace {

namespace hd = heddle;
namespace bench = hd::detail::bench;
using Row = hd::row_major;

constexpr hd::Problem problem{19, 24, 40, 2};

constexpr auto x = hd::matrix<"x", hd::bf16, Row>;
constexpr auto w = hd::matrix<"w", hd::bf16, hd::col_major>;
constexpr auto y = hd::matrix<"y", float, Row>;
constexpr auto h = matmul(x, w);

using Spoil = std::function<void(const bench::Call&)>;

// Why the harness rejects what a contender writes, once it is spoilt; empty if it does not.
std::string objection(const bench::Contender& contender, const Spoil& spoil = {},
                      hd::Problem size = problem, hd::Data data = hd::Data::uniform) try {
  bench::Trial(bench::shared_gpu(), "test", contender, size, {.data = data})
      .attempt({"", [&](const bench::Call& call) {
                  contender.variants[0].launch(call);
                  if (spoil) spoil(call);
                }});
  return "";
} catch (const std::runtime_error& error) {
  return error.what();
}

void expect_start(const std::string& words, const std::string& start) {
  EXPECT_EQ(words.substr(0, start.size()), start);
}

// Adds to the last element of an output.
template <class T>
Spoil adding(std::size_t output, T amount) {
  return [=](const bench::Call& call) {
    const bench::Tensor& tensor = call.operands[output];
    static_cast<T*>(tensor.data)[tensor.batch * tensor.batch_stride - 1] += amount;
  };
}

bench::Contender on_host(auto g, hd::Problem size = problem, hd::BenchmarkOptions options = {}) {
  return bench::contender_of<false>(g | hd::host, size, options);
}

TEST(Layers, EveryOutputAndEveryNewWordIsChecked) {
  constexpr auto z = hd::matrix<"z", float, hd::col_major>;
  constexpr auto steps = (h < 0) + 2 * (hd::row <= hd::column) + 4 * (hd::column % 3 != 1) +
                         where(hd::row == 2, hd::cast<std::int8_t>(h * 50), hd::cast<hd::e5m2>(h));
  constexpr auto curves = exp(h / 4) + log(abs(h) + 1) * sqrt(maximum(h, 0.5)) +
                          rsqrt(1 - minimum(h, 0)) + gelu_tanh(h);
  const bench::Contender both = on_host(hd::gemm(y = steps + z, z += curves));
  EXPECT_EQ(objection(both), "");
  EXPECT_EQ(objection(both, {}, problem, hd::Data::integers), "");
  expect_start(objection(both, adding(0, 0.5F)), "`y`: wrong result at (18, 23) of");
  expect_start(objection(both, adding(1, 0.1F)), "`z`: wrong result at (18, 23) of");
}

constexpr auto low_rank =
    hd::gemm(y = h * matmul(transpose(hd::matrix<"u", hd::bf16, Row>),
                            transpose(hd::matrix<"v", hd::bf16, Row>), hd::depth<"rank">));

TEST(Layers, ASecondProductHasItsOwnDepthAndTransposedFactors) {
  constexpr hd::BenchmarkOptions options{.depths = {{"other", 3}, {"rank", 50}}};
  const bench::Contender contender = on_host(low_rank, problem, options);
  EXPECT_EQ(objection(contender), "");
  expect_start(objection(contender, adding(0, 0.1F)), "wrong result at (18, 23)");
  EXPECT_EQ(operations_of(contender.signature, problem), 2 * 19 * 24 * (40 + 50) * 2);
  EXPECT_EQ(traffic_of(contender.signature, problem), (19 * 24 * 4 + (19 + 24) * 90 * 2) * 2);

  bench::Signature second = contender.signature;
  second.products = {second.products[1]};
  const bench::Tensor u = tensors_of(product_of(second), problem)[0];
  EXPECT_EQ(std::tuple(u.rows, u.columns, u.order.column_major), std::tuple(19, 50, true));
}

TEST(Layers, TheTunerTakesDepthsAndNamesOneThatIsMissing) {
  const auto make = [](const hd::Problem& size, const hd::BenchmarkOptions& options) {
    bench::Contender contender = on_host(low_rank, size, options);
    contender.variants[0].launch = [run = contender.variants[0].launch](const bench::Call& call) {
      run(call);
      fake_gpu::spend(100);
    };
    return contender;
  };
  const hd::Candidates only{{{"", make}}};
  std::ostringstream out;
  const hd::Tuning tuning = tune(only, problem, {.seconds = 1e-4, .depths = {{"rank", 8}}}, out);
  ASSERT_TRUE(tuning.ok()) << out.str();
  EXPECT_NEAR(tuning.ranking[0].tops * 1e12 * 100e-6, 2 * 19 * 24 * 48 * 2, 0.1);
  for (const hd::DepthValue depth : {hd::DepthValue{}, {"rank", 0}, {"Rank", 8}}) {
    expect_start(tune(only, problem, {.depths = {depth}}, out).failures.at(0),
                 "the depth `rank` needs a value");
  }
}

TEST(Layers, ReductionsAreCheckedAlongEachAxis) {
  constexpr auto target = hd::per_row<"target", std::int32_t>;
  const bench::Contender contender = on_host(hd::gemm(
      hd::per_row<"loss", float> = logsumexp(h) - sum(where(hd::column == target, h, 0)),
      hd::per_column<"sums", float> += sum(h * 2) - sum(h * 3) / sum(hd::partner<2>(h) * h + 9),
      hd::scalar<"range", float> = max(h) - min(h),
      hd::per_row<"nearest", std::int32_t> = argmin(h) + 1000 * argmax(h)));
  EXPECT_EQ(objection(contender), "");
  expect_start(objection(contender, adding(0, 0.1F)),
               "`loss`: wrong result at row 18 of matrix 1: ");
  expect_start(objection(contender, adding(1, 0.5F)),
               "`sums`: wrong result at column 23 of matrix 1: ");
  expect_start(objection(contender, adding(2, 0.1F)), "`range`: wrong result of matrix 1: ");
  expect_start(objection(contender, adding(3, 1)), "`nearest`: wrong result at row 18");

  const std::size_t position = position_in(contender.signature, "target", bench::Type::s32, true);
  const bench::Operands operands(bench::shared_gpu(), "test", contender, {500, 24, 1}, {});
  const std::span targets(static_cast<int*>(operands.call(0).operands[position].data), 500);
  EXPECT_EQ(std::ranges::min(targets), 0);
  EXPECT_EQ(std::ranges::max(targets), 23);
}

TEST(Layers, AScalarIsCheckedOnMoreElementsThanAreFetchedAtOnce) {
  constexpr hd::Problem large{600, 500, 1};
  const auto contender = on_host(hd::gemm(hd::scalar<"total", float> = sum(h)), large);
  EXPECT_EQ(objection(contender, {}, large), "");
  expect_start(objection(contender, adding(0, 2.0F), large), "wrong result: ");
}

TEST(Layers, HeadsAsABatchMakeTheWholeLayer) {
  constexpr hd::Problem layer{5, 384, 8};
  constexpr auto rotary =
      hd::gemm(y = h + hd::partner<64>(hd::partner(h) * hd::matrix<"sines", float, Row>));
  const bench::Contender heads =
      kernels::called<false>(rotary | hd::host, layer, kernels::Calling::by_heads);
  EXPECT_EQ(objection(heads, {}, layer), "");
  expect_start(objection(heads, adding(0, 0.1F), layer), "wrong result at (4, 383)");
  EXPECT_EQ(tensors_of(heads.signature, layer).back().columns, 128);
}

constexpr hd::Problem grouped{70, 24, 40, 5};

// Runs a contender on a copy of its ends or of an index, which `change` has changed.
bench::Contender misled(bench::Contender contender, const std::string& name, void (*change)(int*)) {
  const std::size_t position = position_in(contender.signature, name, bench::Type::s32, true);
  contender.variants[0].launch = [=, run = contender.variants[0].launch](bench::Call call) {
    std::vector<bench::Tensor> operands(call.operands.begin(), call.operands.end());
    const auto* const given = static_cast<const int*>(operands[position].data);
    std::vector<int> values(given, given + operands[position].rows);
    change(values.data());
    operands[position].data = values.data();
    call.operands = operands;
    run(call);
  };
  return contender;
}

TEST(Groups, RowsAreCheckedThroughTheirGroupsAndIndices) {
  constexpr auto z = matmul(x[hd::per_row<"token", std::int32_t>], w, hd::row_groups<"ends">);
  const bench::Contender contender =
      on_host(hd::gemm(y[hd::per_row<"slot", std::int32_t>] = z + hd::per_column<"bias", float>,
                       hd::per_row<"sums", float> = sum(z),
                       hd::per_column<"best", std::int32_t> = argmax(z),
                       hd::scalar<"least", float> = min(z)),
              grouped);
  EXPECT_EQ(objection(contender, {}, grouped), "");
  expect_start(objection(contender, adding(1, 0.5F), grouped), "`sums`: wrong result at row 69");
  expect_start(objection(contender, adding(2, 1), grouped), "`best`: wrong result at column 23");
  for (const char* index : {"token", "slot"}) {
    const auto swapped = misled(contender, index, [](int* rows) { std::swap(rows[8], rows[9]); });
    expect_start(objection(swapped, {}, grouped), "`y`: wrong result at (");
  }
  expect_start(objection(misled(contender, "ends", [](int* ends) { ++ends[2]; }), {}, grouped),
               "`y`: wrong result at (");

  EXPECT_EQ(operations_of(contender.signature, grouped), 2 * 70 * 24 * 40);
  const int by_row = 40 * 2 + 24 * 4 + 3 * 4, by_group = 24 * 4 + 4 + 4, bias = 24 * 4;
  EXPECT_EQ(traffic_of(contender.signature, grouped),
            70 * by_row + 5 * by_group + bias + 4 * 40 * 24 * 2);  // One group is empty.
  EXPECT_THROW(product_of(contender.signature), std::runtime_error);
}

TEST(Groups, EachDepthGroupIsCheckedAndTheTunerTakesThem) {
  constexpr auto gradients = hd::gemm(y = matmul(x, w, hd::depth_groups<"spans">));
  const bench::Contender contender = on_host(gradients, grouped);
  const auto wrong = misled(contender, "spans", [](int* ends) { ++ends[1]; });
  const auto timed = [](bench::Contender each) {
    each.variants[0].launch = [run = each.variants[0].launch](const bench::Call& call) {
      run(call);
      fake_gpu::spend(100);
    };
    return
        [=](const hd::Problem& /*size*/, const hd::BenchmarkOptions& /*options*/) { return each; };
  };
  std::ostringstream out;
  const hd::Candidates both{{{"right", timed(contender)}, {"wrong", timed(wrong)}}};
  const hd::Tuning tuning = tune(both, grouped, {.seconds = 1e-4}, out);
  ASSERT_EQ(tuning.ranking.size(), 1) << out.str();
  EXPECT_NEAR(tuning.ranking[0].tops * 1e12 * 100e-6, 2 * 70 * 24 * 40, 0.1);
  expect_start(tuning.failures.at(0), "wrong failed: wrong result at (");
}

constexpr hd::Problem blocked{7, 6, 75, 3};  // The last block along k is partial.

// Why the harness rejects a contender, once `change` has changed what it expects of the products.
std::string objection_if(bench::Contender contender, void (*change)(bench::Product* products),
                         hd::Problem size = blocked) {
  change(contender.signature.products.data());
  return objection(contender, {}, size).substr(0, 12);
}

TEST(Scales, ATransposedFactorHasItsZerosAndScalesAndTheTunerNamesThem) {
  constexpr auto q = hd::matrix<"q", hd::u4, hd::col_major>;
  constexpr auto zero = hd::per_block<"zero", std::uint8_t, 1, 32, Row>;
  constexpr auto scale = hd::per_block<"scale", hd::f16, 1, 32, hd::col_major>;
  bench::Contender contender =
      on_host(hd::gemm(y = matmul(x, transpose((q - zero) * scale))), blocked);
  EXPECT_EQ(objection(contender, {}, blocked, hd::Data::integers), "");
  EXPECT_EQ(objection_if(contender, [](bench::Product* p) { p->b.zeros.rows = 33; }),
            "wrong result");
  EXPECT_EQ(objection_if(contender, [](bench::Product* p) { p->b.scales.rows = 33; }),
            "wrong result");
  EXPECT_EQ(traffic_of(contender.signature, blocked),
            3 * (7 * 6 * 4 + 7 * 75 * 2 + 6 * 75 / 2 + 6 * 3 * (1 + 2)));

  // Each copy has scales of its own, which bring 4-bit elements to about (-1, 1).
  const bench::Operands operands(bench::shared_gpu(), "test", contender, blocked, {});
  const int position = contender.signature.products[0].b.scales.operand;
  const bench::Tensor last = operands.call(operands.copies() - 1).operands[position];
  EXPECT_NE(last.data, operands.call(0).operands[position].data);
  for (int column = 0; column < 3; ++column) EXPECT_NEAR(read(last, {2, 5, column}).x, 0.15, 0.1);

  contender.variants[0].launch = [run = contender.variants[0].launch](const bench::Call& call) {
    run(call);
    fake_gpu::spend(100);
  };
  const auto make = [&](const hd::Problem&, const hd::BenchmarkOptions&) { return contender; };
  std::ostringstream out;
  EXPECT_TRUE(hd::tune({{{"", make}}}, blocked, {.seconds = 1e-4}, out).ok()) << out.str();
  EXPECT_NE(out.str().find("Factors: matmul(bf16, (u4 - u8) * f16[32x1])\n"), std::string::npos);
}

TEST(Scales, EachOfTwoProductsHasItsOwnLiteralZero) {
  constexpr auto gate = hd::matrix<"gate", hd::e2m1, hd::col_major>;
  constexpr auto up = hd::matrix<"up", hd::e2m1, Row>;
  constexpr auto scale = hd::per_block<"scale", hd::e8m0, 64, 1, Row>;
  const bench::Contender contender = on_host(
      hd::gemm(y = matmul(x, (gate - 0.3) * scale) * matmul(x, (up - 1.5) * scale)), blocked);
  EXPECT_EQ(objection(contender, {}, blocked), "");
  EXPECT_EQ(objection_if(contender, [](bench::Product* p) { p[1].b.zero = 0.3F; }), "wrong result");
  EXPECT_EQ(label_of(contender.signature), "matmul(bf16, (e2m1 - 0.3) * e8m0[64x1])");
}

TEST(Scales, ThoseOfAGatheredFactorFollowTheProblemsRows) {
  constexpr hd::Problem size{9, 130, 130, 4};
  constexpr auto left = hd::matrix<"x", hd::e4m3, Row>[hd::per_row<"token", std::int32_t>] *
                        hd::per_block<"sx", float, 1, 128, hd::col_major>;
  constexpr auto right = hd::matrix<"w", hd::e4m3, hd::col_major> *
                         hd::per_block<"sw", float, 128, 128, hd::col_major>;
  const auto contender = on_host(hd::gemm(y = matmul(left, right, hd::row_groups<"ends">)), size);
  EXPECT_EQ(objection(contender, {}, size), "");
  EXPECT_EQ(objection_if(
                contender, [](bench::Product* p) { p->b.scales.columns = 129; }, size),
            "wrong result");
  const int by_row = 130 + 2 * 4 + 4 + 130 * 4, by_weight = 130 * 130 + 2 * 2 * 4;
  EXPECT_EQ(traffic_of(contender.signature, size),
            9 * by_row + 4 * 4 + 3 * by_weight);  // One group is empty.
}

TEST(Scales, TheFactorsTypesDecideTheRoundingAndTheTolerance) {
  using enum bench::Type;
  const auto rules = [](bench::Type a, bench::Type b) {
    const bench::Signature s{{{"a", a}, {"b", b}}, {{{0}, {1}}}, {}};
    const bool lenient = sum_tolerance(s, s.products[0], blocked) > 1e-3;
    return std::tuple(s.wide(s.products[0]), lenient, label_of(s));
  };
  EXPECT_EQ(rules(e4m3, bf16), std::tuple(bf16, false, "matmul(e4m3, bf16)"));
  EXPECT_EQ(rules(f16, s4), std::tuple(f16, false, "matmul(f16, s4)"));
  EXPECT_EQ(rules(f32, u8), std::tuple(f32, false, "matmul(f32, u8)"));
  EXPECT_EQ(rules(f16, f16), std::tuple(f16, false, ""));
  EXPECT_EQ(rules(f16, bf16), std::tuple(f32, false, ""));
  EXPECT_EQ(rules(e5m2, e4m3), std::tuple(f32, true, ""));
}

}  // namespace
