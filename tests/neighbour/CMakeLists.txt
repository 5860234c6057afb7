# Heddle among other people's functions, macros, flags and contexts. scripts/lint runs the checks
# that need clang.
find_package(Python3 REQUIRED)
find_package(Threads REQUIRED)
set(CMAKE_CXX_FLAGS_RELEASE "")
string(REGEX REPLACE "-O[0-9]" "" CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

add_library(neighbour_crowded OBJECT crowded.cu)
target_compile_options(neighbour_crowded PRIVATE
  --default-stream=per-thread -use_fast_math -DNDEBUG)
target_link_libraries(neighbour_crowded PUBLIC heddle::heddle heddle_warnings)

add_executable(neighbour_gpu gpu_test.cpp)
target_link_libraries(neighbour_gpu PRIVATE neighbour_crowded GTest::gtest CUDA::cudart_static)
add_test(NAME neighbour.gpu COMMAND neighbour_gpu)
set_tests_properties(neighbour.gpu PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)

# Its own definitions of the runtime's functions come before those of the shared library.
add_executable(neighbour_runtime runtime_test.cpp)
set_target_properties(neighbour_runtime PROPERTIES CUDA_RUNTIME_LIBRARY None)
target_compile_definitions(neighbour_runtime PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
target_link_libraries(neighbour_runtime PRIVATE
  neighbour_crowded GTest::gmock GTest::gtest_main CUDA::cudart Threads::Threads)
add_test(NAME neighbour.runtime COMMAND neighbour_runtime)
set_tests_properties(neighbour.runtime PROPERTIES SKIP_REGULAR_EXPRESSION "not built for Hopper")

set(objects $<TARGET_OBJECTS:neighbour_crowded> $<TARGET_OBJECTS:linking_sm_80>
            $<TARGET_OBJECTS:linking_sm_90a>)
list(JOIN objects ":" objects)
foreach(check IN ITEMS sources builds merging)
  add_test(NAME neighbour.${check} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND Python3::Interpreter -B -m unittest test_${check})
  set_property(TEST neighbour.${check} PROPERTY ENVIRONMENT NVCC=${CMAKE_CUDA_COMPILER}
               CXX=${CMAKE_CXX_COMPILER} BOOST=${Boost_INCLUDE_DIRS} OBJECTS=${objects})
endforeach()
