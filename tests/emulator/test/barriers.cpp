// The rules of Hopper's barriers, clusters and registers, kept and broken.

#include "hopper.hpp"

#include <heddle/backends/ptx/ldmatrix.hpp>

#include <set>

namespace {

/// Thread 0 writes a word, thread 32 reads it, and each does something in between.
std::function<void()> hand_over(void (*after_write)(), void (*before_read)(), int arrivals = 1) {
  return on_hopper([=] {
    set_up({arrivals});
    if (ptx::thread_index() < 32) {
      if (is_thread(0)) ptx::store_shared(byte_at(0), 7);
      after_write();
    } else {
      before_read();
      if (is_thread(32)) ptx::load_shared<int>(byte_at(0));
    }
  });
}

template <int Thread>
void arrive() {
  if (is_thread(Thread)) ptx::mbarrier_arrive(barrier());
}
template <int Parity>
void wait() {
  ptx::mbarrier_wait(barrier(), Parity);
}

TEST(Mbarrier, OrdersWhatTheArrivingThreadKnows) {
  EXPECT_TRUE(is_kept(hand_over(arrive<0>, wait<0>)));
  EXPECT_TRUE(is_kept(hand_over([] { ptx::sync_warp(), arrive<1>(); }, wait<0>)));
  EXPECT_TRUE(is_broken("no barrier since", hand_over(arrive<1>, wait<0>)));
  EXPECT_TRUE(is_broken("no barrier since", hand_over([] {}, wait<1>)));
}

TEST(Mbarrier, CountsArrivalsInEachPhase) {
  EXPECT_TRUE(is_kept(hand_over([] { arrive<0>(), arrive<1>(); }, wait<0>, 2)));
  EXPECT_TRUE(is_broken("lacks 1 of 2 arrivals", hand_over(arrive<0>, wait<0>, 2)));
  EXPECT_TRUE(is_broken("no mbarrier counts 0", hand_over(arrive<0>, wait<0>, 0)));
  const auto ping_pong = [](int laps_per_flip) {
    return on_hopper([=] {
      set_up({1, 1});
      for (int lap = 0; lap < 5 && ptx::lane_index() == 0; ++lap) {
        const int parity = lap / laps_per_flip % 2;
        ptx::mbarrier_wait(barrier(is_thread(0) ? 1 : 0), is_thread(0) ? parity ^ 1 : parity);
        ptx::store_shared(byte_at(0), lap);
        ptx::mbarrier_arrive(barrier(is_thread(0) ? 0 : 1));
      }
    });
  };
  EXPECT_TRUE(is_kept(ping_pong(1)));
  EXPECT_NE(fault_of(ping_pong(2)), "");
}

TEST(Mbarrier, MustBeKnownToBeSetUp) {
  const auto use_after = [](void (*meet)()) {
    return on_hopper([=] {
      if (is_thread(0)) ptx::mbarrier_init(barrier(), 1);
      meet();
      wait<1>();
    });
  };
  EXPECT_TRUE(is_kept(use_after(ptx::sync_block)));
  EXPECT_TRUE(is_kept(use_after([] { ptx::fence_mbarrier_init(), sync_cluster(); })));
  EXPECT_TRUE(is_broken("no fence before a relaxed one", use_after(sync_cluster)));
  EXPECT_TRUE(is_broken("no mbarrier has been set up", on_hopper(wait<1>)));
  EXPECT_TRUE(is_broken("holds an mbarrier", use_after([] {
                          ptx::sync_block();
                          ptx::load_shared<int>(byte_at(31 * 1024));
                        })));
  EXPECT_TRUE(is_broken("misaligned", on_hopper([] { ptx::mbarrier_init(address_of(4), 1); })));
}

TEST(Deadlock, GivesEachWarpsPlace) {
  const std::string fault = fault_of(on_hopper<96>([] {
    set_up({1});
    if (is_thread(3)) ptx::mbarrier_wait(barrier(), 0);
    if (ptx::thread_index() / 32 == 1) ptx::named_barrier_sync<64>(5);
  }));
  for (const char* words :
       {"deadlock: 33 threads",
        "block 0, warp 0: 31 of 32 exited; 1 of 32 in mbarrier_wait for parity 0 (barriers.cpp:",
        "phase 0 lacks 1 of 1 arrivals", "warp 1: in named_barrier_sync (barriers.cpp:",
        "barrier 5, which has 32 of 64 threads", "warp 2: exited"}) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, fault);
  }
}

