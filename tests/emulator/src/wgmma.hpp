/// @file
/// A warp's quarter of its warpgroup's wgmma: 16 rows of the sums.
#pragma once

#include "shared_memory.hpp"

#include <array>
#include <list>

namespace heddle::emulator {

class Block;
struct GroupProduct;

/// The wgmma that one warp has in flight. They run when they are waited for. Until then their
/// factors must not be written, and their registers hold garbage that must not be changed.
class TensorCore {
 public:
  /// Each lane's registers for the sums.
  using Registers = std::array<std::uint32_t*, 32>;

  /// A left factor that came from registers, with a row for each k.
  using Values = std::vector<double>;

  void fence() { fenced_ = fenced_in_group_ = true; }
  /// Starts @p product of the factors with the descriptors @p a and @p b.
  void issue(Block& block, const GroupProduct& product, const Registers& registers, std::uint64_t a,
             std::uint64_t b, bool add);
  /// The same with a left factor of these values.
  void issue(Block& block, const GroupProduct& product, const Registers& registers, Values a,
             std::uint64_t b, bool add);
  void commit() {
    ++groups_;
    fenced_in_group_ = false;
  }
  /// Runs all but the newest @p pending groups.
  void wait(Block& block, int pending);

  [[nodiscard]] bool is_busy() const { return !queue_.empty(); }

 private:
  // Registers that have been taken from their lanes.
  struct Sums {
    Registers registers;
    const GroupProduct* product;
    std::vector<double> values;  // Row by row.
    int users = 0;
  };
  struct Instruction {
    int group;
    const GroupProduct* product;
    Sums* sums;
    std::uint64_t a, b;
    bool add;
    Underway reads;
    Knowledge heard;        // When it was issued.
    std::uint32_t strays;   // A bit for each chunk of the left factor that `reads` does not hold.
    std::uint32_t spoiled;  // Those of them that have met a race.
    Values left;            // The left factor, if it is not in shared memory.
  };

  Sums& take(const GroupProduct& product, const Registers& registers);
  void give_back(Sums& sums);
  static void run(Block& block, const Instruction& instruction);

  std::vector<Instruction> queue_;  // Oldest first.
  std::list<Sums> taken_;
  std::list<Sums> spare_;
  int groups_ = 0;
  bool fenced_ = false;           // Since sums were last given back.
  bool fenced_in_group_ = false;  // Since the last commit.
};

}  // namespace heddle::emulator
