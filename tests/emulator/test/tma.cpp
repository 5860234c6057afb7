// What TMA moves, and its rules, kept and broken.

#include "hopper.hpp"

#include <numeric>
#include <vector>

namespace {

/// The arguments of `cuTensorMapEncodeTiled`, for a dense tensor whose words count up from 1.
struct Tensor {
  Tensor(const std::vector<cuuint64_t>& tensor_sizes, const std::vector<cuuint32_t>& box_sizes,
         CUtensorMapSwizzle mode = CU_TENSOR_MAP_SWIZZLE_NONE)
      : sizes(tensor_sizes), box(box_sizes), steps(box.size(), 1), swizzle(mode) {
    for (cuuint64_t bytes = 4; const cuuint64_t size : sizes) strides.push_back(bytes *= size);
    words.resize(strides.back() / 4);
    std::iota(words.begin(), words.end(), 1);
  }

  CUtensorMap encode() {
    CUtensorMap map;
    encode_in(&map);
    return map;
  }
  void encode_in(CUtensorMap* map) {
    ptx::tensor_map_encoder()(map, type, sizes.size(), words.data() + first, sizes.data(),
                              strides.data(), box.data(), steps.data(),
                              CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                              CU_TENSOR_MAP_L2_PROMOTION_NONE, fill);
  }

  [[nodiscard]] int box_words() const {
    return std::accumulate(box.begin(), box.end(), 1, std::multiplies());
  }

  /// The place in `words` of word @p i of the box at @p corner, or -1 outside the tensor.
  [[nodiscard]] int place(emulator::Coordinates corner, int i) const {
    int result = 0;
    for (int dimension = 0, stride = 1; const int start : corner) {
      const int at = start + i % int(box[dimension]);
      if (at < 0 || at >= int(sizes[dimension])) return -1;
      result += at * stride;
      i /= int(box[dimension]);
      stride *= int(sizes[dimension++]);
    }
    return result;
  }

