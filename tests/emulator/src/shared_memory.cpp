#include "shared_memory.hpp"

#include "fault.hpp"

#include <sys/mman.h>

#include <bit>
#include <cstring>

namespace heddle::emulator {
namespace {

constexpr std::uint16_t whole_chunk = 0xFFFF;

constexpr bool in_async_proxy(Means means) { return means >= Means::tma_load; }

const char* name_of(Means means) {
  constexpr const char* names[] = {"an ordinary access", "an mbarrier", "a cp.async", "a st.async",
                                   "a TMA load",         "a TMA store", "a wgmma"};
  return names[static_cast<int>(means)];
}

/// The usual size is inlined: AddressSanitizer's memcpy takes longer to check it than to move it.
void move_bytes(void* to, const void* from, int bytes) {
  if (bytes == 16) {
    std::memcpy(to, from, 16);
  } else {
    std::memmove(to, from, bytes);
  }
}

}  // namespace

/// One access: it checks the past of each chunk that it touches, and adds itself to it.
class SharedMemory::Visit {
 public:
  Visit(SharedMemory& memory, const Accessor& accessor, bool writes, Event event)
      : memory_(memory), accessor_(accessor), writes_(writes), event_(event), first_(next()) {}

  void touch_range(int offset, int bytes) {
    for (const int end = offset + bytes; offset < end; offset = (offset | 15) + 1) {
      const int count = std::min(end - offset, 16 - offset % 16);
      touch(offset & ~15, whole_chunk >> (16 - count) << offset % 16);
    }
  }

  void touch(int offset, std::uint16_t bytes) {
    Chunk& chunk = memory_.chunks_[offset / 16];
    Link& list = writes_ ? chunk.writes : chunk.reads;
    if (bytes != last_bytes_ || chunk.writes != last_.writes || chunk.reads != last_.reads) {
      check(chunk, offset, bytes);
      last_ = chunk;
      last_bytes_ = bytes;
      memory_.records_.push_back({event_, list, bytes, accessor_.means, writes_});
    }
    list = next() - 1;
  }

  [[nodiscard]] Underway records() const { return {first_, next()}; }

 private:
  [[nodiscard]] Link next() const { return static_cast<Link>(memory_.records_.size()); }

  // What came before a byte's last write was checked against that write.
  void check(const Chunk& chunk, int offset, std::uint16_t bytes) const {
    const std::vector<Record>& records = memory_.records_;
    const auto compare = [&](const Record& earlier, unsigned common) {
      if (common != 0 && judge(earlier, accessor_) != Verdict::ordered) {
        memory_.report(earlier, accessor_, offset + std::countr_zero(common));
      }
    };
    Link write = chunk.writes;
    for (unsigned left = bytes; write != 0; write = records[write].older) {
      compare(records[write], records[write].bytes & left);
      left &= ~unsigned{records[write].bytes};
      if (left == 0) break;
    }
    for (Link read = chunk.reads; writes_ && read > write; read = records[read].older) {
      compare(records[read], records[read].bytes & bytes);
    }
  }

