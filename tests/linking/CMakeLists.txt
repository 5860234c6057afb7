# One description, compiled in each of the ways that users build, and linked in both orders.
set(CMAKE_CUDA_FLAGS_RELEASE "")
string(REPLACE "--Ofast-compile=max" "" CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS}")

function(add_unit name architectures)
  add_library(linking_${name} OBJECT unit.cu)
  set_target_properties(linking_${name} PROPERTIES CUDA_ARCHITECTURES "${architectures}")
  target_compile_definitions(linking_${name} PRIVATE BUILT_FOR="${name}")
  target_include_directories(linking_${name} PRIVATE ..)
  target_link_libraries(linking_${name} PRIVATE heddle::heddle heddle_warnings)
  set(objects ${objects} $<TARGET_OBJECTS:linking_${name}> PARENT_SCOPE)
endfunction()

add_unit(sm_80 80-real)
add_unit(compute_80 80-virtual)
add_unit(sm_90 90-real)
add_unit(sm_90a OFF)
# Unlike CMake's own flag, this one adds a pass for compute_90, where wgmma does not exist.
target_compile_options(linking_sm_90a PRIVATE -arch=sm_90a)
add_unit(several "75-real;80-real;90a-real")
target_link_libraries(linking_several PRIVATE pytorch_macros)

add_library(linking_tests OBJECT architectures.cpp)
target_compile_options(linking_tests PRIVATE -O0)
target_link_libraries(linking_tests PRIVATE conformance_harness)

foreach(order forward backward)
  set(program linking_${order})
  add_executable(${program} ${objects})
  target_link_libraries(${program} PRIVATE linking_tests conformance_on_gpu conformance_harness)
  list(REVERSE objects)

  add_test(NAME ${program} COMMAND ${program} --gtest_filter=WithoutGpu.*)
  set_tests_properties(${program} PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
  add_test(NAME ${program}.gpu COMMAND ${program} --gtest_filter=OnGpu.*)
  set_tests_properties(${program}.gpu PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
endforeach()
