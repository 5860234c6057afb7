/// @file
/// The instructions that Hopper's kernel adds. Each means what the wrapper of the same name means.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <initializer_list>
#include <source_location>

namespace heddle::emulator {

int cluster_rank();
int cluster_index();
int cluster_count();
void cluster_arrive_relaxed();
void cluster_wait(std::source_location place);
void named_barrier_sync(int id, int threads, bool aligned, std::source_location place);
void named_barrier_arrive(int id, int threads);
bool elect_one();
int uniform(int value);
void shuffle(void* value, int bytes, int lane);
void setmaxnreg(int from, int to);

void mbarrier_init(std::uint32_t barrier, int arrivals);
void fence_mbarrier_init();
/// Arrives at @p barrier in the cluster's block number @p rank, and announces @p bytes.
void mbarrier_arrive(std::uint32_t barrier, int rank, int bytes);
void mbarrier_wait(std::uint32_t barrier, int parity, std::source_location place);
/// Sends the 16 bytes at @p words to @p address in the cluster's block number @p rank.
void store_async(std::uint32_t address, const void* words, std::uint32_t barrier, int rank);

/// The driver's `cuTensorMapEncodeTiled`. Where that returns an error, this throws a Fault.
CUresult encode_tensor_map(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* data,
                           const cuuint64_t* sizes, const cuuint64_t* strides,
                           const cuuint32_t* box, const cuuint32_t* steps,
                           CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                           CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill);

/// Where a box starts: a coordinate for each dimension of its map, the contiguous one first.
using Coordinates = std::initializer_list<int>;

void prefetch_tensor_map(const CUtensorMap& map);
void tma_prefetch(const CUtensorMap& map, Coordinates corner);
/// Loads a box into each of the cluster's @p blocks, a bit for each.
void tma_load(std::uint32_t to, const CUtensorMap& map, Coordinates corner, std::uint32_t barrier,
              std::uint32_t blocks);
void tma_store(const CUtensorMap& map, Coordinates corner, std::uint32_t from);
void tma_store_commit();
void tma_store_wait_read(int pending);
void fence_proxy_async();

/// One form of wgmma.
struct GroupProduct;

/// The wgmma that PTX spells @p opcode, with @p options after its operands and @p words of sums.
const GroupProduct& decode_wgmma(const char* opcode, const char* options, int words);

void wgmma(const GroupProduct& product, std::uint32_t* sums, std::uint64_t a, std::uint64_t b,
           bool add);
/// The same with the left factor in four registers of each lane, which are read at once.
void wgmma_from_registers(const GroupProduct& product, std::uint32_t* sums, const std::uint32_t* a,
                          std::uint64_t b, bool add);
void wgmma_fence();
void wgmma_commit();
void wgmma_wait(int pending);

}  // namespace heddle::emulator
