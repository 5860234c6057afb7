/// @file
/// The emulator's instruction set. The shadow headers forward to it, so that the work is compiled
/// once, with optimisation, and not again in every test.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::emulator {

/// One launch.
struct Grid {
  int blocks;           ///< Blocks in the grid.
  int threads;          ///< Threads in each.
  int shared_bytes;     ///< Shared memory for each.
  int cluster;          ///< Blocks in a cluster.
  int built_for;        ///< The architecture of the code: it decides which instructions exist.
  bool sm_90a = false;  ///< Whether that code may use what only Hopper has.
  bool compiled;        ///< Whether that code holds the kernel.
  const void* kernel;   ///< The function object.
  void (*call)(const void*);  ///< Calls it.
};

/// Runs every block of @p grid to its end, one cluster at a time. Throws a Fault.
void run(const Grid& grid);

// The rest is called by a kernel's threads, and means what the wrapper of the same name means.

/// The architecture of the running code.
int built_for();

int thread_index();
int lane_index();
int warp_index();
int block_index();
int block_count();
void sync_block();
void sync_warp();
void wait_for_earlier_kernels();
unsigned take_ticket(unsigned* counter);
void wait_for_turn(const unsigned* flag, unsigned turn);
void pass_turn(unsigned* flag, unsigned turn);

char* shared_memory();
std::uint32_t shared_address(const void* pointer);
void load_shared(void* value, const char* from, int bytes);
void store_shared(char* to, const void* value, int bytes);
void load_global(void* value, const char* from, int bytes);
void store_global(char* to, const void* value, int bytes);
void prefetch_l2(const char* address);
void ldmatrix(void* registers, const char* row, bool transpose);
void stmatrix(std::uint32_t row, void* registers, bool transpose);

void copy_async(char* to, const char* from, int bytes, int valid, bool wanted);
void commit_copies();
void wait_for_copies(int pending);

std::int32_t dp4a(std::uint32_t a, bool a_signed, std::uint32_t b, bool b_signed, std::int32_t sum);
std::uint32_t prmt(std::uint32_t low, std::uint32_t high, std::uint32_t selector);
std::uint32_t round_to_tf32(float x);

/// A warp-wide matrix instruction: its shape, its types and which lane holds which element.
struct Product;

/// The `mma.sync` that PTX spells @p opcode, given registers of these sizes in each lane.
const Product& decode_mma(const char* opcode, int a_bytes, int b_bytes, int c_bytes);

/// The WMMA product of this shape and these types, in PTX's names. @p xor_bits is for `b1`.
const Product& decode_wmma(int m, int n, int k, const char* a, const char* b, const char* sum,
                           bool xor_bits);

/// @p c += @p a * @p b, where each points to this lane's registers.
void multiply(const Product& product, void* c, const void* a, const void* b);

/// The matrix that a WMMA fragment holds, as it lies in shared memory.
struct WmmaMatrix {
  int rows;      ///< Its rows.
  int columns;   ///< Its columns.
  int bits;      ///< The width of an element.
  bool by_rows;  ///< Whether it is row-major.
};

void wmma_load(void* registers, const WmmaMatrix& matrix, const char* from, int stride);
void wmma_store(char* to, int stride, const WmmaMatrix& matrix, const void* registers);

}  // namespace heddle::emulator
