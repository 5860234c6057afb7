/// @file
/// The emulator's stand-in for the library's header of this name.
#pragma once

#include <emulator/instructions.hpp>
#include <heddle/core/utility.hpp>

namespace heddle::backends::ptx {

inline char* shared_memory() { return emulator::shared_memory(); }

inline std::uint32_t shared_address(const void* pointer) {
  return emulator::shared_address(pointer);
}

inline char* shared_memory_at(int offset) { return shared_memory() + offset; }

template <class Value>
Value load_shared(const char* from) {
  Value value;
  emulator::load_shared(&value, from, sizeof(Value));
  return value;
}

template <class Value>
void store_shared(char* to, const Value& value) {
  emulator::store_shared(to, &value, sizeof(Value));
}

template <class Value>
Value load_global(const char* from) {
  Value value;
  emulator::load_global(&value, from, sizeof(Value));
  return value;
}

template <int Words>
void load_global_if(Array<std::uint32_t, Words>& words, const char* from, bool wanted) {
  if (wanted) emulator::load_global(&words, from, sizeof(words));
}

template <int Bytes>
void load_global_if(std::uint32_t& word, const char* from, bool wanted) {
  if (!wanted) return;
  word = 0;
  emulator::load_global(&word, from, Bytes);
}

inline void prefetch_l2(const char* address) { emulator::prefetch_l2(address); }

template <class Value>
void store_global(char* to, const Value& value) {
  emulator::store_global(to, static_cast<const void*>(&value), sizeof(Value));
}

}  // namespace heddle::backends::ptx
