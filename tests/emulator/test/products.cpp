// The matrix instructions, against single cells of the PTX manual's figures.

#include "kernel.hpp"

#include <heddle/backends/ptx/arithmetic.hpp>
#include <heddle/backends/ptx/ldmatrix.hpp>
#include <heddle/backends/ptx/mma.hpp>
#include <heddle/backends/ptx/wmma.hpp>

#include <gtest/gtest.h>

#include <bit>
#include <vector>

namespace {

using heddle::b1, heddle::bf16, heddle::f16, heddle::s4, heddle::u4;
using heddle::backends::MmaForm;
using heddle::detail::bits_of, heddle::detail::convert, heddle::detail::widen;

/// An element of a fragment: "T5: a3" in the manual's figures is {5, 3}.
struct Cell {
  int lane;
  int i;
};

/// This lane's registers of a factor that is @p value in @p cell and zero elsewhere.
template <class T, int Elements>
auto one_hot(Cell cell, float value) {
  Array<std::uint32_t, Elements * bits_of<T> / 32> registers{};
  const auto element = convert<T>(value);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &element, sizeof(element));
  bits <<= cell.i * bits_of<T> % 8;
  if (ptx::lane_index() == cell.lane) {
    std::memcpy(reinterpret_cast<char*>(&registers) + cell.i * bits_of<T> / 8, &bits,
                sizeof(element));
  }
  return registers;
}

/// The sums, lane by lane, that begin as @p start after one instruction on one-hot factors.
template <class Form, int Lanes = 32>
std::vector<double> sums(Cell a, float x, Cell b, float y, double start = 0) {
  constexpr int each = Form::m * Form::n / Lanes;
  std::vector<double> all(32 * each);
  launch([&] {
    Array<typename Form::Sum, each> c;
    for (auto& sum : c.values) sum = convert<typename Form::Sum>(start);
    ptx::mma<Form>(c, one_hot<typename Form::A, Form::m * Form::k / Lanes>(a, x),
                   one_hot<typename Form::B, Form::k * Form::n / Lanes>(b, y));
    for (int i = 0; i < each; ++i) all[ptx::lane_index() * each + i] = widen(c[i]);
  });
  return all;
}

/// Expects cells @p a and @p b to meet in cell @p c and nowhere else.
template <class Form, int Lanes = 32>
void expect_meeting(Cell a, Cell b, Cell c, float x = -3, float y = 5) {
  const std::vector<double> all = sums<Form, Lanes>(a, x, b, y);
  std::vector<double> expected(all.size());
  expected[c.lane * all.size() / 32 + c.i] = x * y;
  EXPECT_EQ(all, expected) << Form::opcode.letters;
}

TEST(Mma, SpreadsFragmentsOverGroupsOfFourLanes) {
  const emulator::Scope hopper({.gpu = {900, 1, 4096}});
  // Row 9 (or 1 of 8) of a meets column 5 of b in lane 6, at the end of the second lane's k.
  expect_meeting<MmaForm<16, 8, 8, f16, f16, float>>({5, 3}, {21, 1}, {6, 3});
  expect_meeting<MmaForm<16, 8, 16, f16, f16, f16>>({5, 7}, {21, 3}, {6, 3});
  expect_meeting<MmaForm<16, 8, 16, bf16, bf16, float>>({5, 3}, {21, 1}, {6, 3});
  expect_meeting<MmaForm<16, 8, 8, float, float, float>>({5, 1}, {21, 0}, {6, 3});
  expect_meeting<MmaForm<16, 8, 8, double, double, double>>({5, 2}, {21, 1}, {6, 1});
  expect_meeting<MmaForm<8, 8, 4, double, double, double>>({5, 0}, {21, 0}, {6, 1});
  expect_meeting<MmaForm<8, 8, 16, int8_t, uint8_t, int>>({5, 3}, {21, 3}, {6, 1}, -128, 255);
  expect_meeting<MmaForm<16, 8, 32, uint8_t, int8_t, int>>({5, 7}, {21, 3}, {6, 3}, 255, -128);
  expect_meeting<MmaForm<8, 8, 32, s4, u4, int>>({5, 7}, {21, 7}, {6, 1}, -8, 15);
  expect_meeting<MmaForm<16, 8, 64, u4, s4, int>>({5, 23}, {21, 15}, {6, 1}, 15, -8);
  expect_meeting<MmaForm<8, 8, 128, b1, b1, int>>({5, 31}, {21, 31}, {6, 1}, 1, 1);
  expect_meeting<MmaForm<16, 8, 256, b1, b1, int>>({5, 127}, {21, 63}, {6, 3}, 1, 1);
}

TEST(Mma, SpreadsVoltasFragmentsOverQuadPairs) {
  // In the second product, a(6, 1) and b(1, 3) meet in c(6, 3).
  expect_meeting<MmaForm<8, 8, 4, f16, f16, f16, false, true, true>, 8>({22, 1}, {7, 1}, {22, 3});
  expect_meeting<MmaForm<8, 8, 4, f16, f16, f16, false, true, false>, 8>({22, 1}, {5, 3}, {22, 3});
  expect_meeting<MmaForm<8, 8, 4, f16, f16, float, false, false, true>, 8>({21, 2}, {7, 1},
                                                                           {22, 3});
  // And a(1, 2) and b(2, 6) in c(1, 6).
  expect_meeting<MmaForm<8, 8, 4, f16, f16, float, false, false, false>, 8>({6, 1}, {22, 2},
                                                                            {7, 4});
}

