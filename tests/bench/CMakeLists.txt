find_package(benchmark REQUIRED)
find_package(Python3 REQUIRED)

# Optimising the host code here would take longer than running it.
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_CUDA_FLAGS_RELEASE "")

# Its definitions take the place of those in the shared CUDA runtime.
add_library(fake_gpu OBJECT fake_gpu.cpp)
target_include_directories(fake_gpu PUBLIC include)
target_link_libraries(fake_gpu PUBLIC CUDA::cudart heddle_warnings)

add_executable(fake_bench fake_kernels.cpp fake_measure_case.cpp)
target_link_libraries(fake_bench PRIVATE fake_gpu heddle_bench_frame)

foreach(name IN ITEMS command_line report)
  add_test(NAME bench.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND Python3::Interpreter -B -m unittest test_${name})
  set_property(TEST bench.${name} PROPERTY ENVIRONMENT FAKE_BENCH=$<TARGET_FILE:fake_bench>)
endforeach()

# With the emulator's headers, one pass of the host's compiler can lower every description.
if(TARGET heddle_emulator)
  get_target_property(groups heddle_bench_frame GROUPS)
  list(TRANSFORM groups REPLACE ".+" "kernels::\\0(add)")
  file(CONFIGURE OUTPUT every_group.inc CONTENT "${groups};\n")
  add_executable(bench_kernels_test kernels_test.cpp)
  target_include_directories(bench_kernels_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(bench_kernels_test PRIVATE heddle_emulator GTest::gtest_main heddle_bench_frame)
  add_test(NAME bench.kernels COMMAND bench_kernels_test)
endif()

add_executable(bench_test drawn_test.cpp harness_test.cu layers_test.cu routing_test.cpp total_test.cpp)
target_link_libraries(bench_test PRIVATE fake_gpu GTest::gtest_main heddle_bench_frame)
set_property(TARGET bench_test PROPERTY CUDA_RUNTIME_LIBRARY Shared)
add_test(NAME bench.harness COMMAND bench_test)

heddle_add_bench(small_bench sm75_f16)
set(programs SMALL_BENCH=$<TARGET_FILE:small_bench> BENCHMARK=$<TARGET_FILE:benchmark_linear>
             TUNE=$<TARGET_FILE:tune_linear>)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py)
add_test(NAME bench.programs COMMAND Python3::Interpreter -B ${script} WithoutGpu)
set_property(TEST bench.programs PROPERTY ENVIRONMENT ${programs} CUDA_VISIBLE_DEVICES=-1)
add_test(NAME bench.programs.gpu COMMAND Python3::Interpreter -B ${script} OnGpu)
set_tests_properties(bench.programs.gpu PROPERTIES
  ENVIRONMENT "${programs}" LABELS gpu SKIP_RETURN_CODE 77)
