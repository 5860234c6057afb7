/// @file
/// Hopper's asynchronous matrix multiply-accumulate, which four warps issue together.
#pragma once

#include <heddle/core/spelling.hpp>
#include <heddle/core/utility.hpp>

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include <boost/preprocessor/arithmetic/dec.hpp>
#include <boost/preprocessor/arithmetic/inc.hpp>
#include <boost/preprocessor/repetition/repeat.hpp>
#include <boost/preprocessor/stringize.hpp>
#endif

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// Comes before a batch of wgmma, so that they see what other instructions did to their registers.
HEDDLE_DEVICE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

/// Closes a group: the wgmma that this warp issued since the last one.
HEDDLE_DEVICE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits until at most the newest @p Pending of this warp's groups are still running.
template <int Pending>
HEDDLE_DEVICE void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Keeps the compiler from reading an accumulator's register before the wait that comes first.
HEDDLE_DEVICE void wgmma_fence_register(std::uint32_t& word) {
  asm volatile("" : "+r"(word)::"memory");
}

/// The wgmma instructions in a chain.
inline constexpr int wgmma_chain = 4;

/// Starts a chain of the instruction that @p Form names, along k: @p d = @p a * @p b, plus @p d if
/// @p add is set. They are one statement, which spares the compiler most of its time.
/// @tparam Form  has the `opcode`, the `options` that follow the operands, the count of `words`,
///               and `a_step` and `b_step`, by which the descriptors grow along the chain
/// @param d      holds the accumulator, in the `Form::words` words from number @p First on
/// @param a, b   descriptors of the factors in shared memory
template <class Form, int First = 0, int Words>
HEDDLE_DEVICE void wgmma([[maybe_unused]] Array<std::uint32_t, Words>& d,
                         [[maybe_unused]] std::uint64_t a, [[maybe_unused]] std::uint64_t b,
                         [[maybe_unused]] bool add) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  using Opcode = WordOf<Form::opcode>;
  using Options = WordOf<Form::options>;
  // Inline PTX has no lists, so the preprocessor writes out one statement for each length n. Its
  // operands are the n words of d, and then a, b, add, the opcode, the options and the two steps.
  // clang-format off
#define HEDDLE_PLACE(z, i, unused) "%" #i ", "
#define HEDDLE_WORD(z, i, unused) "+r"(d[First + i]),
#define HEDDLE_1(n) BOOST_PP_INC(n)
#define HEDDLE_2(n) HEDDLE_1(HEDDLE_1(n))
#define HEDDLE_3(n) HEDDLE_1(HEDDLE_2(n))
#define HEDDLE_4(n) HEDDLE_2(HEDDLE_2(n))
#define HEDDLE_AT(n) "%" BOOST_PP_STRINGIZE(n)
#define HEDDLE_CHAIN(one, next) one next one next one next one
#define HEDDLE_WGMMA(n)                                                                            \
  if constexpr (Form::words == n) {                                                                \
    asm volatile("{ .reg .pred add; .reg .b64 a, b; .reg .b32 a0, a1, b0, b1;"                     \
                 " mov.b64 {a0, a1}, " HEDDLE_AT(n) "; mov.b64 {b0, b1}, " HEDDLE_AT(HEDDLE_1(n))  \
                 "; setp.ne.b32 add, " HEDDLE_AT(HEDDLE_2(n)) ", 0;" HEDDLE_CHAIN(                 \
                   " mov.b64 a, {a0, a1}; mov.b64 b, {b0, b1}; " HEDDLE_AT(HEDDLE_3(n)) " {"       \
                   BOOST_PP_REPEAT(BOOST_PP_DEC(n), HEDDLE_PLACE, ~) HEDDLE_AT(BOOST_PP_DEC(n))    \
                   "}, a, b, add" HEDDLE_AT(HEDDLE_4(n)) ";",                                      \
                   " add.u32 a0, a0, " HEDDLE_AT(HEDDLE_1(HEDDLE_4(n))) "; add.u32 b0, b0, "       \
                   HEDDLE_AT(HEDDLE_2(HEDDLE_4(n))) "; setp.eq.b32 add, 0, 0;") " }"               \
                 : BOOST_PP_REPEAT(BOOST_PP_DEC(n), HEDDLE_WORD, ~) "+r"(d[First + n - 1])         \
                 : "l"(a), "l"(b), "r"(static_cast<int>(add)), "C"(Opcode::letters),               \
                   "C"(Options::letters), "n"(Form::a_step), "n"(Form::b_step));                   \
  }
  HEDDLE_WGMMA(4) HEDDLE_WGMMA(8) HEDDLE_WGMMA(12) HEDDLE_WGMMA(16) HEDDLE_WGMMA(20) HEDDLE_WGMMA(24)
  HEDDLE_WGMMA(28) HEDDLE_WGMMA(32) HEDDLE_WGMMA(36) HEDDLE_WGMMA(40) HEDDLE_WGMMA(44) HEDDLE_WGMMA(48)
  HEDDLE_WGMMA(52) HEDDLE_WGMMA(56) HEDDLE_WGMMA(60) HEDDLE_WGMMA(64) HEDDLE_WGMMA(72) HEDDLE_WGMMA(80)
  HEDDLE_WGMMA(88) HEDDLE_WGMMA(96) HEDDLE_WGMMA(104) HEDDLE_WGMMA(112) HEDDLE_WGMMA(120) HEDDLE_WGMMA(128)
  // clang-format on
