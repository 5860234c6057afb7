// The loss of a language model's output layer, for each token. The logits are never stored.

#include <heddle/heddle.hpp>

#include "support.hpp"

namespace hd = heddle;

// [loss]
constexpr auto x = hd::matrix<"x", hd::bf16, hd::row_major>;  // tokens x width
constexpr auto w = hd::matrix<"w", hd::bf16, hd::col_major>;  // width x words
constexpr auto target = hd::per_row<"target", std::int32_t>;  // each token's right word
constexpr auto loss = hd::per_row<"loss", float>;

constexpr auto logits = matmul(x, w);
constexpr auto cross_entropy =
    hd::gemm(loss = logsumexp(logits) - sum(where(hd::column == target, logits, 0)));
// [loss]

int demonstrate(auto layer, const hd::Problem& problem) {
  const std::int64_t tokens = problem.m, words = problem.n, width = problem.k;
  example::Matrix<hd::bf16> xs(tokens, width, 1), ws(words, width, 2, 0.1f);
  auto targets = example::random_array<std::int32_t>(
      tokens, 3, std::uniform_int_distribution<std::int64_t>(0, words - 1));
  example::Array<float> losses(tokens);

  const double seconds = example::seconds_per_call(example::prepare(
      layer, problem, x(xs.data()), w(ws.data()), target(targets.data()), loss(losses.data())));

  const auto expected = [&](std::int64_t token, std::int64_t /*column*/) {
    const auto logit = [&](std::int64_t word) { return example::dot(xs, ws, token, word, width); };
    double sum = 0;
    for (std::int64_t word = 0; word < words; ++word) sum += std::exp(logit(word));
    return std::log(sum) - logit(std::llround(targets[token]));
  };
  const bool right = example::is_right("error", losses, 1, 1e-4, expected, 8);
  example::print_speed("speed", seconds, problem);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main() {
  example::print_device();
  return example::has_gpu()
             ? demonstrate(cross_entropy | hd::aligned<16>, {.m = 8192, .n = 128256, .k = 2048})
             : demonstrate(cross_entropy | hd::host, {.m = 16, .n = 1000, .k = 32});
}
