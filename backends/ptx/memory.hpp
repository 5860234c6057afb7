/// @file
/// Loads and stores of up to 16 bytes an instruction.
///
/// A value of 1, 2, 4, 8 or 16 bytes moves in one access and needs an address aligned to its size.
/// A longer one moves in accesses of 16 bytes.
#pragma once

#include <heddle/core/utility.hpp>

namespace heddle::backends::ptx {

/// @addtogroup ptx
/// @{

/// The type of one access to a value of @p Bytes.
template <int Bytes>
using Access = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t,
                                          std::conditional_t<Bytes == 8, uint2, uint4>>>>;

/// A @p Value as the accesses that move it.
template <class Value>
using Accesses = Array<Access<sizeof(Value)>, (sizeof(Value) + 15) / 16>;

#ifdef __CUDACC__

/// The block's shared memory. It starts on 1024 bytes unless a functor has static shared memory,
/// which `launch` looks out for. To declare that here would pad the user's own kernels too.
HEDDLE_DEVICE char* shared_memory() {
  extern __shared__ __align__(16) char heddle_shared_memory[];
  return heddle_shared_memory;
}

/// The 32-bit address by which instructions name a place in shared memory.
HEDDLE_DEVICE std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// The place at @p offset in the block's shared memory, as one address that nvcc cannot take apart.
/// A load adds a warp's uniform register to a lane's own for nothing, but not two of them.
HEDDLE_DEVICE char* shared_memory_at(int offset) {
  std::uint32_t address = shared_address(shared_memory()) + offset;
  asm("" : "+r"(address));
  return static_cast<char*>(__cvta_shared_to_generic(address));
}

/// Reads shared memory.
template <class Value>
HEDDLE_DEVICE Value load_shared(const char* from) {
  Accesses<Value> parts;
  HEDDLE_UNROLL
  for (int i = 0; i < parts.size; ++i) {
    parts[i] = reinterpret_cast<const Access<sizeof(Value)>*>(from)[i];
  }
  return detail::bit_cast<Value>(parts);
}

/// Writes shared memory.
template <class Value>
HEDDLE_DEVICE void store_shared(char* to, const Value& value) {
  const auto parts = detail::bit_cast<Accesses<Value>>(value);
  HEDDLE_UNROLL
  for (int i = 0; i < parts.size; ++i) reinterpret_cast<Access<sizeof(Value)>*>(to)[i] = parts[i];
}

/// Reads global memory.
template <class Value>
HEDDLE_DEVICE Value load_global(const char* from) {
  __builtin_assume(__isGlobal(from));
  return ptx::load_shared<Value>(from);
}

/// Reads 16 bytes of global memory into @p words, if they are @p wanted.
///
/// Without a branch the compiler works the address out early, and L2 fetches the rest of the line.
/// Volta has neither that prefetch nor the registers for the addresses.
HEDDLE_DEVICE void load_global_if(Array<std::uint32_t, 4>& words, const char* from, bool wanted) {
#if __CUDA_ARCH__ >= 750
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %5, 0;"
      " @p ld.global.L2::128B.v4.b32 {%0, %1, %2, %3}, [%4]; }"
      : "+r"(words[0]), "+r"(words[1]), "+r"(words[2]), "+r"(words[3])
      : "l"(from), "r"(static_cast<int>(wanted)));
#else
  if (wanted) words = load_global<Array<std::uint32_t, 4>>(from);
#endif
}

/// The same for one element of up to 4 @p Bytes, which fills @p word with zeros above it.
template <int Bytes>
HEDDLE_DEVICE void load_global_if(std::uint32_t& word, const char* from, bool wanted) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.u%3 %0, [%1]; }"
               : "+r"(word)
               : "l"(from), "r"(static_cast<int>(wanted)), "n"(8 * Bytes));
}

/// The same for 8 bytes.
HEDDLE_DEVICE void load_global_if(Array<std::uint32_t, 2>& words, const char* from, bool wanted) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %3, 0; @p ld.global.v2.b32 {%0, %1}, [%2]; }"
               : "+r"(words[0]), "+r"(words[1])
               : "l"(from), "r"(static_cast<int>(wanted)));
}

/// Starts to fetch the sector at @p address into L2, which is safe while others still write there.
HEDDLE_DEVICE void prefetch_l2(const char* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Writes global memory.
template <class Value>
HEDDLE_DEVICE void store_global(char* to, const Value& value) {
  const auto parts = detail::bit_cast<Accesses<Value>>(value);
  HEDDLE_UNROLL
  for (int i = 0; i < parts.size; ++i) {
    __stwb(reinterpret_cast<Access<sizeof(Value)>*>(to) + i, parts[i]);
  }
}

#else

/// @cond
// Plain C++ names them in templates that it never uses.
template <class Value>
Value load_global(const char* from);
template <class Value>
void store_global(char* to, const Value& value);
/// @endcond

#endif

/// @}

}  // namespace heddle::backends::ptx