TEST(NamedBarrier, OrdersThoseWhoWait) {
  const auto sync = [] { ptx::named_barrier_sync<64>(1); };
  const auto pass = [] { ptx::named_barrier_arrive<64>(1); };
  EXPECT_TRUE(is_kept(hand_over(sync, sync)));
  EXPECT_TRUE(is_kept(hand_over(pass, sync)));
  EXPECT_TRUE(is_broken("no barrier since", hand_over(sync, pass)));
  EXPECT_TRUE(is_broken("deadlock", hand_over(sync, [] { ptx::named_barrier_sync<64>(2); })));
}

TEST(NamedBarrier, CountsWholeWarpsOnce) {
  const auto pass = [] { ptx::named_barrier_arrive<64>(1); };
  EXPECT_TRUE(is_kept(on_hopper(pass)));
  EXPECT_TRUE(is_broken("half full", on_hopper<96>(pass)));
  EXPECT_TRUE(is_broken("arrives twice", on_hopper([=] { pass(), pass(); })));
  EXPECT_TRUE(is_broken("cannot count 48", on_hopper([] { ptx::named_barrier_sync<48>(1); })));
  EXPECT_TRUE(is_broken("no named barrier 16", on_hopper([] { ptx::named_barrier_sync<64>(16); })));
  EXPECT_TRUE(is_broken("count both", on_hopper<96>([] {
                          ptx::thread_index() < 32 ? ptx::named_barrier_sync<64>(1)
                                                   : ptx::named_barrier_sync<96>(1);
                        })));
}

TEST(Cluster, HasUpToEightBlocksThatRunTogether) {
  for (int size = 1; size <= 8; ++size) {
    std::vector<int> arrived(11);
    const auto body = [&] {
      EXPECT_EQ(ptx::cluster_rank(), ptx::block_index() % size);
      int& count = arrived[ptx::block_index() / size];
      for (int round = 1; round <= 3; ++round) {
        ++count;
        sync_cluster();
        EXPECT_EQ(count, round * 32 * size);
        sync_cluster();
      }
    };
    EXPECT_EQ(fault_of(on_hopper<32>(body, size, 11)), "");
    EXPECT_EQ(arrived, std::vector(11, 3 * 32 * size));
  }
  EXPECT_TRUE(is_broken("clusters of 9", on_hopper([] {}, 9)));
  EXPECT_TRUE(is_broken("3 blocks in clusters of 2", [] { launch([] {}, {3, 0, 2}); }));
  EXPECT_THROW(launch([] {}, {2, 0, 2}), emulator::Fault);  // On Ampere.
}

TEST(ClusterBarrier, DoesNotCountThreadsThatHaveExited) {
  const auto some_leave = [](void (*others)()) {
    return on_hopper(
        [=] {
          set_up({1});
          if (ptx::thread_index() > 32) return others();
          sync_cluster();
          if (ptx::cluster_rank() != 1) sync_cluster();
        },
        3);
  };
  EXPECT_TRUE(is_kept(some_leave([] {})));
  EXPECT_TRUE(is_broken("in barrier.cluster.arrive", some_leave(wait<0>)));
  EXPECT_TRUE(is_broken("without having arrived", on_hopper([] { ptx::cluster_wait(); })));
  EXPECT_TRUE(is_broken("without having waited",
                        on_hopper([] { ptx::cluster_arrive_relaxed(), sync_cluster(); })));
}

TEST(ClusterBarrier, EndsReadsButShowsNoWrite) {
  EXPECT_TRUE(is_kept(on_hopper([] {
    ptx::load_shared<int>(byte_at(0));
    sync_cluster();
    if (is_thread(0)) ptx::store_shared(byte_at(0), 7);
  })));
  EXPECT_TRUE(is_broken("was written by thread 0", hand_over(sync_cluster, sync_cluster)));
}

/// Block 0 arrives at block @p rank, and block 1 does @p something.
std::function<void()> visit(int rank, void (*something)()) {
  return on_hopper(
      [=] {
        set_up({1});
        ptx::mbarrier_arrive_cluster(barrier(), rank, is_thread(5) && ptx::cluster_rank() == 0);
        if (ptx::cluster_rank() == 1) something();
      },
      2);
}

TEST(Cluster, ABlockMustOutliveItsVisitors) {
  EXPECT_TRUE(is_kept(visit(1, wait<0>)));
  EXPECT_TRUE(is_broken("exited", visit(1, [] {})));
  EXPECT_TRUE(is_broken("rank 2 in a cluster of 2", visit(2, [] {})));
}

