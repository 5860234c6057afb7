#include "shapes.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include "drawn.hpp"

namespace heddle::detail::bench {
namespace {

struct Workload {
  std::string name;
  std::string shapes;
};

// The four linear layers of Llama-3-8B, for each number of tokens.
std::string llama(std::initializer_list<std::string> tokens) {
  std::string shapes;
  for (const std::string& m : tokens) {
    for (const char* layer : {"x6144x4096,", "x4096x4096,", "x28672x4096,", "x4096x14336,"}) {
      shapes += m + layer;
    }
  }
  shapes.pop_back();
  return shapes;
}

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all{
      {"square", "512,1024,2048,4096,8192"},
      {"prefill", llama({"1752", "4096"})},
      {"decode", llama({"1", "16", "128"})},
      {"deep-and-shallow", "128x128x65536,512x8x500000,8192x8192x128"},
      {"attention", "1024x1024x64x96,1024x64x1024x96"},  // GPT-2's
      {"unaligned", "4095x4097x4093,2048x50257x768"},    // The second is GPT-2's output layer.
      {"deepbench", "5124x9124x2560,35x8457x4096"},
      {"projection", "8192x288x8192,8192x563x8192,512x128x262144"},  // A randomised SVD's sketch
  };
  return all;
}

[[noreturn]] void reject(std::string_view text, const std::string& expected) {
  throw std::invalid_argument("'" + std::string(text) + "' is not " + expected);
}

Index parse_size(std::string_view text) {
  std::int32_t size = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), size);
  if (error != std::errc{} || end != text.end() || size < 1) {
    reject(text, "a whole number from 1 to " + std::to_string(INT32_MAX));
  }
  return size;
}

Problem parse_problem(std::string_view text) {
  const std::vector<std::string> parts = split(text, 'x');
  const bool numeric = !text.empty() && text.find_first_not_of("0123456789x") == text.npos;
  if (!numeric || parts.size() == 2 || parts.size() > 4) {
    reject(text, "N, MxNxK, MxNxKxBATCH or a workload (" + workload_names() + ")");
  }
  const Index m = parse_size(parts[0]);
  std::array<Index, 4> sizes{m, m, m, 1};
  std::transform(parts.begin(), parts.end(), sizes.begin(), parse_size);
  return {sizes[0], sizes[1], sizes[2], sizes[3]};
}

void append_range(std::string_view text, std::vector<Index>& sizes) {
  constexpr std::size_t most_sizes = 10000;
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() != 3) reject(text, "N, FIRST:LAST:STEP or FIRST:LAST:*FACTOR");
  const bool geometric = parts[2].starts_with('*');
  const Index first = parse_size(parts[0]), last = parse_size(parts[1]);
  const Index step = parse_size(parts[2].substr(geometric ? 1 : 0));
  if (first > last || (geometric && step == 1)) reject(text, "a rising range");
  for (Index size = first; size <= last; size = geometric ? size * step : size + step) {
    if (sizes.size() == most_sizes) reject(text, "a range of at most 10000 sizes");
    sizes.push_back(size);
  }
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char letter : text) {
    if (letter == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  return pieces;
}

std::string workload_names() {
  std::string names;
  for (const Workload& workload : workloads()) names += (names.empty() ? "" : ", ") + workload.name;
  for (const std::string_view name : drawn_names()) names.append(", ").append(name);
  return names;
}

std::vector<Shape> parse_shapes(std::string_view list, Draws draws) {
  std::vector<Shape> shapes;
  for (const std::string& item : split(list, ',')) {
    if (std::ranges::count(drawn_names(), item) > 0) {
      for (const Problem& problem : drawn(item, draws.seed, draws.count)) {
        shapes.push_back({problem, item});
      }
      continue;
    }
    const auto workload = std::ranges::find(workloads(), item, &Workload::name);
    const bool named = workload != workloads().end();
    for (const std::string& shape : split(named ? workload->shapes : item, ',')) {
      shapes.push_back({parse_problem(shape), named ? item : ""});
    }
  }
  return shapes;
}

std::vector<Index> parse_sizes(std::string_view list) {
  std::vector<Index> sizes;
  for (const std::string& item : split(list, ',')) {
    if (item.find(':') == item.npos) {
      sizes.push_back(parse_size(item));
    } else {
      append_range(item, sizes);
    }
  }
  return sizes;
}

}  // namespace heddle::detail::bench
