/// @file
/// Lets a hot loop use the widest vectors of the machine that runs the tests.
#pragma once

#if defined(__x86_64__) && !defined(__clang__)
#define HEDDLE_VECTORISED [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define HEDDLE_VECTORISED
#endif
