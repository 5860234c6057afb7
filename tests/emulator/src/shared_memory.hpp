/// @file
/// A block's shared memory, which knows who has touched each byte.
#pragma once

#include "order.hpp"

#include <span>

namespace heddle::emulator {

/// What makes an access. The last three work through the async proxy.
enum class Means : std::uint8_t { plain, mbarrier, cp_async, st_async, tma_load, tma_store, wgmma };

/// An access that is about to be made.
struct Accessor {
  const VectorClock& heard;  ///< What its thread knows, or all lanes of its warp.
  Event event;               ///< Who makes it, and when.
  Time fenced_at = 0;        ///< That thread's last proxy fence.
  Means means = Means::plain;
};

/// An asynchronous access that has begun, as a range of its memory's records.
struct Underway {
  std::uint32_t first;
  std::uint32_t end;
};

/// Shared memory with a race detector.
///
/// Of two accesses to a byte, one of them a write, one must happen before the other. If the first
/// is ordinary and the second goes through the async proxy, a proxy fence must lie between them
/// too. The other way round, the wait that ends an asynchronous access is such a fence.
///
/// Each chunk of 16 bytes has a list of its writes and one of its reads, newest first. Chunks with
/// the same past share their lists, so a whole box or operand costs little more than one chunk.
class SharedMemory {
 public:
  /// What memory holds until it is written: a NaN in every floating-point type.
  static constexpr unsigned char poison = 0xFF;

  /// Starts a block that has @p bytes, and whose first thread is agent number @p first_agent.
  void reset(int bytes, int first_agent);

  /// The address that kernels know it by. No data lies there: a plain dereference crashes.
  static char* window();

  /// The offset of an access, which must be in bounds and aligned.
  [[nodiscard]] int locate(std::ptrdiff_t offset, int bytes, int alignment) const;
  int locate(const char* address, int bytes, int alignment) const {
    return locate(address - window(), bytes, alignment);
  }

  void read(const Accessor& accessor, int offset, void* value, int bytes);
  void write(const Accessor& accessor, int offset, const void* value, int bytes);

  /// Hands bytes to an asynchronous write. Nothing may touch them until it has ended.
  Underway begin_write(const Accessor& accessor, int offset, int bytes);
  /// The same for whole chunks at these @p offsets. The write will end at the barrier @p agent.
  Underway begin_write(const Accessor& accessor, std::span<const int> offsets, int agent);
  /// Hands whole chunks to an asynchronous read. Nothing may write them until it has ended.
  Underway begin_read(const Accessor& accessor, std::span<const int> offsets);
  /// Ends @p access with @p event.
  void end(Underway access, const Event& event);

  /// The bytes themselves, for an access that is underway.
  unsigned char* data(int offset) { return &data_[offset]; }

  /// Whether @p accessor could read the chunk at @p offset without a race.
  [[nodiscard]] bool is_settled(const Accessor& accessor, int offset) const;
  /// Whether two chunks were last written by ordinary stores, or else for the same mbarrier.
  [[nodiscard]] bool came_the_same_way(int offset, int other) const;

 private:
  using Link = std::uint32_t;  // A record's number. Later records have higher ones, and 0 is none.
  struct Record {
    Event event;
    Link older;
    std::uint16_t bytes;  // A bit for each of the chunk's.
    Means means;
    bool writes;
  };
  struct Chunk {
    Link writes = 0;
    Link reads = 0;
  };
  enum class Verdict : std::uint8_t { ordered, underway, unordered, unfenced };
  class Visit;

  static Verdict judge(const Record& earlier, const Accessor& accessor);
  [[noreturn]] void report(const Record& earlier, const Accessor& accessor, int offset) const;

  std::vector<unsigned char> data_;
  std::vector<Chunk> chunks_;
  std::vector<Record> records_;
  int first_agent_ = 0;
};

}  // namespace heddle::emulator
