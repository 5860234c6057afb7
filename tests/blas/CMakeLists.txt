# heddle_add_front_door_test(NAME SOURCE ON_GPU DEFINITION...): a program on harness.hpp.
function(heddle_add_front_door_test name source on_gpu)
  add_executable(${name} ${source})
  target_compile_definitions(${name} PRIVATE ON_GPU=${on_gpu} ${ARGN})
  target_compile_options(${name} PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-O0,-O0>)
  target_link_libraries(${name} PRIVATE
    heddle::heddle heddle_warnings CUDA::cudart_static GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name})
  if(on_gpu)
    set_tests_properties(${name} PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "SKIPPED")
  endif()
endfunction()

heddle_add_front_door_test(blas_host host_test.cpp false)
heddle_add_front_door_test(blas_cublas cublas_test.cu false)
heddle_add_front_door_test(blas_gpu gpu_test.cu true)
target_link_libraries(blas_gpu PRIVATE CUDA::cublas)
if(HEDDLE_WIDE_TESTS)
  heddle_add_front_door_test(blas_speed speed_test.cu true)
  target_link_libraries(blas_speed PRIVATE CUDA::cublas)
  target_compile_options(blas_speed PRIVATE -Xcompiler=-O2) # The host's time counts too.
  set_tests_properties(blas_speed PROPERTIES RUN_SERIAL ON)
endif()

# It brings its own CUDA runtime.
add_executable(blas_scratch scratch_test.cpp)
target_compile_options(blas_scratch PRIVATE -O0)
target_link_libraries(blas_scratch PRIVATE heddle::heddle heddle_warnings GTest::gtest_main)
add_test(NAME blas_scratch COMMAND blas_scratch)

find_package(Python3 REQUIRED)
add_test(NAME blas_mistakes WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
         COMMAND Python3::Interpreter -B -m unittest test_mistakes)
set_property(TEST blas_mistakes PROPERTY ENVIRONMENT "PYTHONPATH=../compile_fail"
  "NVCC='${CMAKE_CUDA_COMPILER}' -std=c++20 -arch=sm_90a -I'${PROJECT_SOURCE_DIR}/include' \
   -I'${Boost_INCLUDE_DIRS}'")

find_path(HEDDLE_NETLIB_DIR xblat3s PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas
          DOC "The folder of netlib's BLAS testers (Debian's libblas-test)")

# add_netlib_tests(SHIM ON_GPU LETTER...): a shim for those of s, d, c and z, and a test of each.
function(add_netlib_tests shim on_gpu)
  set(source netlib_shim.cpp)
  if(on_gpu) # Only a .cu file has kernels, and nvcc takes twice as long over it.
    set(source ${CMAKE_CURRENT_BINARY_DIR}/netlib_shim.cu)
    configure_file(netlib_shim.cpp ${source} COPYONLY)
  endif()
  add_library(${shim} MODULE ${source})
  target_compile_definitions(${shim} PRIVATE ON_GPU=${on_gpu})
  target_compile_options(${shim} PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-Og,-Og>)
  target_link_libraries(${shim} PRIVATE heddle::heddle heddle_warnings CUDA::cudart_static)
  foreach(letter IN LISTS ARGN)
    target_compile_definitions(${shim} PRIVATE SHIM_${letter})
    add_test(NAME ${shim}.${letter}gemm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/netlib.sh
             ${letter} ${HEDDLE_NETLIB_DIR}/xblat3${letter} $<TARGET_FILE:${shim}>)
    if(on_gpu)
      set_tests_properties(${shim}.${letter}gemm PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
    endif()
  endforeach()
endfunction()

if(NOT HEDDLE_NETLIB_DIR)
  message(WARNING "netlib's tests are left out: install libblas-test, or set HEDDLE_NETLIB_DIR")
  return()
endif()
add_netlib_tests(netlib_host false s d c z)
if(HEDDLE_WIDE_TESTS)
  foreach(letter IN ITEMS s d c z)
    add_netlib_tests(netlib_gpu_${letter} true ${letter})
  endforeach()
endif()