/// Each thread of block 0 sends 16 bytes to block 2, once that has read what was there.
std::function<void()> send_words(void (*between)(), void (*receive)(), int bytes = 64 * 16) {
  return on_hopper(
      [=] {
        set_up({1});
        const int offset = 16 * ptx::thread_index();
        ptx::load_shared<int>(byte_at(offset));
        between();
        if (ptx::cluster_rank() == 0) {
          ptx::store_async_cluster(address_of(offset), {1, 2, 3, unsigned(offset)}, barrier(), 2);
        } else if (ptx::cluster_rank() == 2 && receive != nullptr) {
          if (is_thread(0)) ptx::mbarrier_arrive_expect_tx(barrier(), bytes);
          receive();
          EXPECT_EQ(ptx::load_shared<int>(byte_at((offset ^ 512) + 12)), offset ^ 512);
        }
      },
      3);
}

TEST(StoreAsync, LandsWhenItsBarrierIsWaitedFor) {
  EXPECT_TRUE(is_kept(send_words(sync_cluster, wait<0>)));
  EXPECT_TRUE(is_broken("a st.async to shared byte", on_hopper([] {
                          set_up({1});
                          if (!is_thread(0)) return;
                          ptx::mbarrier_arrive_expect_tx(barrier(), 16);
                          ptx::store_async_cluster(address_of(0), {}, barrier(), 0);
                          ptx::load_shared<int>(byte_at(0));
                        })));
  EXPECT_TRUE(is_broken("race", send_words([] {}, wait<0>)));
  EXPECT_TRUE(
      is_broken("0 of 1 arrivals and 16 bytes", send_words(sync_cluster, wait<0>, 65 * 16)));
  const auto receiver_leaves_first = [] {
    if (ptx::cluster_rank() != 2) sync_cluster();
  };
  EXPECT_TRUE(is_broken("which has exited", send_words(receiver_leaves_first, nullptr)));
}

template <int From, int Low, int High>
std::function<void()> share_registers() {
  return on_hopper<384>([] {
    ptx::thread_index() < 128 ? ptx::setmaxnreg<From, Low>() : ptx::setmaxnreg<From, High>();
  });
}

TEST(Setmaxnreg, KeepsToTheBlocksBudget) {
  EXPECT_TRUE(is_kept(share_registers<168, 24, 240>()));
  EXPECT_TRUE(is_broken("short of registers", share_registers<168, 32, 240>()));
  EXPECT_TRUE(is_broken("too few registers", share_registers<176, 48, 240>()));
  EXPECT_TRUE(is_broken("cannot leave 16", share_registers<168, 16, 240>()));
  EXPECT_TRUE(is_broken("cannot leave 236", share_registers<168, 24, 236>()));
  EXPECT_TRUE(is_broken("whole warpgroup", on_hopper(ptx::setmaxnreg<168, 24>)));
  EXPECT_TRUE(is_broken("left out", on_hopper<128>([] {
                          if (ptx::thread_index() < 32) ptx::setmaxnreg<168, 24>();
                        })));
}

TEST(Warp, ShufflesAndElects) {
  std::set<int> elected;
  EXPECT_EQ(fault_of(on_hopper([&] {
              const int lane = ptx::lane_index();
              EXPECT_EQ(ptx::shuffle(lane * 0.5, lane ^ 3), (lane ^ 3) * 0.5);
              EXPECT_EQ(ptx::uniform(ptx::thread_index() / 32), ptx::thread_index() / 32);
              for (int again = 0; again < 3; ++again) {
                if (ptx::elect_one()) elected.insert(ptx::thread_index());
              }
            })),
            "");
  EXPECT_EQ(elected.size(), 2);
  EXPECT_TRUE(is_broken("a uniform value", on_hopper([] { ptx::uniform(ptx::lane_index()); })));
}

template <bool Transpose>
void store_matrices() {
  const int lane = ptx::lane_index();
  Array<std::uint32_t, 4> registers;
  for (int i = 0; i < 4; ++i) {
    const int first = 64 * i + 2 * lane;  // Of row lane / 4 in matrix i, which is numbered by rows.
    registers[i] = first | (first + 1) << 16;
  }
  ptx::stmatrix<Transpose>(address_of(32 * lane), registers);
  ptx::sync_warp();
  const auto row = ptx::load_shared<Array<std::uint16_t, 8>>(byte_at(32 * lane));
  for (int j = 0; j < 8; ++j) {
    EXPECT_EQ(row[j], lane / 8 * 64 + (Transpose ? 8 * j + lane % 8 : lane % 8 * 8 + j));
  }
}

TEST(Stmatrix, StoresRowsOrColumns) {
  EXPECT_TRUE(is_kept(on_hopper<32>(store_matrices<false>)));
  EXPECT_TRUE(is_kept(on_hopper<32>(store_matrices<true>)));
  EXPECT_TRUE(is_broken("race", on_hopper<64>(store_matrices<false>)));
  EXPECT_TRUE(is_broken("misaligned", on_hopper([] { ptx::stmatrix(address_of(8), {}); })));
}

}  // namespace
