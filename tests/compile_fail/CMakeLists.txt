find_package(Python3 REQUIRED)

# Without PROVOKE, the files must compile.
add_library(unprovoked_mistakes OBJECT
  mistakes.cu layer_mistakes.cu group_mistakes.cu scale_mistakes.cu other_mistakes.cu host_functor.cu)
target_compile_options(unprovoked_mistakes PRIVATE -Xcompiler=-O0)
target_link_libraries(unprovoked_mistakes PRIVATE heddle::heddle heddle_warnings)

set(flags "-std=c++20 -arch=sm_90a -I'${PROJECT_SOURCE_DIR}/include' -I'${Boost_INCLUDE_DIRS}'")
function(add_compile_fail_test name nvcc)
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND Python3::Interpreter -B -m unittest test_errors)
  set_property(TEST ${name} PROPERTY ENVIRONMENT "NVCC=${nvcc} ${flags}")
endfunction()

add_compile_fail_test(compile_fail "'${CMAKE_CUDA_COMPILER}'")
if(HEDDLE_CUDA12_DIR)
  add_compile_fail_test(compile_fail.cuda12
                        "'${HEDDLE_CUDA12_DIR}/bin/nvcc' -ccbin '${CMAKE_CXX_COMPILER}'")
endif()
