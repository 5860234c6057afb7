#include "order.hpp"

#include "vectorised.hpp"

#include <utility>

namespace heddle::emulator {
namespace {

HEDDLE_VECTORISED void raise_times(Time* __restrict times, const Time* floor, int count) {
  for (int i = 0; i < count; ++i) times[i] = std::max(times[i], floor[i]);
}

}  // namespace

void Clocks::reset(int agents) {
  agents_ = agents;
  now_ = 0;
}

boost::intrusive_ptr<VectorClock> Clocks::make(const VectorClock* original) {
  if (spare_.empty()) spare_.push_back(&all_.emplace_back(VectorClock{this, 0, {}}));
  VectorClock* clock = spare_.back();
  spare_.pop_back();
  clock->agents = agents_;
  if (original != nullptr) {
    clock->times = original->times;
  } else {
    clock->times.assign(levels * agents_, 0);
  }
  return clock;
}

Knowledge Clocks::either(const Knowledge& a, const Knowledge& b) {
  const auto result = make(a.get());
  raise_times(result->times.data(), b->times.data(), levels * agents_);
  return result;
}

Knowledge Clocks::both(const Knowledge& a, const Knowledge& b) {
  const auto result = make(a.get());
  for (int i = 0; i < levels * agents_; ++i) result->times[i] = std::min(a->times[i], b->times[i]);
  return result;
}

Knowledge Clocks::fence(const Knowledge& heard, int first, int count) {
  const auto result = make(heard.get());
  raise_times(result->at(fenced) + first, heard->at(over) + first, count);
  return result;
}

void News::add(Clocks& clocks, const Viewpoint& teller, bool relaxed) {
  if (!sum_) sum_ = clocks.make();
  const bool told = last_ == teller.heard && last_relaxed_ == relaxed;
  const Time now = clocks.tick();
  for (const Level level : {over, visible, fenced}) {
    if (level == visible && relaxed) continue;
    if (!told) raise_times(sum_->at(level), teller.heard->at(level), sum_->agents);
    Time& own = sum_->at(level)[teller.agent];
    own = std::max(own, level == fenced ? teller.fenced_at : now);
  }
  if (!told) last_ = teller.heard;
  last_relaxed_ = relaxed;
}

void News::add_barrier(Clocks& clocks, int agent) {
  if (!sum_) sum_ = clocks.make();
  sum_->at(over)[agent] = sum_->at(visible)[agent] = clocks.tick();
}

Knowledge News::take() {
  last_.reset();
  return std::exchange(sum_, nullptr);
}

}  // namespace heddle::emulator
