find_package(benchmark REQUIRED)
find_package(Python3 REQUIRED)

# Its definitions take the place of those in the shared CUDA runtime.
add_library(fake_gpu OBJECT fake_gpu.cpp)
target_include_directories(fake_gpu PUBLIC include)
target_link_libraries(fake_gpu PUBLIC CUDA::cudart heddle_warnings)
target_compile_options(fake_gpu PUBLIC -O0)

add_executable(fake_bench fake_kernels.cpp fake_measure_case.cpp)
target_link_libraries(fake_bench PRIVATE fake_gpu heddle_bench_frame)

foreach(name IN ITEMS command_line report)
  add_test(NAME bench.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND Python3::Interpreter -B -m unittest test_${name})
  set_property(TEST bench.${name} PROPERTY ENVIRONMENT FAKE_BENCH=$<TARGET_FILE:fake_bench>)
endforeach()
