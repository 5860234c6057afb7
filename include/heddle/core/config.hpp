/// @file
/// The compilers that will do, and the few macros that device code needs.
#pragma once

// After #error a compiler goes on, and buries it. After a missing file it stops.
#if __cplusplus <= 201703L
#include <heddle: this library needs C++20: compile with -std=c++20>
#elif defined(__clang__) && !defined(__NVCC__) && defined(__CUDA_ARCH__)
#include <heddle: clang is not supported as the CUDA compiler: use nvcc>
#endif

#include <cuda_runtime_api.h>

/// Marks a function that runs on the GPU and is always inlined, so that its arrays stay in
/// registers.
#define HEDDLE_DEVICE __device__ __forceinline__

#ifdef __CUDA_ARCH__
/// Marks a function that runs on both the CPU and the GPU.
#define HEDDLE_HOST_DEVICE __host__ __device__ __forceinline__
/// Unrolls the loop that follows, which makes its array indices compile-time constants.
#define HEDDLE_UNROLL _Pragma("unroll")
/// Keeps the loop that follows rolled, to save code and compile time.
#define HEDDLE_NO_UNROLL _Pragma("unroll 1")
#else
/// Marks a function that runs on both the CPU and the GPU.
#define HEDDLE_HOST_DEVICE __host__ __device__ inline
/// Unrolls the loop that follows, which makes its array indices compile-time constants.
#define HEDDLE_UNROLL
/// Keeps the loop that follows rolled, to save code and compile time.
#define HEDDLE_NO_UNROLL
#endif

#ifdef __NVCC__
/// Lets the host-and-device template that follows call one side's code in one instantiation.
#define HEDDLE_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
/// Lets the host-and-device template that follows call one side's code in one instantiation.
#define HEDDLE_EITHER_SIDE
#endif