#undef HEDDLE_WGMMA
#undef HEDDLE_CHAIN
#endif
}

/// The same for a chain of two, whose left factors are in registers: the first four of @p a, and
/// then the others. Each warp has its own 16 rows there, laid out as for `mma.sync`.
/// @param b  the descriptor of each one's right factor
template <class Form, int First = 0, int Words>
HEDDLE_DEVICE void wgmma_from_registers([[maybe_unused]] Array<std::uint32_t, Words>& d,
                                        [[maybe_unused]] const Array<std::uint32_t, 8>& a,
                                        [[maybe_unused]] const Array<std::uint64_t, 2>& b,
                                        [[maybe_unused]] bool add) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  using Opcode = WordOf<Form::opcode>;
  using Options = WordOf<Form::options>;
  // After the n words of d come the opcode, the options, add and the first b, then the two fours of
  // a, and last the second b.
  // clang-format off
#define HEDDLE_ONE(n, a, b, add)                                                                   \
  HEDDLE_AT(n) " {" BOOST_PP_REPEAT(BOOST_PP_DEC(n), HEDDLE_PLACE, ~) HEDDLE_AT(BOOST_PP_DEC(n))   \
  "}, {" HEDDLE_AT(a) ", " HEDDLE_AT(HEDDLE_1(a)) ", " HEDDLE_AT(HEDDLE_2(a)) ", "                 \
  HEDDLE_AT(HEDDLE_3(a)) "}, " HEDDLE_AT(b) ", " add HEDDLE_AT(HEDDLE_1(n)) ";"
#define HEDDLE_WGMMA(n)                                                                            \
  if constexpr (Form::words == n) {                                                                \
    asm volatile("{ .reg .pred add; setp.ne.b32 add, " HEDDLE_AT(HEDDLE_2(n)) ", 0; "              \
                 HEDDLE_ONE(n, HEDDLE_4(n), HEDDLE_3(n), "add")                                    \
                 HEDDLE_ONE(n, HEDDLE_4(HEDDLE_4(n)), HEDDLE_4(HEDDLE_4(HEDDLE_4(n))), "1") " }"   \
                 : BOOST_PP_REPEAT(BOOST_PP_DEC(n), HEDDLE_WORD, ~) "+r"(d[First + n - 1])         \
                 : "C"(Opcode::letters), "C"(Options::letters), "r"(static_cast<int>(add)),        \
                   "l"(b[0]), "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(a[4]), "r"(a[5]),    \
                   "r"(a[6]), "r"(a[7]), "l"(b[1]));                                               \
  }
  HEDDLE_WGMMA(8) HEDDLE_WGMMA(16) HEDDLE_WGMMA(24) HEDDLE_WGMMA(32) HEDDLE_WGMMA(40) HEDDLE_WGMMA(48)
  HEDDLE_WGMMA(56) HEDDLE_WGMMA(64) HEDDLE_WGMMA(72) HEDDLE_WGMMA(80) HEDDLE_WGMMA(88) HEDDLE_WGMMA(96)
  HEDDLE_WGMMA(104) HEDDLE_WGMMA(112) HEDDLE_WGMMA(120) HEDDLE_WGMMA(128)
  // clang-format on
#undef HEDDLE_WGMMA
#undef HEDDLE_ONE
#undef HEDDLE_AT
#undef HEDDLE_4
#undef HEDDLE_3
#undef HEDDLE_2
#undef HEDDLE_1
#undef HEDDLE_WORD
#undef HEDDLE_PLACE
#endif
}

/// @}

}  // namespace heddle::backends::ptx
