// What wgmma computes, and its rules, kept and broken.

#include "hopper.hpp"

#include <heddle/backends/ptx/wgmma.hpp>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <bit>
#include <cmath>

namespace {

using Sums = Array<std::uint32_t, 16>;

constexpr int columns = 32;
constexpr int b_start = 16 * 1024;

/// A factor in one of the manual's canonical layouts.
struct Layout {
  int start;
  int swizzle = 128;  ///< In bytes, or 16 for none.
  bool mn_major = false;
  int leading = 2048;
  int stride = 1024;

  [[nodiscard]] std::uint64_t descriptor() const {
    const std::uint64_t mode = swizzle == 16 ? 0 : (swizzle == 128 ? 1 : (swizzle == 64 ? 2 : 3));
    return (address_of(start) & 0x3FFFF) >> 4 | std::uint64_t(leading) << 12 |
           std::uint64_t(stride) << 28 | mode << 62;
  }

  /// The place of an element of @p bytes.
  [[nodiscard]] char* at(int mn, int k, int bytes) const {
    const int line = mn_major ? k : mn;
    const int byte = (mn_major ? mn : k) * bytes;
    const bool exchanged = mn_major && swizzle == 16;
    const int plain = start + line / 8 * (exchanged ? leading : stride) + line % 8 * swizzle +
                      byte / swizzle * (exchanged ? stride : leading) + byte % swizzle;
    return byte_at(plain ^ plain / 128 % (swizzle / 16) * 16);
  }
};

void start_wgmma(const std::string& form, const char* options, Sums& sums, const Layout& a = {0},
                 const Layout& b = {b_start}, bool add = false, int words = 16) {
  thread_local const emulator::GroupProduct* product = nullptr;
  thread_local std::string decoded;
  if (const std::string name = form + options + char(words); name != decoded) {
    product = &emulator::decode_wgmma(("wgmma.mma_async.sync.aligned.m64" + form).c_str(), options,
                                      words);
    decoded = name;
  }
  emulator::wgmma(*product, &sums[0], a.descriptor(), b.descriptor(), add);
}

/// Small integers that every type holds, and that no row or column repeats soon.
template <class T>
int value_at(int mn, int k) {
  const int value = (mn * mn + 3 * mn * k + 5 * k + mn / 7) % 13;
  return std::is_unsigned_v<T> ? 20 * value : value - 6;
}

template <class T>
void fill_factor(const Layout& layout, int rows) {
  for (int k = 0; k < int(32 / sizeof(T)) && ptx::thread_index() < rows; ++k) {
    ptx::store_shared(layout.at(ptx::thread_index(), k, sizeof(T)),
                      T(float(value_at<T>(ptx::thread_index() + rows, k))));
  }
}

/// Checks two instructions: the first replaces the sums, and the second adds to them.
template <class A, class B, class Sum>
void expect_product(const std::string& form, const char* options, const Layout& a = {0},
                    const Layout& b = {b_start}, int sign = 1) {
  int wrong = 0;
  const auto body = [&] {
    fill_factor<A>(a, 64);
    fill_factor<B>(b, columns);
    ptx::fence_proxy_async();
    ptx::sync_block();
    Sums sums{1, 2, 3};
    ptx::wgmma_fence();
    for (const bool add : {false, true})
      start_wgmma(form, options, sums, a, b, add, 4 * sizeof(Sum));
    ptx::wgmma_commit();
    ptx::wgmma_wait<0>();
    Sum got[16];
    std::memcpy(static_cast<void*>(got), &sums, sizeof(got));
    for (int i = 0; i < 16; ++i) {
      const int row = ptx::thread_index() / 32 * 16 + ptx::lane_index() / 4 + i % 4 / 2 * 8;
      const int column = i / 4 * 8 + ptx::lane_index() % 4 * 2 + i % 2;
      int want = 0;
      for (int k = 0; k < int(32 / sizeof(A)); ++k) {
        want += 2 * sign * value_at<A>(row + 64, k) * value_at<B>(column + columns, k);
      }
      wrong += float(got[i]) == float(want) ? 0 : 1;
    }
  };
  EXPECT_EQ(fault_of(on_hopper<128>(body, 2)), "") << form;
  EXPECT_EQ(wrong, 0) << form << options << ", swizzles " << a.swizzle << " and " << b.swizzle;
}

TEST(Wgmma, MultipliesEachType) {
  expect_product<__half, __half, float>("n32k16.f32.f16.f16", ", 1, 1, 0, 0");
  expect_product<__half, __half, __half>("n32k16.f16.f16.f16", ", 1, 1, 0, 0");
  expect_product<__nv_bfloat16, __nv_bfloat16, float>("n32k16.f32.bf16.bf16", ", -1, -1, 0, 0");
  expect_product<float, float, float>("n32k8.f32.tf32.tf32", ", 1, -1", {0}, {b_start}, -1);
  expect_product<__nv_fp8_e4m3, __nv_fp8_e5m2, float>("n32k32.f32.e4m3.e5m2", ", 1, 1");
  expect_product<std::int8_t, std::uint8_t, int>("n32k32.s32.s8.u8", "");
  expect_product<std::uint8_t, std::int8_t, int>("n32k32.s32.u8.s8", "");
}

TEST(Wgmma, FollowsEachLayout) {
  for (const int swizzle : {16, 32, 64, 128}) {
    // A K-major factor may start further along its swizzled lines.
    const Layout along_k{swizzle > 32 ? 32 : 0, swizzle, false, 512, 1024};
    const Layout across_k{0, swizzle, true, swizzle == 16 ? 512 : 2048, 1024};
    const auto right = [](Layout layout) { return layout.start += b_start, layout; };
    expect_product<__half, __half, float>("n32k16.f32.f16.f16", ", 1, 1, 0, 1", along_k,
                                          right(across_k));
    expect_product<__half, __half, float>("n32k16.f32.f16.f16", ", 1, 1, 1, 0", across_k,
                                          right(along_k));
  }
}

/// The first sum of @p first + @p a * @p b, where the other terms are 0.
template <class T>
float one_term(const std::string& form, float first, float a, float b) {
  float result = 0;
  const auto body = [&] {
    for (int k = 0; k < int(32 / sizeof(T)) && is_thread(0); ++k) {
      ptx::store_shared(Layout{0}.at(0, k, sizeof(T)), T(k == 0 ? a : 0));
      ptx::store_shared(Layout{b_start}.at(0, k, sizeof(T)), T(k == 0 ? b : 0));
    }
    ptx::fence_proxy_async();
    ptx::sync_block();
    Sums sums{std::bit_cast<std::uint32_t>(first)};
    ptx::wgmma_fence();
    start_wgmma(form, ", 1, 1", sums, {0}, {b_start}, true);
    ptx::wgmma_commit();
    ptx::wgmma_wait<0>();
    if (is_thread(0)) result = std::bit_cast<float>(sums[0]);
  };
  EXPECT_EQ(fault_of(on_hopper<128>(body)), "");
  return result;
}

TEST(Wgmma, CutsItsFactorsAndSums) {
  EXPECT_EQ(one_term<float>("n32k8.f32.tf32.tf32", 0, 1 + 0x1.cp-10F, 1), 1 + 0x1p-10);
  EXPECT_EQ(one_term<float>("n32k8.f32.tf32.tf32", 1, 0x1.cp-23F, 1), 1 + 0x1p-23);
  EXPECT_EQ(one_term<__nv_fp8_e4m3>("n32k32.f32.e4m3.e4m3", 8192, 1.75, 1), 8193);
  EXPECT_EQ(one_term<__nv_fp8_e4m3>("n32k32.f32.e4m3.e4m3", 0, 448, -0x1p-9F), -0.875);
}

void multiply(Sums& sums, const Layout& a = {0}) {
  start_wgmma("n32k16.f32.f16.f16", ", 1, 1, 0, 0", sums, a);
}
void start_group(Sums& sums) { ptx::wgmma_fence(), multiply(sums), ptx::wgmma_commit(); }
void run_group(Sums& sums) { start_group(sums), ptx::wgmma_wait<0>(); }

/// A warpgroup stores its factors, does @p then, and runs @p body.
std::function<void()> with_factors(
    const std::function<void(Sums&)>& body,
    void (*then)() = [] { ptx::fence_proxy_async(), ptx::sync_block(); }) {
  return on_hopper<128>([=] {
    set_up({1});
    fill_factor<__half>({0}, 64);
    fill_factor<__half>({b_start}, columns);
    then();
    Sums sums{};
    body(sums);
  });
}

TEST(Wgmma, NeedsABarrierAndAProxyFenceAfterOrdinaryStores) {
  EXPECT_TRUE(is_kept(with_factors(run_group)));
  EXPECT_TRUE(is_broken("no proxy fence", with_factors(run_group, ptx::sync_block)));
  EXPECT_TRUE(is_broken("race", with_factors(run_group, ptx::fence_proxy_async)));
}

TEST(Wgmma, HoldsItsFactorsUntilEachWarpHasWaited) {
  for (const int offset : {0, b_start}) {
    const auto overwrite_after = [offset](void (*wait)()) {
      return with_factors([=](Sums& sums) {
        start_group(sums), ptx::wgmma_commit(), wait();
        if (is_thread(127)) ptx::store_shared(byte_at(offset), 0);
        ptx::wgmma_wait<0>();
      });
    };
    EXPECT_TRUE(is_kept(overwrite_after([] { ptx::wgmma_wait<1>(), ptx::sync_block(); })));
    EXPECT_TRUE(
        is_broken("a wgmma", overwrite_after([] { ptx::wgmma_wait<2>(), ptx::sync_block(); })));
    EXPECT_TRUE(
        is_broken("race", overwrite_after([] { ptx::sync_block(), ptx::wgmma_wait<0>(); })));
  }
}

TEST(Wgmma, HoldsItsFactorsAgainstStoreAsync) {
  const auto send_after = [](void (*wait)()) {
    return with_factors([=](Sums& sums) {
      start_group(sums), wait();
      if (!is_thread(0)) return;
      ptx::mbarrier_arrive_expect_tx(barrier(), 16);
      ptx::store_async_cluster(address_of(b_start), {}, barrier(), 0);
      ptx::mbarrier_wait(barrier(), 0);
    });
  };
  EXPECT_TRUE(is_kept(send_after([] { ptx::wgmma_wait<0>(), sync_cluster(); })));
  EXPECT_TRUE(is_broken("race", send_after([] { sync_cluster(), ptx::wgmma_wait<0>(); })));
}

TEST(Wgmma, MayReadStrayRowsButTheirSumsAreLost) {
  EXPECT_TRUE(is_kept(on_hopper<128>([] {
    fill_factor<__half>({0}, 8);
    fill_factor<__half>({b_start}, columns);
    ptx::fence_proxy_async();
    ptx::sync_block();
    Sums sums{};
    start_group(sums);
    ptx::sync_block();
    for (int k = 0; k < 16 && is_thread(0); ++k) ptx::store_shared(Layout{0}.at(8, k, 2), short{});
    ptx::sync_block();
    ptx::wgmma_wait<0>();
    if (!is_thread(0)) return;
    EXPECT_FALSE(std::isnan(std::bit_cast<float>(sums[0])));
    EXPECT_TRUE(std::isnan(std::bit_cast<float>(sums[2])));
  })));
}

TEST(Wgmma, HoldsItsRegistersUntilItIsWaitedFor) {
  EXPECT_TRUE(is_kept(with_factors([](Sums& sums) {
    start_group(sums), start_group(sums), ptx::wgmma_wait<1>();
    EXPECT_TRUE(std::isnan(std::bit_cast<float>(sums[3])));
    ptx::wgmma_wait<0>();
    EXPECT_FALSE(std::isnan(std::bit_cast<float>(sums[3])));
  })));
  EXPECT_TRUE(is_broken("a register was written", with_factors([](Sums& sums) {
                          start_group(sums), sums[3] = 0, ptx::wgmma_wait<0>();
                        })));
  EXPECT_TRUE(is_broken("another shape", with_factors([](Sums& sums) {
                          start_group(sums);
                          start_wgmma("n16k16.f32.f16.f16", ", 1, 1, 0, 0", sums, {0}, {b_start},
                                      true, 8);
                        })));
  EXPECT_TRUE(is_broken("no wgmma_fence", with_factors([](Sums& sums) { multiply(sums); })));
  EXPECT_TRUE(is_broken("no wgmma_fence",
                        with_factors([](Sums& sums) { run_group(sums), multiply(sums); })));
  EXPECT_TRUE(is_broken("ended with a wgmma in flight", with_factors([](Sums& sums) {
                          ptx::wgmma_fence(), multiply(sums),
                              ptx::wgmma_wait<0>();  // It is in no group.
                        })));
}

/// A chain with its left factor in registers. Both of its steps read the same right factor.
template <bool... Transposed>
struct FromRegisters {
  static constexpr auto opcode =
      heddle::detail::Spelling{} + "wgmma.mma_async.sync.aligned.m64n32k16.f32.f16.f16";
  static constexpr auto options =
      ((heddle::detail::Spelling{} + ", 1, 1") + ... + (Transposed ? ", 1" : ", 0"));
  static constexpr int words = 16, b_step = 0;
};

/// The row of a factor or of the sums that has this thread's register @p i.
int row_of(int i) { return ptx::thread_index() / 32 * 16 + ptx::lane_index() / 4 + i % 2 * 8; }

/// This thread's share of a left factor of 64 x 32.
Array<std::uint32_t, 8> left_registers() {
  Array<std::uint32_t, 8> registers;
  for (int i = 0; i < 8; ++i) {
    const int k = i / 2 * 8 + ptx::lane_index() % 4 * 2;
    const __half pair[] = {value_at<__half>(row_of(i), k), value_at<__half>(row_of(i), k + 1)};
    std::memcpy(&registers[i], pair, 4);
  }
  return registers;
}

template <class Form>
void expect_product_from_registers(const Layout& b) {
  EXPECT_TRUE(is_kept(on_hopper<128>([&] {
    fill_factor<__half>(b, columns);
    ptx::fence_proxy_async();
    ptx::sync_block();
    Sums sums{1, 2, 3};
    ptx::wgmma_fence();
    ptx::wgmma_from_registers<Form>(sums, left_registers(),
                                    {b.descriptor(), b.descriptor() + Form::b_step}, false);
    ptx::wgmma_commit();
    ptx::wgmma_wait<0>();
    for (int i = 0; i < 16; ++i) {
      const int column = i / 4 * 8 + ptx::lane_index() % 4 * 2 + i % 2;
      int want = 0;
      for (int k = 0; k < 32; ++k)
        want += value_at<__half>(row_of(i / 2), k) * value_at<__half>(column + columns, k % 16);
      ASSERT_EQ(std::bit_cast<float>(sums[i]), want) << Form::options.letters;
    }
  })));
}

TEST(Wgmma, TakesItsLeftFactorFromRegisters) {
  expect_product_from_registers<FromRegisters<false>>({b_start});
  expect_product_from_registers<FromRegisters<true>>({b_start, 64, true});
}

template <class Form = FromRegisters<false>>
void chain(Sums& sums) {
  const std::uint64_t b = Layout{b_start}.descriptor();
  ptx::wgmma_from_registers<Form>(sums, {}, {b, b + Form::b_step}, true);
}

TEST(Wgmma, NeedsAFenceInEachGroupThatReadsRegisters) {
  const auto second_group_after = [](void (*between)()) {
    return with_factors([=](Sums& sums) {
      start_group(sums), between(), chain(sums), ptx::wgmma_commit(), ptx::wgmma_wait<0>();
    });
  };
  EXPECT_TRUE(is_kept(second_group_after(ptx::wgmma_fence)));
  EXPECT_TRUE(is_broken("since the last commit", second_group_after([] {})));
  EXPECT_TRUE(is_broken("from a descriptor", with_factors(chain<FromRegisters<false, false>>)));
}

TEST(Wgmma, IsTheSameInTheWholeWarpgroup) {
  const auto differing = [](int first) {
    return with_factors([=](Sums& sums) {
      ptx::wgmma_fence(), multiply(sums, {ptx::thread_index() < first ? 0 : 32});
      ptx::wgmma_commit(), ptx::wgmma_wait<0>();
    });
  };
  EXPECT_TRUE(is_kept(differing(128)));
  EXPECT_TRUE(is_broken("gives wgmma other operands", differing(127)));
  EXPECT_TRUE(is_broken("another warp of the warpgroup", differing(96)));
  EXPECT_TRUE(is_broken("whole warpgroup", on_hopper(ptx::wgmma_fence)));
}

TEST(Wgmma, ChecksItsFormAndDescriptors) {
  const auto decode = [](const std::string& form, const char* options, int words) {
    return [=] {
      emulator::decode_wgmma(("wgmma.mma_async.sync.aligned.m64" + form).c_str(), options, words);
    };
  };
  EXPECT_TRUE(is_kept(decode("n40k8.f32.tf32.tf32", ", 1, 1", 20)));
  EXPECT_TRUE(is_broken("takes 20 registers", decode("n40k8.f32.tf32.tf32", ", 1, 1", 16)));
  EXPECT_TRUE(is_broken("no instruction", decode("n40k8.f32.tf32.tf32", ", 1, 1, 1, 0", 20)));
  EXPECT_TRUE(is_broken("no instruction", decode("n40k32.s32.s8.s8", "", 20)));
  EXPECT_TRUE(is_broken("no instruction", decode("n264k8.f32.tf32.tf32", ", 1, 1", 132)));
  const auto from = [](Layout a) {
    return with_factors([=](Sums& sums) { ptx::wgmma_fence(), multiply(sums, a); });
  };
  EXPECT_TRUE(is_broken("misaligned", from({128})));
  EXPECT_TRUE(is_broken("out of bounds", from({28 * 1024, 128, false, 16, 4096})));
  EXPECT_TRUE(is_broken("outside its fields", from({0, 128, false, 1 << 18})));
  const emulator::Scope ampere({.trace = false});
  EXPECT_THROW(launch<128>(ptx::wgmma_fence), emulator::Fault);
}

}  // namespace
