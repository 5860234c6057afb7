/// @file
/// Counts bank conflicts in shared memory.
#pragma once

#include <emulator/emulator.hpp>

#include <array>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace heddle::emulator {

/// The offset of a lane that sits an instruction out.
inline constexpr int no_access = -1;

/// Adds to @p passes an instruction whose lanes each move @p bytes at their entry in @p offsets.
///
/// The 32 banks are 4 bytes wide. Lanes are served in groups that ask for 128 bytes together, and
/// a group takes as many passes as there are different words in its busiest bank.
void count_passes(Passes& passes, std::span<const int> offsets, int bytes);

/// Puts the accesses of one warp's lanes, which run one after another here, back together into
/// instructions: between two meetings of the warp, the lanes' nth accesses of a kind are one.
class WarpAccesses {
 public:
  /// Notes that @p lane moves @p bytes at @p offset, in an instruction that counts for @p passes.
  void add(Passes& passes, int lane, int offset, int bytes);

  /// Counts what has been noted, and forgets it.
  void flush();

 private:
  std::map<std::pair<Passes*, int>, std::array<std::vector<int>, 32>> offsets_;
};

}  // namespace heddle::emulator
