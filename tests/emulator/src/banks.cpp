#include "banks.hpp"

#include <algorithm>
#include <set>

namespace heddle::emulator {

void count_passes(Passes& passes, std::span<const int> offsets, int bytes) {
  const std::size_t group = 128 / std::max(bytes, 4);
  for (std::size_t first = 0; first < offsets.size(); first += group) {
    std::set<int> words;
    for (const int offset : offsets.subspan(first, group)) {
      if (offset == no_access) continue;
      for (int at = offset; at < offset + bytes; at += 4) words.insert(at / 4);
    }
    if (words.empty()) continue;
    std::array<int, 32> in_bank{};
    for (const int word : words) ++in_bank[word % 32];
    passes.needed += 1;
    passes.conflicts += std::ranges::max(in_bank) - 1;
  }
}

void WarpAccesses::add(Passes& passes, int lane, int offset, int bytes) {
  offsets_[{&passes, bytes}][lane].push_back(offset);
}

void WarpAccesses::flush() {
  for (const auto& [kind, lanes] : offsets_) {
    const std::size_t instructions = std::ranges::max_element(lanes, {}, std::ranges::size)->size();
    for (std::size_t i = 0; i < instructions; ++i) {
      std::array<int, 32> offsets;
      std::ranges::transform(lanes, offsets.begin(), [i](const auto& lane) {
        return i < lane.size() ? lane[i] : no_access;
      });
      count_passes(*kind.first, offsets, kind.second);
    }
  }
  offsets_.clear();
}

}  // namespace heddle::emulator
