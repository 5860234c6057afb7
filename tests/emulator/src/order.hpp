/// @file
/// What happens before what in a cluster, kept in vector clocks.
///
/// Each event bears the time of one clock that all threads share. A thread knows, for each agent, a
/// time before which it has heard of all that the agent did, and barriers pass that on. So a race
/// is found in whichever order the threads happen to run.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

namespace heddle::emulator {

using Time = std::uint32_t;

/// The time of what has not ended yet.
inline constexpr Time never = ~Time{0};

/// Something that happened, and who can tell of it.
struct Event {
  enum Witness : std::uint8_t {
    alone,      ///< The agent.
    all_lanes,  ///< The lanes of the agent's warp together: nobody knows which took part.
    any_lane,   ///< Each of those lanes.
  };
  Time time;
  std::uint16_t agent;  ///< A thread, or a barrier that counts bytes. Unique in the cluster.
  Witness witness = alone;
};

/// How much is known of an event.
enum Level : std::uint8_t {
  over,     ///< That it has been carried out, which even a relaxed barrier tells.
  visible,  ///< What it wrote, which takes a release and an acquire.
  fenced,   ///< That a proxy fence followed it.
  levels
};

class Clocks;

/// A time for each Level of each agent.
struct VectorClock {
  Clocks* owner;
  int agents;
  std::vector<Time> times;
  mutable int users = 0;

  Time* at(Level level) { return &times[level * agents]; }
  [[nodiscard]] const Time* at(Level level) const { return &times[level * agents]; }

  /// Whether it has heard of @p event.
  [[nodiscard]] bool covers(Level level, const Event& event) const {
    const Time* heard = at(level) + event.agent;
    if (event.witness == Event::alone) return event.time < *heard;
    int lanes = 0;
    for (int lane = 0; lane < 32; ++lane) lanes += event.time < heard[lane] ? 1 : 0;
    return lanes >= (event.witness == Event::all_lanes ? 32 : 1);
  }
};

/// What somebody has heard. It never changes, so threads that have heard the same share one.
using Knowledge = boost::intrusive_ptr<const VectorClock>;

/// A thread's place in the order of events.
struct Viewpoint {
  std::uint16_t agent = 0;  ///< The thread. It knows its own past without having heard of it.
  Time fenced_at = 0;       ///< Its last proxy fence.
  Knowledge heard;          ///< What it knows of the others.
};

/// The shared clock, and the memory of all vector clocks.
class Clocks {
 public:
  /// Starts again, with this many @p agents.
  void reset(int agents);

  [[nodiscard]] Time now() const { return now_; }
  /// A time that is later than all events so far.
  Time tick() { return ++now_; }

  /// A new vector clock: a copy of @p original, or one that has heard nothing.
  boost::intrusive_ptr<VectorClock> make(const VectorClock* original = nullptr);

  /// What @p a or @p b has heard.
  Knowledge either(const Knowledge& a, const Knowledge& b);
  /// What both have.
  Knowledge both(const Knowledge& a, const Knowledge& b);
  /// What @p heard becomes at a proxy fence that covers @p count agents from @p first on.
  Knowledge fence(const Knowledge& heard, int first, int count);

  void recycle(VectorClock* clock) { spare_.push_back(clock); }

 private:
  std::deque<VectorClock> all_;
  std::vector<VectorClock*> spare_;
  int agents_ = 0;
  Time now_ = 0;
};

inline void intrusive_ptr_add_ref(const VectorClock* clock) { ++clock->users; }
inline void intrusive_ptr_release(const VectorClock* clock) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): nobody has it any more.
  if (--clock->users == 0) clock->owner->recycle(const_cast<VectorClock*>(clock));
}

/// What the threads that arrive at a barrier tell it.
class News {
 public:
  /// Adds what @p teller has done and heard. If @p relaxed, that makes no write visible.
  void add(Clocks& clocks, const Viewpoint& teller, bool relaxed = false);
  /// Adds that all which the barrier @p agent has counted so far has landed.
  void add_barrier(Clocks& clocks, int agent);
  /// All that has been added.
  [[nodiscard]] Knowledge copy(Clocks& clocks) const { return clocks.make(sum_.get()); }
  /// The same, and forgets it.
  Knowledge take();

 private:
  boost::intrusive_ptr<VectorClock> sum_;
  Knowledge last_;  // The next teller has mostly heard the same.
  bool last_relaxed_ = false;
};

/// Remembers how the last few lanes' Knowledge changed, since the next one's changes in that way.
class Precedents {
 public:
  /// What @p heard becomes with @p news. It calls @p work only if it does not remember.
  template <class Work>
  Knowledge find(const Knowledge& heard, const Knowledge& news, Work work) {
    for (unsigned age = 1; age <= size; ++age) {
      const Case& known = cases_[(next_ - age) % size];
      if (known.news == news && (known.before == heard || known.after == heard)) return known.after;
    }
    return (cases_[next_++ % size] = {heard, news, work()}).after;
  }

 private:
  static constexpr unsigned size = 16;
  struct Case {
    Knowledge before, news, after;
  };
  Case cases_[size];
  unsigned next_ = 0;
};

}  // namespace heddle::emulator
