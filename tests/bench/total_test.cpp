// The reference's reductions, and the room that they leave for a right result.
#include <heddle/benchmark/total.hpp>

#include <gtest/gtest.h>

namespace {

using namespace heddle::detail::bench;

constexpr double infinity = std::numeric_limits<double>::infinity();

Estimate total(Fold fold, const std::vector<double>& terms, double slack = 0) {
  Total all(fold, Type::f32);
  for (const double term : terms) all.add({{term, 0}, slack});
  return all.result();
}

TEST(Total, AnExactTieGoesToTheLowestIndexAndANearOneToEither) {
  const std::vector<double> terms{3, -1, 7, -1, 7, -0.99};
  EXPECT_EQ(total(Fold::argmin, terms).value.x, 1);
  EXPECT_EQ(total(Fold::argmin, terms).slack, 0);
  EXPECT_EQ(total(Fold::argmax, terms).value.x, 2);
  EXPECT_EQ(total(Fold::argmin, terms, 0.001).slack, 2);
  EXPECT_EQ(total(Fold::argmin, terms, 0.01).slack, 4);
}

TEST(Total, NanWins) {
  const std::vector<double> terms{1, std::nan(""), 5, std::nan("")};
  EXPECT_EQ(total(Fold::argmax, terms).value.x, 1);
  for (const Fold fold : {Fold::sum, Fold::max, Fold::min, Fold::logsumexp})
    EXPECT_TRUE(std::isnan(total(fold, terms).value.x));
}

TEST(Total, LogsumexpNeitherOverflowsNorMindsAMask) {
  EXPECT_DOUBLE_EQ(total(Fold::logsumexp, {-infinity, 0, 1e4, 1e4}).value.x, 1e4 + std::log(2));
  EXPECT_EQ(total(Fold::logsumexp, {-infinity, -infinity}).value.x, -infinity);
}

TEST(Total, ErrorsAddUpOnlyWhereTheTermsHaveOneSign) {
  std::vector<double> terms(10000, 1);
  EXPECT_NEAR(total(Fold::sum, terms, 0.01).slack, 100, 1);
  for (std::size_t i = 0; i < terms.size(); i += 2) terms[i] = -1;
  EXPECT_NEAR(total(Fold::sum, terms, 0.01).slack, 4, 0.1);
}

}  // namespace
