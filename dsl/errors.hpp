/// @file
/// One class for each way in which a description or a call can be wrong.
///
/// Naming one costs nothing, so `supported` can look for them. `run` and `explain` instantiate the
/// first that applies and nothing else, and the compiler prints its message and its arguments.
#pragma once

/// The compile-time errors. Their names and texts may change between releases.
namespace heddle::errors {

/// @cond
template <class...>
inline constexpr bool never = false;

// What the arguments of an error stand for.
template <auto Name>
struct operand;
template <auto Name>
struct backend;
template <int N>
struct given;
template <int N>
struct limit;
template <int N>
struct needs_bytes;
template <int N>
struct limit_bytes;
template <int N>
struct needs_registers;
template <int N>
struct threads;
template <int M, int N, int K>
struct tile;
template <int M, int N, int K>
struct warps;
template <int M, int N, int K>
struct step;

#define HEDDLE_ERROR(name, message)                     \
  template <class... Facts>                             \
  struct name {                                         \
    static_assert(never<Facts...>, "heddle: " message); \
  }

// The expression.
HEDDLE_ERROR(not_a_description,
             "the first argument must be a description: make one with gemm(output = expression)");
HEDDLE_ERROR(not_an_assignment, "gemm takes an assignment: write gemm(output = expression)");
HEDDLE_ERROR(output_not_a_matrix,
             "the output must be a matrix<name, T, layout>, not a vector or a scalar");
HEDDLE_ERROR(no_product, "the expression has no product: it needs a matmul(a, b)");
HEDDLE_ERROR(several_products,
             "an expression may have only one product: use the same matmul(a, b) each time, or run "
             "two GEMMs");
HEDDLE_ERROR(
    factor_not_a_matrix,
    "each side of a product must be a matrix or conj(matrix): move the rest outside the product");
HEDDLE_ERROR(unknown_element,
             "this is no element type: use f16, bf16, e4m3, e5m2, float, double, int8_t, uint8_t, "
             "int32_t, cuda::std::complex, s4, u4 or b1");
HEDDLE_ERROR(unknown_layout,
             "this is no layout: use row_major, col_major, or row_interleaved<N> or "
             "col_interleaved<N> with N above 0");
HEDDLE_ERROR(name_shared, "two different operands have the same name: rename one");
HEDDLE_ERROR(output_is_a_factor,
             "the output cannot be a factor, which is still read while it is written: give the "
             "result its own matrix");
HEDDLE_ERROR(not_a_number,
             "only operands and plain numbers can stand in an expression: pass other values as a "
             "scalar<name, T>");
HEDDLE_ERROR(packed_scalar, "a scalar cannot be of a packed type: use int32_t");
HEDDLE_ERROR(bit_output, "the output cannot be b1: use an integer type of 4 bits or more");
HEDDLE_ERROR(packed_interleave,
             "each piece of an interleaved packed matrix must fill whole bytes: use a larger N");
HEDDLE_ERROR(packed_factors_differ,
             "a packed factor multiplies only one of the same width, into int32_t: change the "
             "other factor, or remove accumulate");
HEDDLE_ERROR(xor_needs_bits, "xor_popcount takes b1 factors: use matmul for other types");
HEDDLE_ERROR(accumulator_too_narrow,
             "the accumulator cannot hold these factors' products: use int32_t, float, double or "
             "complex no narrower than they are (f16 for f16 factors), or remove accumulate");
HEDDLE_ERROR(precision_needs_float,
             "tf32, split_f16 and split_tf32 apply to float factors: remove the clause");
HEDDLE_ERROR(complex_to_real,
             "a complex expression cannot be stored in a real output: make the output complex");
HEDDLE_ERROR(function_needs_real,
             "relu, gelu, silu, sigmoid, tanh and clamp take real values, but the expression is "
             "complex: use map with your own function");
HEDDLE_ERROR(functor_not_copyable,
             "the function given to map is copied to the GPU, so it must be trivially copyable: "
             "keep only plain values and pointers in it");
HEDDLE_ERROR(functor_not_callable,
             "the function given to map must be callable, as const, on the expression's type "
             "(int64_t for row and column) and return a number: check its signature");

// The clauses.
HEDDLE_ERROR(not_a_clause,
             "only clauses can be joined to a description with |: options such as stream(s) are "
             "arguments of run");
HEDDLE_ERROR(clause_repeated, "each kind of clause may be given only once: remove one of the two");
HEDDLE_ERROR(number_out_of_range,
             "a clause's numbers must be from 1 to its limit: change the clause");
HEDDLE_ERROR(
    alignment_not_16,
    "the only alignment that can be promised is 16 bytes: write aligned<16>, or remove the clause");
HEDDLE_ERROR(wmma_shape_needs_wmma,
             "wmma_shape picks among WMMA's shapes: remove it, or change the family to wmma");

// What GPUs can do.
HEDDLE_ERROR(packed_not_along_k,
             "packed factors must be contiguous in k: make a row_major or col_interleaved, and b "
             "col_major or row_interleaved");
HEDDLE_ERROR(interleave_unsupported,
             "on a GPU, the N of an interleaved layout must be a power of two that fills at least "
             "16 bytes: change N, or use host");
HEDDLE_ERROR(no_instruction,
             "the backend has no instruction of this family and shape for these types: remove the "
             "backend, family or wmma_shape clause, or see the support table");
HEDDLE_ERROR(cluster_needs_wgmma, "only Hopper's wgmma kernels have clusters: remove cluster");
HEDDLE_ERROR(
    too_many_stages,
    "sm70 and sm75 load through registers, with 1 or 2 stages: ask for fewer, or use sm80");
HEDDLE_ERROR(tile_not_divisible,
             "in each direction, the tile must be a multiple of the warps times the instruction's "
             "step: change tile or warps");
HEDDLE_ERROR(
    tile_splits_pieces,
    "along the lines of an interleaved factor, the tile must be a power of two: change tile");
HEDDLE_ERROR(tile_lines_ragged,
             "each line of a factor's tile must be a multiple of 16 bytes: make the tile larger");
HEDDLE_ERROR(too_many_threads, "a block has at most 1024 threads: use fewer warps");
HEDDLE_ERROR(too_many_sums,
             "a thread's sums do not fit its registers: use a smaller tile or more warps");
HEDDLE_ERROR(
    shared_memory_exceeded,
    "the kernel needs more shared memory than the backend has: use a smaller tile or fewer stages");
HEDDLE_ERROR(wgmma_tile,
             "a wgmma tile must be a multiple of the step, with 64, 128 or 256 along the output's "
             "lines' count and at most 256 along a line: change tile");
HEDDLE_ERROR(wgmma_warps,
             "wgmma takes 4 or 8 warps, stacked across the output's lines, with 64 of the tile for "
             "each four: change or remove warps");
HEDDLE_ERROR(wgmma_stages, "wgmma takes 2 to 32 stages: change or remove stages");
HEDDLE_ERROR(cluster_too_large, "a cluster has 1 or 2 blocks in each direction: change cluster");
HEDDLE_ERROR(cluster_takes_turns,
             "blocks of a cluster cannot wait for their turn: use split_k instead of "
             "split_k_serial, or remove cluster");

// The arguments.
HEDDLE_ERROR(argument_missing,
             "an operand of the description has no argument: pass it as name(pointer)");
HEDDLE_ERROR(argument_repeated, "an operand or an option is passed twice: remove one");
HEDDLE_ERROR(argument_foreign,
             "this operand is not in the description: remove the argument, or check its name, type "
             "and layout");
HEDDLE_ERROR(argument_unknown,
             "an argument must be a bound operand, stream, workspace or max_sms: bind an operand "
             "as name(pointer)");
HEDDLE_ERROR(
    argument_mistyped,
    "an operand was bound to the wrong types: give a pointer to its elements, then ld and batch "
    "stride for a matrix or batch_stride(s) for a vector; a scalar also takes a value of its kind");
HEDDLE_ERROR(output_is_const,
             "the output was bound to const memory: pass a pointer that can be written through");

#undef HEDDLE_ERROR
/// @endcond

}  // namespace heddle::errors
