# Compilers and flags for Heddle's own examples, benchmarks and tests. Consumers never read this.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Build for this machine's first GPU. Without one build for Hopper, which compiles every backend.
# If the emulator then stands in for the GPU, no kernel from nvcc will run, and the build is frugal.
set(heddle_frugal OFF)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capability ERROR_QUIET)
  set(architecture 90a)
  if("$ENV{CUDA_VISIBLE_DEVICES}" STREQUAL "-1" OR NOT capability MATCHES "^([0-9]+)\\.([0-9])")
    set(heddle_frugal ${HEDDLE_BUILD_EMULATOR_TESTS})
  elseif(NOT CMAKE_MATCH_0 STREQUAL "9.0")
    set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  endif()
  if(heddle_frugal)
    set(CMAKE_CUDA_ARCHITECTURES 90a-virtual) # Not cached, so that the next run decides again.
  else()
    set(CMAKE_CUDA_ARCHITECTURES ${architecture}-real CACHE STRING "CUDA architectures")
  endif()
endif()

if(CMAKE_VERSION VERSION_LESS 3.25 AND (HEDDLE_BUILD_TESTS OR CMAKE_CUDA_ARCHITECTURES MATCHES "90a"))
  message(FATAL_ERROR "The architecture 90a, for Hopper and for the tests, needs CMake 3.25 or later")
endif()

enable_language(CUDA)
find_package(CUDAToolkit 12.5 REQUIRED)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(heddle_frugal)
  message(STATUS "No GPU, so kernels become unoptimised PTX. To run them elsewhere, set CMAKE_CUDA_ARCHITECTURES")
  set(HEDDLE_CPU_ONLY_TABLES ".*")
  set(CMAKE_CUDA_FLAGS_RELEASE "")
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.9)
    string(APPEND CMAKE_CUDA_FLAGS " --Ofast-compile=max")
  endif()
endif()

# The emulator's tests are compiled without nvcc, which would add these by itself.
string(APPEND CMAKE_CXX_FLAGS " -std=c++20")
list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_include)
include_directories(SYSTEM
  $<$<COMPILE_LANGUAGE:CXX>:${toolkit_include}> $<$<COMPILE_LANGUAGE:CXX>:${toolkit_include}/cccl>)

add_library(heddle_warnings INTERFACE)
target_compile_options(heddle_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror;-Wno-unknown-pragmas>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;-Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror>")
