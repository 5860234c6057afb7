#include "drawn.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <stdexcept>
#include <string>

namespace heddle::detail::bench {
namespace {

// The standard fixes this engine's numbers, but not those of its distributions or of std::exp. So
// all that follows is in integers, and draws in one expression stand in braces, which order them.
using Engine = std::mt19937_64;

Index uniform(Engine& engine, Index first, Index last) {
  return first + static_cast<Index>(engine() % static_cast<std::uint64_t>(last - first + 1));
}

// Keeps a uniform x with a chance of first / x, which makes every octave as likely as any other.
Index log_uniform(Engine& engine, Index first, Index last, Index multiple = 1) {
  for (;;) {
    const Index x = multiple * uniform(engine, first / multiple, last / multiple);
    if (uniform(engine, 1, x) <= first) return x;
  }
}

Index elements(const Problem& p) { return p.m * p.n + p.m * p.k + p.k * p.n; }

// A linear layer, as tokens x width x width.
Problem layer(Engine& engine, Index fewest_tokens) {
  const auto width = [&] { return log_uniform(engine, 512, 32768, 128); };
  for (;;) {
    const Problem p{log_uniform(engine, fewest_tokens, 8192), width(), width()};
    if (p.n <= 8192 || p.k <= 8192) return p;
  }
}

Problem activations(Engine& engine) { return layer(engine, 32); }

// A quantised model is also run for one token at a time, and its layers are not small.
Problem serving(Engine& engine) {
  for (;;) {
    const Problem p = layer(engine, 1);
    if (p.n * p.k >= Index{1} << 22) return p;
  }
}

Problem weight_gradient(Engine& engine) {
  const Problem p = layer(engine, 256);
  return {p.n, p.k, p.m};
}

Problem thin(Engine& engine) {
  constexpr Index most_elements = Index{1} << 28;  // 2 GiB of doubles.
  const Index sides = uniform(engine, 1, 3);       // A bit each for m and n.
  const auto size = [&](bool is_thin) {
    return is_thin ? log_uniform(engine, 1, 32) : log_uniform(engine, 64, 1 << 20);
  };
  for (;;) {
    const Problem p{size((sides & 1) != 0), size((sides & 2) != 0), size(false)};
    if (elements(p) <= most_elements) return p;
  }
}

Problem small_batch(Engine& engine) {
  constexpr Index all_elements = 50'000'000;  // 100 MB of 16-bit types.
  Problem p{uniform(engine, 4, 128), uniform(engine, 4, 128), uniform(engine, 4, 128)};
  p.batch = all_elements / elements(p);
  return p;
}

Problem general(Engine& engine) {
  const Index multiple = uniform(engine, 0, 1) == 0 ? 1 : 8;
  const auto size = [&] { return log_uniform(engine, 64, 8192, multiple); };
  return {size(), size(), size()};
}

// At most so many results, so that a peer that stores them needs 2 GiB for 16-bit types.
constexpr Index most_results = Index{1} << 30;

// A language model's output layer, as tokens x words x width.
Problem vocabulary(Engine& engine) {
  for (;;) {
    const Problem p{log_uniform(engine, 1024, 16384), log_uniform(engine, 32768, 262144, 64),
                    log_uniform(engine, 512, 4096, 128)};
    if (p.m * p.n <= most_results) return p;
  }
}

// A search for the nearest centre, as points x centres x coordinates.
Problem clusters(Engine& engine) {
  for (;;) {
    const Problem p{log_uniform(engine, 1 << 15, 1 << 21), log_uniform(engine, 256, 8192, 8),
                    log_uniform(engine, 32, 512, 8)};
    if (p.m * p.n <= most_results) return p;
  }
}

struct Workload {
  std::string_view name;
  Problem (*draw)(Engine&);
};

constexpr std::array<Workload, 9> workloads{{{"forward", activations},
                                             {"dx", activations},
                                             {"dw", weight_gradient},
                                             {"thin", thin},
                                             {"small-batches", small_batch},
                                             {"general", general},
                                             {"vocabulary", vocabulary},
                                             {"clusters", clusters},
                                             {"serving", serving}}};

}  // namespace

std::vector<std::string_view> drawn_names() {
  std::vector<std::string_view> names(workloads.size());
  std::ranges::transform(workloads, names.begin(), &Workload::name);
  return names;
}

std::vector<Problem> drawn(std::string_view name, std::uint64_t seed, std::size_t count) {
  const auto workload = std::ranges::find(workloads, name, &Workload::name);
  if (workload == workloads.end()) {
    throw std::invalid_argument("'" + std::string(name) + "' is not a drawn workload");
  }
  Engine engine(seed);
  std::vector<Problem> problems;
  std::set<std::array<Index, 3>> seen;
  while (problems.size() < count) {
    const Problem p = workload->draw(engine);
    if (seen.insert({p.m, p.n, p.k}).second) problems.push_back(p);
  }
  return problems;
}

}  // namespace heddle::detail::bench
