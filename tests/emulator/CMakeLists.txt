find_package(Boost 1.74 REQUIRED COMPONENTS context)
find_package(Threads REQUIRED)

# Link it before heddle::heddle, so that its headers shadow the library's. What links it is compiled
# under AddressSanitizer. It is not itself: it makes its own checks, and its speed is the tests'.
add_library(heddle_emulator STATIC
  src/banks.cpp src/barriers.cpp src/block.cpp src/cluster.cpp src/fibers.cpp src/mbarrier.cpp
  src/memory.cpp src/mma.cpp src/numbers.cpp src/order.cpp src/product.cpp src/shared_memory.cpp
  src/tensor_map.cpp src/threads.cpp src/tma.cpp src/warps.cpp src/wgmma.cpp src/wgmma_forms.cpp
  src/wmma.cpp)
set_target_properties(heddle_emulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(heddle_emulator PUBLIC include)
target_compile_options(heddle_emulator
  PRIVATE -O2 -ftree-vectorize
  INTERFACE -fsanitize=address)
target_link_options(heddle_emulator INTERFACE -fsanitize=address)
target_link_libraries(heddle_emulator
  PRIVATE Boost::context Threads::Threads heddle_warnings
  PUBLIC CUDA::cudart_static)

add_executable(emulator_tests
  test/banks.cpp test/barriers.cpp test/faults.cpp test/products.cpp test/tma.cpp test/wgmma.cpp)
set_target_properties(emulator_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(emulator_tests PRIVATE -O0)
target_link_libraries(emulator_tests PRIVATE
  heddle_emulator heddle::heddle heddle_warnings GTest::gmock GTest::gtest_main)
add_test(NAME emulator COMMAND emulator_tests)