  SharedMemory& memory_;
  const Accessor& accessor_;
  bool writes_;
  Event event_;
  Link first_;
  Chunk last_;  // The past of the chunk before.
  std::uint16_t last_bytes_ = 0;
};

void SharedMemory::reset(int bytes, int first_agent) {
  data_.assign(bytes, poison);
  chunks_.assign((bytes + 15) / 16, {});
  records_.resize(1);
  first_agent_ = first_agent;
}

char* SharedMemory::window() {
  static void* const pages = mmap(nullptr, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return static_cast<char*>(pages) + 1024;  // As aligned as is promised, and no more.
}

int SharedMemory::locate(std::ptrdiff_t offset, int bytes, int alignment) const {
  if (offset < 0 || offset + bytes > std::ssize(data_)) {
    fail("out of bounds: ", bytes, " bytes at ", offset, " in shared memory of ", data_.size());
  }
  if ((offset & (alignment - 1)) != 0) {
    fail("misaligned: shared address ", offset, " is no multiple of ", alignment);
  }
  return static_cast<int>(offset);
}

void SharedMemory::read(const Accessor& accessor, int offset, void* value, int bytes) {
  Visit(*this, accessor, false, accessor.event).touch_range(offset, bytes);
  move_bytes(value, &data_[offset], bytes);
}

void SharedMemory::write(const Accessor& accessor, int offset, const void* value, int bytes) {
  Visit(*this, accessor, true, accessor.event).touch_range(offset, bytes);
  move_bytes(&data_[offset], value, bytes);
}

Underway SharedMemory::begin_write(const Accessor& accessor, int offset, int bytes) {
  Visit visit(*this, accessor, true, {never, accessor.event.agent});
  visit.touch_range(offset, bytes);
  return visit.records();
}

Underway SharedMemory::begin_write(const Accessor& accessor, std::span<const int> offsets,
                                   int agent) {
  Visit visit(*this, accessor, true, {never, static_cast<std::uint16_t>(agent)});
  for (const int offset : offsets) visit.touch(offset, whole_chunk);
  return visit.records();
}

Underway SharedMemory::begin_read(const Accessor& accessor, std::span<const int> offsets) {
  Visit visit(*this, accessor, false, {never, accessor.event.agent, accessor.event.witness});
  for (const int offset : offsets) visit.touch(offset, whole_chunk);
  return visit.records();
}

void SharedMemory::end(Underway access, const Event& event) {
  for (Link link = access.first; link < access.end; ++link) records_[link].event = event;
}

bool SharedMemory::is_settled(const Accessor& accessor, int offset) const {
  unsigned left = whole_chunk;
  for (Link link = chunks_[offset / 16].writes; link != 0 && left != 0;
       link = records_[link].older) {
    const Record& write = records_[link];
    if ((write.bytes & left) != 0 && judge(write, accessor) != Verdict::ordered) return false;
    left &= ~unsigned{write.bytes};
  }
  return true;
}

bool SharedMemory::came_the_same_way(int offset, int other) const {
  const Link a = chunks_[offset / 16].writes;
  const Link b = chunks_[other / 16].writes;
  return a != 0 && b != 0 && records_[a].means == records_[b].means &&
         (records_[a].means != Means::tma_load ||
          records_[a].event.agent == records_[b].event.agent);
}

SharedMemory::Verdict SharedMemory::judge(const Record& earlier, const Accessor& accessor) {
  const Event& then = earlier.event;
  const Event& now = accessor.event;
  if (then.time == never) return Verdict::underway;
  const bool ordinary = !in_async_proxy(earlier.means);
  const bool own =
      then.witness == Event::any_lane
          ? then.agent / 32 == now.agent / 32
          : then.witness == Event::alone && now.witness == Event::alone && then.agent == now.agent;
  if (!own && !accessor.heard.covers(earlier.writes && ordinary ? visible : over, then)) {
    return Verdict::unordered;
  }
  if (!ordinary || !in_async_proxy(accessor.means)) return Verdict::ordered;
  const bool has_fence =
      (own && then.time < accessor.fenced_at) || accessor.heard.covers(fenced, then);
  return has_fence ? Verdict::ordered : Verdict::unfenced;
}

void SharedMemory::report(const Record& earlier, const Accessor& accessor, int offset) const {
  if (earlier.means == Means::mbarrier) {
    fail(name_of(accessor.means), " touches shared byte ", offset, ", which holds an mbarrier");
  }
  const Verdict verdict = judge(earlier, accessor);
  if (verdict == Verdict::underway) {
    fail("race: ", name_of(earlier.means), earlier.writes ? " to" : " from", " shared byte ",
         offset, " is still in flight, and ", name_of(accessor.means), " touches it");
  }
  raise_fault([&] {
    const int thread = earlier.event.agent - first_agent_;
    std::string who = earlier.event.witness == Event::alone ? join("thread ", thread)
                                                            : join("lanes of warp ", thread / 32);
    if (earlier.means == Means::tma_load || earlier.means == Means::st_async) {
      who = name_of(earlier.means);
    } else if (earlier.means != Means::plain) {
      who = join(name_of(earlier.means), " of ", who);
    }
    return join("race: shared byte ", offset, " was ", earlier.writes ? "written" : "read", " by ",
                who, " with no ", verdict == Verdict::unfenced ? "proxy fence" : "barrier",
                " since, and ", name_of(accessor.means), " touches it");
  }());
}

}  // namespace heddle::emulator
