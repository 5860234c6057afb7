// Each rule that the emulator enforces, kept and broken.

#include "kernel.hpp"

#include <heddle/backends/ptx/cp_async.hpp>
#include <heddle/backends/ptx/ldmatrix.hpp>
#include <heddle/backends/ptx/mma.hpp>
#include <heddle/backends/ptx/wmma.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

using Chunk = Array<int, 4>;
using heddle::detail::Generation;

/// Expects two warps that run @p body to fault with a message that holds @p words.
template <heddle::detail::Generations CompiledFor = ~0U>
void expect_fault(const char* words, const std::function<void()>& body,
                  emulator::Gpu gpu = emulator::ampere) {
  const emulator::Scope quiet({.gpu = gpu, .trace = false});
  try {
    launch<64, CompiledFor>(body);
    ADD_FAILURE() << "no fault, where one should say: " << words;
  } catch (const emulator::Fault& fault) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, fault.what());
  }
}

/// The chunk of shared memory of the thread whose number differs from this one's by @p flip.
char* slot(int flip = 0) { return ptx::shared_memory() + 16 * (ptx::thread_index() ^ flip); }

alignas(16) constexpr Chunk source{1, 2, 3, 4};

void start_copy() {
  ptx::wait_for_earlier_kernels();
  ptx::copy_async_padded<16>(slot(), reinterpret_cast<const char*>(&source), 12);
}

TEST(SharedMemory, StartsPoisonedInEveryBlock) {
  launch(
      [] {
        EXPECT_TRUE(std::isnan(ptx::load_shared<float>(slot())));
        ptx::store_shared(slot(), 1.0F);
      },
      {.blocks = 2, .shared_bytes = 512});
}

TEST(Memory, IsPrefetchedAtAnyTimeButOnlyWithinBounds) {
  const std::vector<char> global(31);
  EXPECT_NO_THROW(launch([&] { ptx::prefetch_l2(global.data() + 30); }));
  expect_fault("out of bounds", [&] { ptx::prefetch_l2(global.data() + 31); });
}

TEST(Memory, ChecksBoundsAndAlignment) {
  expect_fault("out of bounds", [] { ptx::load_shared<int>(ptx::shared_memory() + 4096); });
  expect_fault("out of bounds", [] { ptx::store_shared(slot() - 16, 0); });
  expect_fault("misaligned", [] { ptx::load_shared<Chunk>(slot() + 8); });
  expect_fault("misaligned", [] { ptx::ldmatrix<false>(slot() + 8); });
  using Factor = ptx::Wmma<16, 16, 16>::Factor<heddle::f16, true, true>;
  expect_fault("misaligned", [] { Factor().load(ptx::shared_memory() + 16, 16); });
  expect_fault("misaligned", [] { Factor().load(ptx::shared_memory(), 20); });

  std::vector<char> global(31);
  const auto store_at = [&](int offset) {
    ptx::wait_for_earlier_kernels();
    ptx::store_global(global.data() + offset, Chunk{});
  };
  expect_fault("misaligned", [&] { store_at(8); });
  expect_fault("out of bounds", [&] { store_at(16); });
  expect_fault("out of bounds", [&] {
    ptx::wait_for_earlier_kernels();
    ptx::copy_async_padded<16>(slot(), global.data() + 16, 15);
  });
  expect_fault("wait_for_earlier_kernels", [&] { ptx::load_global<char>(global.data()); });
}

TEST(Races, AreFoundUnlessTheRightBarrierIsBetween) {
  const auto exchange = [](int flip, void (*after_write)(), void (*after_read)()) {
    return [=] {
      ptx::store_shared(slot(), ptx::thread_index());
      after_write();
      EXPECT_EQ(ptx::load_shared<int>(slot(flip)), ptx::thread_index() ^ flip);
      after_read();
      ptx::store_shared(slot(), 0);
    };
  };
  const auto shuffle = [] { ptx::warp_index(); };  // Lanes meet, but memory is not ordered.
  launch<64>(exchange(1, ptx::sync_warp, ptx::sync_warp));
  launch<64>(exchange(32, ptx::sync_block, ptx::sync_block));
  expect_fault("was written by", exchange(1, shuffle, ptx::sync_warp));
  expect_fault("was read by", exchange(1, ptx::sync_warp, shuffle));
  expect_fault("race", [] {
    ptx::load_shared<int>(slot(32));
    ptx::sync_warp();
    ptx::store_shared(slot(), 0);
  });
  launch([] { ptx::store_shared(ptx::shared_memory() + ptx::lane_index(), char{}); });
}

TEST(CpAsync, LandsWhenItsGroupIsWaitedFor) {
  const auto copy = [](void (*wait)(), int flip) {
    return [=] {
      start_copy();
      ptx::commit_copies();
      ptx::commit_copies();
      ptx::sync_block();
      wait();
      ptx::warp_index();
      const auto chunk = ptx::load_shared<Chunk>(slot(flip));
      EXPECT_EQ(chunk[2], 3);
      EXPECT_EQ(chunk[3], 0);
    };
  };
  launch(copy(ptx::wait_for_copies<1>, 0));
  expect_fault("still in flight", copy(ptx::wait_for_copies<2>, 0));
  expect_fault("no barrier since", copy(ptx::wait_for_copies<0>, 1));
  expect_fault("ended with a cp.async in flight", [] {
    start_copy();
    ptx::wait_for_copies<0>();  // It was never committed.
  });
}

TEST(Threads, MustAllMeet) {
  expect_fault("deadlock", [] {
    if (ptx::thread_index() != 40) ptx::sync_block();
  });
  expect_fault("divergence", [] {
    if (ptx::lane_index() < 16) ptx::warp_index();
    ptx::sync_warp();
  });
  const unsigned flag = 0;
  expect_fault("deadlock", [&] {
    ptx::wait_for_earlier_kernels();
    ptx::wait_for_turn(&flag, 1);
  });
  unsigned turn = 0;
  expect_fault("without having waited", [&] { ptx::pass_turn(&turn, 1); });
}

TEST(Threads, RunInAnOrderThatTheSeedDecides) {
  const auto order = [](unsigned seed) {
    const emulator::Scope seeded({.seed = seed});
    std::vector<int> seen;
    launch<64>([&] { seen.push_back(64 * ptx::block_index() + ptx::thread_index()); }, {8});
    return seen;
  };
  EXPECT_EQ(order(1).size(), 8 * 64);
  EXPECT_EQ(order(1), order(1));
  EXPECT_NE(order(1), order(2));
  EXPECT_TRUE(std::ranges::is_permutation(order(1), order(2)));
}

TEST(Devices, RefuseWhatTheyLack) {
  expect_fault("ldmatrix needs sm_75", [] { ptx::ldmatrix<false>(slot()); }, emulator::volta);
  expect_fault("cp.async needs sm_80", start_copy, emulator::turing);
  const auto and_bits = [] {
    using Form = heddle::backends::MmaForm<8, 8, 128, heddle::b1, heddle::b1, int>;
    Array<int, 2> c{};
    ptx::mma<Form>(c, Array<unsigned, 1>{}, Array<unsigned, 1>{});
  };
  expect_fault("and.popc needs sm_80", and_bits, emulator::turing);
  expect_fault<only(Generation::sm75)>("does not hold this kernel", [] {});
  expect_fault("too much shared memory", [] {}, {800, 1, 4095});
}

}  // namespace