  std::vector<cuuint64_t> sizes, strides;
  std::vector<cuuint32_t> box, steps;
  CUtensorMapSwizzle swizzle;
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_UINT32;
  CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  std::vector<std::uint32_t> words;
  int first = 0;
};

/// The shared word that is at @p offset before it is swizzled, by the manual's pictures.
char* swizzled_word(int offset, CUtensorMapSwizzle swizzle) {
  constexpr int rows_in_pattern[] = {1, 2, 4, 8};
  const int row = offset / 128;
  const int chunk = offset / 16 % 8 ^ row % rows_in_pattern[swizzle];
  return byte_at(128 * row + 16 * chunk + offset % 16);
}

/// Multicasts the box at @p corner to @p offset in blocks 0 and 2, and stores it back, negated.
void expect_round_trip(Tensor tensor, emulator::Coordinates corner, int offset) {
  const CUtensorMap map = tensor.encode();
  std::vector<std::uint32_t> wanted = tensor.words;
  const bool stores = std::min(corner) >= 0;
  const auto body = [&] {
    set_up({1});
    if (!is_thread(0)) return;
    if (ptx::cluster_rank() == 1)
      return emulator::tma_load(address_of(offset), map, corner, barrier(), 5);
    ptx::mbarrier_arrive_expect_tx(barrier(), 4 * tensor.box_words());
    ptx::mbarrier_wait(barrier(), 0);
    for (int i = 0; i < tensor.box_words(); ++i) {
      char* word = swizzled_word(offset + 4 * i, tensor.swizzle);
      const int place = tensor.place(corner, i);
      ASSERT_EQ(ptx::load_shared<int>(word), place + 1) << "word " << i;
      ptx::store_shared(word, -place);
      if (place >= 0 && stores) wanted[place] = -place;
    }
    sync_cluster();
    if (!stores || ptx::cluster_rank() == 0) return;
    ptx::fence_proxy_async();
    emulator::tma_store(map, corner, address_of(offset));
    ptx::tma_store_commit();
    ptx::tma_store_wait_read<0>();
  };
  EXPECT_EQ(fault_of(on_hopper<32>(body, 3)), "");
  EXPECT_EQ(tensor.words, wanted);
}

TEST(Tma, MovesBoxesOfEachRankAndClipsThem) {
  expect_round_trip({{20}, {8}}, {16}, 0);
  expect_round_trip({{20, 7}, {12, 3}}, {4, 1}, 0);
  expect_round_trip({{20, 7}, {12, 3}}, {-4, -1}, 128);
  expect_round_trip({{20, 7}, {12, 3}}, {20, 9}, 128);
  expect_round_trip({{8, 5, 3}, {8, 4, 2}}, {4, 2, 2}, 256);
  expect_round_trip({{8, 5, 3, 4}, {4, 2, 2, 3}}, {4, 4, 1, 2}, 0);
  expect_round_trip({{8, 3, 3, 2, 4}, {4, 2, 1, 2, 3}}, {0, 2, 1, 1, 2}, 384);
}

TEST(Tma, LoadsShortLinesOfBytes) {
  for (const unsigned line : {32, 64}) {
    Tensor tensor({20, 9}, {line, 8},
                  line == 32 ? CU_TENSOR_MAP_SWIZZLE_32B : CU_TENSOR_MAP_SWIZZLE_64B);
    tensor.type = CU_TENSOR_MAP_DATA_TYPE_UINT8;
    tensor.sizes[0] = 37;  // The tenth word keeps its low byte, which is all that it needs.
    const CUtensorMap map = tensor.encode();
    EXPECT_TRUE(is_kept(on_hopper<32>([&] {
      set_up({1});
      if (is_thread(0)) {
        ptx::mbarrier_arrive_expect_tx(barrier(), int(8 * line));
        emulator::tma_load(address_of(0), map, {16, 1}, barrier(), 1);
      }
      ptx::mbarrier_wait(barrier(), 0);
      for (int at = 4 * ptx::lane_index(); at < int(8 * line); at += 128) {
        const int row = 1 + at / int(line);
        const int word = 4 + at % int(line) / 4;
        EXPECT_EQ(ptx::load_shared<int>(swizzled_word(at, tensor.swizzle)),
                  word < 10 ? 20 * row + word + 1 : 0);
      }
    })));
  }
}

TEST(Tma, SwizzlesByTheAddress) {
  for (const auto swizzle :
       {CU_TENSOR_MAP_SWIZZLE_32B, CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_SWIZZLE_128B}) {
    for (const int offset : {0, 128, 640}) {
      for (const unsigned lines : {1, 13, 32}) {
        expect_round_trip({{40, 30}, {4U << swizzle, lines}, swizzle}, {12, 2}, offset);
      }
    }
  }
}

/// What one thread does with a box of 4 x 2 words.
std::function<void()> with_a_box(const std::function<void(const CUtensorMap&)>& body) {
  return [=] {
    Tensor tensor({8, 4, 1, 1}, {4, 2, 1, 1});
    const CUtensorMap map = tensor.encode();
    on_hopper([&] {
      set_up({1});
      if (is_thread(0)) body(map);
    })();
  };
}

void start_load(const CUtensorMap& map, int expected = 32, ptx::Corner corner = {}, int to = 0) {
  ptx::mbarrier_arrive_expect_tx(barrier(), expected);
  ptx::tma_load(address_of(to), map, corner, barrier(), false);
}
void load_box(const CUtensorMap& map) { start_load(map), ptx::mbarrier_wait(barrier(), 0); }
void start_store(const CUtensorMap& map) { emulator::tma_store(map, {0, 0, 0, 0}, address_of(0)); }
void store_box(const CUtensorMap& map) {
  start_store(map), ptx::tma_store_commit(), ptx::tma_store_wait_read<0>();
}
void read_box() { ptx::load_shared<int>(byte_at(16)); }
void write_box() { ptx::store_shared(byte_at(16), 0); }

TEST(Tma, RoundsToTf32WithTiesToEven) {
  Tensor tensor({4}, {4});
  tensor.type = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
  tensor.words = {0x3F80'1000, 0x3F80'3000, 0xBF80'1001, 0x7F80'0001};
  const CUtensorMap map = tensor.encode();
  EXPECT_TRUE(is_kept(on_hopper([&] {
    set_up({1});
    if (!is_thread(0)) return;
    ptx::mbarrier_arrive_expect_tx(barrier(), 16);
    emulator::tma_load(address_of(0), map, {0}, barrier(), 1);
    ptx::mbarrier_wait(barrier(), 0);
    const auto got = ptx::load_shared<Array<float, 4>>(byte_at(0));
    EXPECT_EQ(got[0], 1);
    EXPECT_EQ(got[1], 1 + 0x1p-9);
    EXPECT_EQ(got[2], -1 - 0x1p-10);
    EXPECT_NE(got[3], got[3]);
  })));
}

TEST(Tma, StoresWholeChunksAtTheEndOfALine) {
  Tensor tensor({8, 2}, {8, 1});
  tensor.sizes[0] = 1;
  const CUtensorMap map = tensor.encode();
  EXPECT_TRUE(is_kept(on_hopper([&] {
    set_up({});
    emulator::tma_store(map, {0, 0}, address_of(0));
    ptx::tma_store_commit();
    ptx::tma_store_wait_read<0>();
  })));
  EXPECT_EQ(tensor.words[3], ~0U);
  EXPECT_EQ(tensor.words[4], 5);
}

TEST(Tma, CountsBoxesThatHangOverAnEdge) {
  emulator::BoxCounts counts;
  const emulator::Scope counting({.boxes = &counts});
  EXPECT_EQ(fault_of(with_a_box([](const auto& map) {
              for (int phase = 0; const ptx::Corner corner :
                                  {ptx::Corner{4, 2, 0}, {0, 3, 0}, {0, -1, 0}, {8, 3, 0}}) {
                start_load(map, 32, corner);
                ptx::mbarrier_wait(barrier(), phase++ % 2);
              }
              store_box(map);
            })),
            "");
  EXPECT_EQ(counts.loaded, 4);
  EXPECT_EQ(counts.stored, 1);
  EXPECT_EQ(std::vector(counts.overhanging, counts.overhanging + 5),
            (std::vector<std::int64_t>{1, 3, 0, 0, 0}));
}

TEST(TmaLoad, LandsWhenItsBarrierIsWaitedFor) {
  EXPECT_TRUE(is_kept(with_a_box([](auto& map) { load_box(map), read_box(); })));
  EXPECT_TRUE(is_broken("in flight", with_a_box([](auto& map) { start_load(map), read_box(); })));
  EXPECT_TRUE(is_broken("bytes on their way", with_a_box([](auto& map) { start_load(map); })));
  EXPECT_TRUE(is_broken("more bytes", with_a_box([](auto& map) { start_load(map, 16); })));
  EXPECT_TRUE(is_broken("and 16 bytes", with_a_box([](auto& map) {
                          start_load(map, 48), ptx::mbarrier_wait(barrier(), 0);
                        })));
  EXPECT_TRUE(is_broken("one arrival too many", with_a_box([](auto& map) {
                          start_load(map), ptx::mbarrier_arrive(barrier());
                        })));
}

TEST(TmaStore, ReadsUntilItsGroupIsWaitedFor) {
  const auto rewrite = [](void (*wait)()) {
    return with_a_box([=](auto& map) {
      start_store(map), ptx::tma_store_commit(), ptx::tma_store_commit();
      read_box(), wait(), write_box();
    });
  };
  EXPECT_TRUE(is_kept(rewrite(ptx::tma_store_wait_read<1>)));
  EXPECT_TRUE(is_broken("a TMA store from shared byte 16", rewrite(ptx::tma_store_wait_read<2>)));
  EXPECT_TRUE(is_broken("ended with a TMA store in flight", with_a_box([](auto& map) {
                          start_store(map), ptx::tma_store_wait_read<0>();  // It is in no group.
                        })));
}

/// Thread 32 makes an @p ordinary access, and thread 0 then has TMA @p move the box.
std::function<void()> across_proxies(void (*ordinary)(), void (*between)(),
                                     void (*move)(const CUtensorMap&)) {
  return [=] {
    Tensor tensor({8, 4, 1, 1}, {4, 2, 1, 1});
    const CUtensorMap map = tensor.encode();
    on_hopper([&] {
      set_up({1});
      if (is_thread(32)) ordinary();
      between();
      if (is_thread(0)) move(map);
    })();
  };
}

template <int Before, int After>
void fence_around_barrier() {
  if (is_thread(Before)) ptx::fence_proxy_async();
  ptx::sync_block();
  if (is_thread(After)) ptx::fence_proxy_async();
}

TEST(ProxyFence, MustLieBetweenAnOrdinaryAccessAndTma) {
  using Pair = std::pair<void (*)(), void (*)(const CUtensorMap&)>;
  for (const auto& [access, move] :
       {Pair{write_box, store_box}, Pair{read_box, load_box}, Pair{write_box, load_box}}) {
    EXPECT_TRUE(is_kept(across_proxies(access, fence_around_barrier<32, -1>, move)));
    EXPECT_TRUE(is_kept(across_proxies(access, fence_around_barrier<-1, 0>, move)));
    EXPECT_TRUE(is_broken("no proxy fence", across_proxies(access, ptx::sync_block, move)));
    EXPECT_TRUE(
        is_broken("no proxy fence", across_proxies(access, fence_around_barrier<0, 32>, move)));
    EXPECT_TRUE(is_broken("race", across_proxies(access, ptx::fence_proxy_async, move)));
  }
  EXPECT_TRUE(is_kept(across_proxies(read_box, [] {}, store_box)));
  EXPECT_TRUE(is_kept(with_a_box([](auto& map) { load_box(map), store_box(map), write_box(); })));
  EXPECT_TRUE(is_broken("no proxy fence", with_a_box([](auto& map) {
                          ptx::fence_proxy_async(), write_box(), store_box(map);
                        })));
}

TEST(Tma, ChecksItsOperands) {
  const auto load_at = [](ptx::Corner corner, int to) {
    return with_a_box([=](auto& map) { start_load(map, 32, corner, to); });
  };
  EXPECT_TRUE(is_broken("no multiple of 128", load_at({}, 64)));
  EXPECT_TRUE(is_broken("out of bounds", load_at({}, 32 * 1024)));
  EXPECT_TRUE(is_broken("not on 16 bytes", load_at({2, 0, 0}, 0)));
  EXPECT_TRUE(is_broken("never encoded", with_a_box([](auto&) { start_load({}); })));
  EXPECT_TRUE(is_broken("3 coordinates for a map of rank 4", with_a_box([](auto& map) {
                          emulator::tma_store(map, {0, 0, 0}, address_of(0));
                        })));
  EXPECT_TRUE(is_broken("negative", with_a_box([](auto& map) {
                          emulator::tma_store(map, {0, -1, 0, 0}, address_of(0));
                        })));
  EXPECT_TRUE(is_broken("rank 1 in a cluster of 1", with_a_box([](auto& map) {
                          ptx::tma_load_multicast(address_of(0), map, {}, barrier(), 3, false);
                        })));
  Tensor tensor({4, 1, 1, 1}, {4, 2, 1, 1});
  tensor.sizes[1] = 2;  // More than was allocated.
  const CUtensorMap map = tensor.encode();
  EXPECT_TRUE(is_broken("of global memory", with_a_box([&](auto&) { load_box(map); })));
  EXPECT_TRUE(is_broken("wait_for_earlier_kernels", on_hopper([&] { start_store(map); })));
}

TEST(TensorMap, IsRefusedWhereTheDriversManualSaysSo) {
  const auto changed = [](void (*change)(Tensor&)) {
    return [=] {
      Tensor tensor({64, 4}, {32, 2});
      change(tensor);
      tensor.encode();
    };
  };
  EXPECT_TRUE(is_kept(changed([](Tensor& t) { t.sizes[0] = 1ULL << 32, t.box = {256, 256}; })));
  EXPECT_TRUE(is_kept(changed([](Tensor& t) { t.strides[0] = (1ULL << 40) - 16, t.first = 4; })));
  EXPECT_TRUE(is_kept(changed([](Tensor& t) { t.swizzle = CU_TENSOR_MAP_SWIZZLE_128B; })));
  const std::pair<const char*, void (*)(Tensor&)> mistakes[] = {
      {"rank of 0", [](Tensor& t) { t.sizes.clear(); }},
      {"rank of 6", [](Tensor& t) { t.sizes.resize(6); }},
      {"no multiple of 16", [](Tensor& t) { t.first = 2; }},
      {"size of 0", [](Tensor& t) { t.sizes[1] = 0; }},
      {"size of 4294967297", [](Tensor& t) { t.sizes[1] = (1ULL << 32) + 1; }},
      {"stride of 264", [](Tensor& t) { t.strides[0] = 264; }},
      {"stride of 1099511627776", [](Tensor& t) { t.strides[0] = 1ULL << 40; }},
      {"box of 0", [](Tensor& t) { t.box[1] = 0; }},
      {"box of 257", [](Tensor& t) { t.box[1] = 257; }},
      {"line of 24 bytes", [](Tensor& t) { t.box[0] = 6; }},
      {"element stride of 0", [](Tensor& t) { t.steps[1] = 0; }},
      {"element stride of 9", [](Tensor& t) { t.steps[1] = 9; }},
      {"longer than its swizzle", [](Tensor& t) { t.swizzle = CU_TENSOR_MAP_SWIZZLE_64B; }},
      {"no swizzle 4", [](Tensor& t) { t.swizzle = CUtensorMapSwizzle(4); }},
      {"no data type 13", [](Tensor& t) { t.type = CUtensorMapDataType(13); }},
      {"integers", [](Tensor& t) { t.fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA; }},
      {"its own address", [](Tensor& t) {
         alignas(64) char room[256];
         t.encode_in(reinterpret_cast<CUtensorMap*>(room + 32));
       }}};
  for (const auto& [words, mistake] : mistakes) EXPECT_TRUE(is_broken(words, changed(mistake)));
}

}  // namespace
