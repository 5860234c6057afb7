// Plans on cards that are described by their data sheets: they must follow each card's own figures.
#include <language/asking.hpp>
#include <support/fill.hpp>

#include <cmath>

namespace language {
namespace {

class Card : public testing::TestWithParam<Gpu> {};
INSTANTIATE_TEST_SUITE_P(Described, Card, testing::Values(v100, t4, a100, rtx4090), card_name);

// Linear layers, with 32 to 8192 tokens.
std::vector<Problem> drawn_layers() {
  conformance::Dice dice{5};
  const auto size = [&](int unit) {
    const int least = 1 << dice.between(5, 12);
    return unit * std::max<std::int64_t>(dice.between(least, 2 * least) / unit, unit == 1 ? 1 : 4);
  };
  std::vector<Problem> layers;
  while (layers.size() < 100) layers.push_back({size(1), 4 * size(128), size(128)});
  return layers;
}

TEST_P(Card, VectorsAndTinyMatricesTakeTheThinKernel) {
  for (const Problem problem : {Problem{4097, 1, 4097}, {1, 1, 1 << 22}, {4, 4, 4, 100000}}) {
    EXPECT_THAT(ask(halves, {GetParam(), problem, plenty}), HasSubstr("thin kernel"));
    EXPECT_THAT(ask(product<float>, {GetParam(), problem, plenty}), HasSubstr("thin kernel"));
  }
}

TEST_P(Card, FewRowsTakeAShortTile) {
  const std::string answer = ask(halves, {GetParam(), {48, 8192, 8192}, plenty});
  EXPECT_LE(number_before(answer, "x"), 64) << answer;
}

// The share of the SMs' time that goes to elements inside the output, if all tiles take as long.
TEST_P(Card, WavesAreMostlyFull) {
  const double sms = GetParam().sms;
  double logarithms = 0;
  const std::vector<Problem> layers = drawn_layers();
  for (const Problem& layer : layers) {
    const std::string answer = ask(halves, {GetParam(), layer, plenty});
    const auto rows = static_cast<double>(number_before(answer, "x"));
    const double down = static_cast<double>(layer.m) / rows;
    const double across =
        static_cast<double>(layer.n) * rows / static_cast<double>(tile_area(answer));
    const auto slices = static_cast<double>(number_before(answer, " slice"));
    const double waves = std::ceil(std::ceil(down) * std::ceil(across) * slices / sms);
    logarithms += std::log(down * across * slices / (waves * sms));
  }
  EXPECT_GT(std::exp(logarithms / static_cast<double>(layers.size())), 0.7);
}

TEST_P(Card, EachOfItsFiguresChangesSomePlan) {
  Gpu card = GetParam();
  const auto matters = [&](auto g, auto figure, int low, int high) {
    Gpu poor = card;
    Gpu rich = card;
    poor.*figure = low;
    rich.*figure = high;
    return std::ranges::any_of(drawn_layers(), [&](const Problem& layer) {
      return ask(g, {poor, layer, plenty}) != ask(g, {rich, layer, plenty});
    });
  };
  EXPECT_TRUE(matters(halves, &Gpu::sms, 40, 60));
  EXPECT_TRUE(matters(halves, &Gpu::shared_bytes, 40 << 10, 96 << 10));
  EXPECT_TRUE(matters(halves, &Gpu::dram_bytes, 2, 12));
  EXPECT_TRUE(matters(product<double>, &Gpu::double_ratio, 2, 64));
  card.dram_bytes = 0.5;  // L2 counts only where DRAM sets the pace.
  EXPECT_TRUE(matters(halves, &Gpu::l2_bytes, 1 << 20, 1 << 30));
}

}  // namespace
}  // namespace language
