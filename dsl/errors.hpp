/// @file
/// One class for each way in which a description or a call can be wrong. What only one kernel
/// forbids stands with that kernel's rules.
#pragma once

#include <heddle/core/verdict.hpp>

/// The compile-time errors. Their names and texts may change between releases.
namespace heddle::errors {

/// @cond
// clang-format off

// The expression.
HEDDLE_ERROR(NotADescription,
  "the first argument must be a description: make one with gemm(output = expression)",
  class given);
HEDDLE_ERROR(NotAnAssignment,
  "gemm takes an assignment: write gemm(output = expression)",
  class given);
HEDDLE_ERROR(TooManyAssignments,
  "gemm takes at most eight assignments: move the others to a second description",
  int given, int limit);
HEDDLE_ERROR(OutputRepeated,
  "an output is assigned twice: remove one assignment, or give it an output of its own",
  class output);
HEDDLE_ERROR(OutputNotAMatrix,
  "a vector or scalar output needs a reduction: write sum(...), max(...) or another, or declare "
  "the output as a matrix<name, T, layout>",
  class output);
HEDDLE_ERROR(ReductionInAMatrix,
  "a matrix output cannot use a reduction, which is known only after all tiles: assign the "
  "reduction to a per_row, a per_column or a scalar",
  class output);
HEDDLE_ERROR(ReductionsNest,
  "reductions do not nest: assign the inner one to a vector, or reduce over both axes at once into "
  "a scalar",
  class outer);
HEDDLE_ERROR(NotReduced,
  "outside its reductions, a vector or scalar output may use only numbers, scalars and operands of "
  "its own kind: move the rest inside a reduction",
  class output);
HEDDLE_ERROR(IndexOfBothAxes,
  "argmax and argmin give an index along one axis: make the output a per_row or a per_column",
  class output);
HEDDLE_ERROR(ReductionNotInvariant,
  "the order of a reduction follows the tiles, which invariant lets vary: remove invariant, or "
  "store the matrix",
  class output);
HEDDLE_ERROR(PackedOutputAcross,
  "a 4-bit output must be a matrix whose lines run as the first matrix output's do, and along rows "
  "beside partner: change its layout or its type",
  class output);
HEDDLE_ERROR(NoProduct,
  "the expression has no matrix product, and * is element-wise: write matmul(a, b)",
  class output);
HEDDLE_ERROR(SeveralProducts,
  "a description may have at most two different products: use the same matmul(a, b) each time, or "
  "join two factors into one matrix",
  int products);
HEDDLE_ERROR(ProductsDiffer,
  "two products share one instruction, so they must be the same word, on the same element types, "
  "with conj in the same places: make the second's factors like the first's",
  class a, class b, class second_a, class second_b);
HEDDLE_ERROR(NotADepth,
  "a product's third argument must be a depth or groups: declare one as depth<name>, "
  "row_groups<name> or depth_groups<name>",
  class given);
HEDDLE_ERROR(GroupsDiffer,
  "a description has one set of groups, and depth_groups must be named by both its products: name "
  "the same groups in each",
  class first, class second);
HEDDLE_ERROR(GroupsCutPieces,
  "a group may start anywhere, so a factor that groups share out cannot be interleaved, or packed "
  "along the groups: use row_major or col_major, or another type",
  class operand, class element, class layout);
HEDDLE_ERROR(NotAnIndex,
  "rows are picked by a per_row<name, int32_t> that is no output: declare the index so",
  class given);
HEDDLE_ERROR(GatherMisplaced,
  "x[index] gathers only a row_major left factor that is not transposed or packed, and y[index] "
  "scatters only a matrix that is not also read: remove the index, or change the layout",
  class operand);
HEDDLE_ERROR(FactorNotAMatrix,
  "each side of a product must be a matrix, matrix * scale or (matrix - zero) * scale with a "
  "per_block, in conj or transpose at most: move the rest outside the product",
  class factor);
HEDDLE_ERROR(BlocksOutsideAFactor,
  "a per_block belongs to a factor, as in matmul(x, (q - zero) * scale): elsewhere, use a matrix, "
  "a per_row or a per_column",
  class operand);
HEDDLE_ERROR(BlockShape,
  "a block has 32, 64 or a multiple of 128 elements along k, and 1 or 128 across it: change the "
  "per_block, or exchange its rows and columns",
  class operand, int along_k, int across);
HEDDLE_ERROR(ScaleType,
  "scales are float, f16, bf16 or e8m0: change the per_block's type",
  class operand, class element);
HEDDLE_ERROR(ZeroUnlikeScale,
  "a zero is a number, or a per_block of a real type with the blocks of its scale: change it",
  class zero, class scale);
HEDDLE_ERROR(ScaledTypes,
  "beside a scale or e2m1, both factors are float, f16, bf16, or numbers of 4 or 8 bits, and the "
  "sums are float: change the types, or remove accumulate",
  class a, class b, class accumulator);
HEDDLE_ERROR(ScalesDiffer,
  "two products share one main loop, so their factors need the same types of scale and zero, in "
  "the same blocks: make the second's like the first's",
  class factor, class second_factor);
HEDDLE_ERROR(GroupsCutBlocks,
  "a depth group may start anywhere in a block, so its factors cannot have scales: use row_groups, "
  "or scale the result",
  class groups);
HEDDLE_ERROR(TypeMisplaced,
  "e2m1 is only for factors and zeros, and e8m0 only for scales and zeros: use another type here",
  class operand, class element);
HEDDLE_ERROR(TransposeNotAFactor,
  "transpose applies only to a product's factor: elsewhere, declare the matrix in the other layout",
  class given);
HEDDLE_ERROR(RemainderNeedsIntegers,
  "% takes only row, column, integer operands and whole numbers: use map for other values",
  class x, class y);
HEDDLE_ERROR(CastToUnknown,
  "cast takes an element type other than b1, e2m1 and e8m0: use f16, bf16, e4m3, int8_t or the like",
  class given);
HEDDLE_ERROR(PartnerDistance,
  "the N of partner<N> must be a power of two from 1 to 64: change it",
  int given);
HEDDLE_ERROR(PartnerOfAnOutput,
  "partner cannot read a matrix output, whose other column may be written first: give the result "
  "its own matrix",
  class output);
HEDDLE_ERROR(UnknownElement,
  "this is no element type: use f16, bf16, e4m3, e5m2, float, double, int8_t, uint8_t, int32_t, "
  "cuda::std::complex, s4, u4, b1, e2m1 or e8m0, without const",
  class operand, class element);
HEDDLE_ERROR(ComplexUndefined,
  "the complex type is only declared: include <cuda/std/complex>",
  class operand);
HEDDLE_ERROR(UnknownLayout,
  "this is no layout: use row_major, col_major, or row_interleaved<N> or col_interleaved<N> with "
  "N above 0",
  class operand, class layout);
HEDDLE_ERROR(NameShared,
  "two different operands have the same name: rename one",
  class name);
HEDDLE_ERROR(OutputIsAFactor,
  "an output cannot be a factor, which is still read while it is written: give the result its "
  "own matrix",
  class output);
HEDDLE_ERROR(NotANumber,
  "only operands and built-in numbers can stand in an expression: pass other values as a "
  "scalar<name, T>",
  class given);
HEDDLE_ERROR(PackedScalar,
  "a scalar cannot be of a packed type: use int32_t",
  class operand);
HEDDLE_ERROR(BitOutput,
  "the output cannot be b1: use an integer type of 4 bits or more",
  class output);
HEDDLE_ERROR(PackedInterleave,
  "each piece of an interleaved packed matrix must fill whole bytes: change the layout's N",
  class operand, int interleave, int must_be_multiple_of);
HEDDLE_ERROR(PackedFactorsDiffer,
  "without scales, a packed integer multiplies one of the same width into int32_t, or at 4 bits "
  "an f16 or bf16 factor into float: change the other factor, or remove accumulate",
  class a, class b, class accumulator);
HEDDLE_ERROR(XorNeedsBits,
  "xor_popcount takes b1 factors: use matmul for other types",
  class a, class b);
HEDDLE_ERROR(AccumulatorTooNarrow,
  "the accumulator must be int32_t, float, double or complex, and no narrower than the factors "
  "(f16 will do for f16): change or remove accumulate",
  class accumulator, class a, class b);
HEDDLE_ERROR(PrecisionNeedsFloat,
  "tf32, split_f16 and split_tf32 apply to float factors: remove the clause",
  class a, class b);
HEDDLE_ERROR(ComplexToReal,
  "a complex expression cannot be stored in a real output: make the output complex",
  class output, class element);
HEDDLE_ERROR(FunctionNeedsReal,
  "this function or reduction takes real values, but the expression is complex: use map with your "
  "own function",
  class function);
HEDDLE_ERROR(FunctorIsAPointer,
  "a GPU cannot call a function through its address on the host: give map an object whose "
  "operator() is __host__ __device__",
  class given);
HEDDLE_ERROR(FunctorNotCopyable,
  "the object given to map is copied to the GPU, so it must be trivially copyable: make it a "
  "struct of plain values and pointers, not a lambda",
  class functor);
HEDDLE_ERROR(FunctorNotCallable,
  "the object given to map must be callable, as const, on these arguments, and return a number: "
  "make it a struct with a __host__ __device__ operator()",
  class functor, class... arguments);

// The clauses.
HEDDLE_ERROR(NotAClause,
  "only clauses can be joined to a description with |: pass options such as stream(s) to run",
  class given);
HEDDLE_ERROR(ClauseMisplaced,
  "clauses join a whole description: write gemm(output = expression) | clause",
  class... clause);
HEDDLE_ERROR(ClauseRepeated,
  "each kind of clause may be given only once: remove one of the two",
  class clause);
HEDDLE_ERROR(NumberOutOfRange,
  "a clause's numbers must be from 1 to its limit: change the clause",
  class clause, int given, int limit);
HEDDLE_ERROR(AlignmentNot16,
  "the only alignment that can be promised is 16 bytes: write aligned<16>, or remove the clause",
  int given);
HEDDLE_ERROR(WmmaShapeNeedsWmma,
  "wmma_shape picks among WMMA's shapes: remove it, or change the family to wmma",
  class wmma_shape);

// What GPUs can do.
HEDDLE_ERROR(PackedNotAlongK,
  "packed factors of an integer product must be contiguous in k: make the left one row_major or "
  "col_interleaved, and the right one col_major or row_interleaved",
  class operand, class layout);
HEDDLE_ERROR(InterleaveUnsupported,
  "on a GPU, the N of an interleaved layout must be a power of two that fills at least 16 bytes: "
  "change N, or use host",
  class operand, int interleave, int at_least);
HEDDLE_ERROR(NoInstruction,
  "the backend has no instruction of this family and shape for these types: remove the backend, "
  "family or wmma_shape clause, or see the support table",
  class backend, class a, class b, class accumulator);
HEDDLE_ERROR(SharedMemoryExceeded,
  "the kernel needs more shared memory than the backend has: use a smaller tile or fewer stages",
  class backend, class tile, int stages, auto needs_bytes, int limit_bytes);

// The arguments.
HEDDLE_ERROR(NotAProblem,
  "the second argument must be the sizes: pass {m, n, k} or {m, n, k, batch}, in braces",
  class given);
HEDDLE_ERROR(ArgumentMissing,
  "an operand of the description has no argument: pass it as name(pointer)",
  class operand);
HEDDLE_ERROR(ArgumentRepeated,
  "an operand or an option is passed twice: remove one",
  class argument);
HEDDLE_ERROR(ArgumentForeign,
  "this operand is not in the description: remove the argument, or check its name, type and layout",
  class operand, class element, class layout);
HEDDLE_ERROR(ArgumentUnknown,
  "an argument must be a bound operand or an option: write name(pointer), stream(s), "
  "workspace(pointer, bytes), max_sms(n) or programmatic_launch(false)",
  class given);
HEDDLE_ERROR(ArgumentMistyped,
  "an operand was bound to the wrong types: give a pointer to its elements, then ld and batch "
  "stride for a matrix or batch_stride(s) for a vector; a scalar or a depth takes a value",
  class operand, class element, class... given);
HEDDLE_ERROR(OutputIsConst,
  "an output was bound to a value or to const memory: pass a pointer that can be written through",
  class output);

// clang-format on

/// @endcond

}  // namespace heddle::errors
