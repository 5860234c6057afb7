/// @file
/// Asks `explain` about calls on cards that are not there, and reads its answers.
#pragma once

#include <emulator/emulator.hpp>
#include <heddle/heddle.hpp>

#include <gmock/gmock.h>
#include <cuda/std/complex>

namespace language {

using namespace heddle;
using emulator::Gpu;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using s8 = std::int8_t;
using u8 = std::uint8_t;
using s32 = std::int32_t;
using c32 = cuda::std::complex<float>;
using c64 = cuda::std::complex<double>;

inline constexpr Gpu v100{700, 80, 96 * 1024, false, 6 << 20, 7.4, 2};
inline constexpr Gpu t4{750, 40, 64 * 1024, false, 4 << 20, 5.0, 32};
inline constexpr Gpu a100{800, 108, 163 * 1024, false, 40 << 20, 10.2, 2};
inline constexpr Gpu a10{860, 72, 99 * 1024, false, 6 << 20, 4.9, 64};
inline constexpr Gpu rtx4090{890, 128, 99 * 1024, false, 72 << 20, 3.1, 64};
inline constexpr Gpu h100{900, 132, 227 * 1024, true};
inline constexpr Gpu h100_without_flag{900, 132, 227 * 1024, false};

/// The name of a test's instance for one @p card.
inline std::string card_name(const testing::TestParamInfo<Gpu>& card) {
  return "sm" + std::to_string(card.param.architecture / 10);
}

/// `d = matmul(a, b)`, in the layouts that every instruction takes.
template <class A, class B = A, class D = A, class Layout = row_major>
inline constexpr auto product =
    gemm(matrix<"d", D, Layout> = matmul(matrix<"a", A, row_major>, matrix<"b", B, col_major>));

inline constexpr auto halves = product<f16>;
inline constexpr auto xor_bits = gemm(matrix<"d", s32, row_major> = xor_popcount(
                                          matrix<"a", b1, row_major>, matrix<"b", b1, col_major>));

/// More workspace than any of these calls can use.
inline constexpr std::size_t plenty = std::size_t{1} << 44;

/// A call of a description whose only operands are its factors and its output, all packed.
struct Question {
  Gpu gpu;
  Problem problem;
  std::size_t workspace = 0;  ///< Its bytes.
  bool move_a = false;        ///< Whether `a` starts one element past an aligned address.
  int sms = 1000;             ///< For `max_sms`.
};

/// Address number @p n of several that lie far apart. `explain` reads nothing through them.
template <class T>
auto* far_away(std::uintptr_t n) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<std::conditional_t<detail::Packed<T>, u8, T>*>(n << 48);
}

/// What @p function makes of the arguments of @p question, on its card.
template <class G>
auto put(auto function, const G& g, const Question& question) {
  using A = typename detail::Anatomy<G>::A;
  using B = typename detail::Anatomy<G>::B;
  using D = typename detail::Anatomy<G>::Output;
  const emulator::Scope card({.gpu = question.gpu});
  return function(g, question.problem,
                  A{}(far_away<typename A::Element>(1) + (question.move_a ? 1 : 0)),
                  B{}(far_away<typename B::Element>(2)), D{}(far_away<typename D::Element>(3)),
                  workspace(far_away<char>(4), question.workspace), max_sms(question.sms));
}

/// What `explain` says to @p question.
template <class G>
std::string ask(const G& g, const Question& question) {
  return put([](const auto&... all) { return explain(all...); }, g, question);
}

/// What `workspace_bytes` says to @p question.
template <class G>
std::size_t bytes_for(const G& g, const Question& question) {
  return put([](const auto&... all) { return workspace_bytes(all...); }, g, question);
}

/// The number that stands just before @p words in @p answer. Throws if there is none.
inline std::int64_t number_before(const std::string& answer, const char* words) {
  const std::size_t end = answer.find(words);
  if (end == std::string::npos) throw std::invalid_argument(words + (" is not in: " + answer));
  return std::stoll(answer.substr(answer.find_last_not_of("0123456789", end - 1) + 1));
}

/// The elements of the output in the tile that @p answer names.
inline std::int64_t tile_area(const std::string& answer) {
  const std::size_t cross = answer.find('x');
  return number_before(answer, "x") * std::stoll(answer.substr(cross + 1));
}

}  // namespace language