TEST(Mma, CountsDifferingBits) {
  const auto all = sums<MmaForm<8, 8, 128, b1, b1, int, true>>({0, 0}, 1, {0, 0}, 1);
  EXPECT_EQ(all[0], 0);  // Row 0 and column 0 are equal.
  EXPECT_EQ(all[1], 1);  // Column 1 is empty.
  EXPECT_EQ(all[9], 0);  // So is row 1.
}

TEST(Mma, CutsTf32AndFloatSumsAndWrapsIntegers) {
  using Tf32 = MmaForm<16, 8, 8, float, float, float>;
  EXPECT_EQ(sums<Tf32>({}, 1 + 0x7p-12F, {}, 1)[0], 1 + 0x1p-10);
  EXPECT_EQ(sums<Tf32>({}, 0x7p-25F, {}, 1, 1)[0], 1 + 0x1p-23);
  EXPECT_EQ((sums<MmaForm<8, 8, 16, int8_t, int8_t, int>>({}, 1, {}, 1, INT32_MAX)[0]), INT32_MIN);
}

/// A product of e4m3 and e5m2.
struct Fp8Form {
  using A = heddle::e4m3;
  using B = heddle::e5m2;
  using Sum = float;
  static constexpr int m = 16, n = 8, k = 32;
  static constexpr struct {
    const char* letters;
  } opcode{"mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32"};
};

TEST(Mma, MultipliesFp8FromAdaOnAndCutsItsSums) {
  {
    const emulator::Scope ampere({.trace = false});
    launch([] { EXPECT_FALSE(ptx::has_fp8_mma()); });
    EXPECT_THROW(sums<Fp8Form>({}, 1, {}, 1), emulator::Fault);
  }
  const emulator::Scope ada({.gpu = emulator::ada});
  launch([] { EXPECT_TRUE(ptx::has_fp8_mma()); });
  expect_meeting<Fp8Form>({5, 7}, {21, 3}, {6, 3}, -448, 0x1p-16F);
  expect_meeting<Fp8Form>({5, 11}, {21, 7}, {6, 1}, 1.125, 57344);
  EXPECT_EQ(sums<Fp8Form>({}, 1.75, {}, 1, 8192)[0], 8193);
}

TEST(Arithmetic, FollowsTheManual) {
  launch([] {
    EXPECT_EQ(std::bit_cast<float>(ptx::round_to_tf32(-1 - 0x1p-11F)), -1 - 0x1p-10F);
    EXPECT_EQ((ptx::dp4a<int8_t, uint8_t>(0xFF000002, 0xFF000003, 10)), 10 - 255 + 6);
    EXPECT_EQ(ptx::funnel_shift(0x44332211, 0x88776655, 8), 0x55443322U);
    EXPECT_EQ(ptx::prmt(0x44332211, 0x88776655, 0xFFFF'0527), 0x11663388U);
    EXPECT_EQ(ptx::prmt(0x44332211, 0x88776655, 0x7F8E), 0x88FF0000U);
  });
}

TEST(Ldmatrix, GivesEachGroupOfLanesARowOrAColumn) {
  launch([] {
    const int lane = ptx::lane_index();
    char* row = ptx::shared_memory() + 16 * lane;
    for (int i = 0; i < 8; ++i) ptx::store_shared(row + 2 * i, std::uint16_t(lane << 4 | i));
    ptx::sync_warp();
    const auto plain = ptx::ldmatrix<false>(row);
    const auto transposed = ptx::ldmatrix<true>(row);
    if (lane != 13) return;
    EXPECT_EQ(plain[2], 0x0133'0132U);       // Row 19, values 2 and 3.
    EXPECT_EQ(transposed[2], 0x0133'0123U);  // Rows 18 and 19, value 3.
  });
}

TEST(Wmma, MultipliesThroughScrambledFragments) {
  const auto a_at = [](int i, int k) { return (3 * i + k) % 11 - 5; };
  const auto b_at = [](int k, int j) { return (5 * k + j) % 7 - 3; };
  launch([&] {
    using Wmma = ptx::Wmma<32, 8, 16>;
    char* a_tile = ptx::shared_memory();  // Column-major, as is b.
    char* b_tile = a_tile + 1024;
    char* c_tile = a_tile + 2048;
    const int i = ptx::lane_index();
    for (int k = 0; k < 16; ++k) {
      ptx::store_shared(a_tile + 2 * (32 * k + i), convert<f16>(a_at(i, k)));
      if (i < 8) ptx::store_shared(b_tile + 2 * (24 * i + k), convert<f16>(b_at(k, i)));
    }
    ptx::sync_warp();
    Wmma::Factor<f16, true, false> a;
    Wmma::Factor<f16, false, true> b;
    Wmma::Accumulator<float> c{};
    a.load(a_tile, 32);
    b.load(b_tile, 24);
    c.add_product(a, b);
    c.store(c_tile, 12);
    ptx::sync_warp();
    for (int j = 0; j < 8; ++j) {
      int expected = 0;
      for (int k = 0; k < 16; ++k) expected += a_at(i, k) * b_at(k, j);
      EXPECT_EQ(ptx::load_shared<float>(c_tile + 4 * (12 * i + j)), expected);
    }
  });
}

}  // namespace
