/// @file
/// Barriers in shared memory that count arrivals and bytes.
#pragma once

#include "shared_memory.hpp"

#include <functional>
#include <string>

namespace heddle::emulator {

class Block;
struct Thread;

/// An mbarrier, after the section "Parallel Synchronization and Communication Instructions:
/// mbarrier" of the PTX manual. What is sent to it lands only once a thread waits for it.
class Mbarrier {
 public:
  /// The running thread's new barrier at @p offset in its @p block, for this many @p arrivals.
  Mbarrier(Block& block, int offset, int agent, int arrivals);

  /// The one at @p offset in @p block. The running thread must know that it has been set up.
  static Mbarrier& find(Block& block, int offset);

  [[nodiscard]] int agent() const { return agent_; }

  /// Notes that the running thread has reached `fence.mbarrier_init`.
  void fence();
  /// Notes that it has arrived at the cluster's barrier.
  void publish();

  /// The running thread arrives, and announces @p bytes.
  void arrive(int bytes);
  /// It sends @p bytes, whose @p write has begun. @p land will move them.
  void send(int bytes, Underway write, std::function<void()> land);
  /// It waits until the phase of @p parity is over.
  void wait(int parity);

  /// Whether anything that was sent has yet to land.
  [[nodiscard]] bool is_busy() const { return !deliveries_.empty(); }
  /// Its state, for a message.
  [[nodiscard]] std::string describe() const;

 private:
  struct Delivery {
    Underway write;
    std::function<void()> land;
  };

  [[nodiscard]] bool is_complete() const { return missing_arrivals_ == 0 && missing_bytes_ == 0; }
  void count_bytes(int bytes);
  void end_phase();

  Block& block_;
  int offset_;
  std::uint16_t agent_;
  int arrivals_;
  Event set_up_;
  bool fenced_ = false;
  Time published_ = never;

  int phase_ = 0;
  int missing_arrivals_;
  int missing_bytes_ = 0;
  std::vector<Delivery> deliveries_;
  std::vector<Thread*> waiters_;
  News news_;
  Knowledge last_phase_;
};

}  // namespace heddle::emulator
