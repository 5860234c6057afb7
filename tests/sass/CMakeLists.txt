find_package(Python3 REQUIRED)

set(flags "-ccbin '${CMAKE_CXX_COMPILER}' -std=c++20 -Wno-deprecated-gpu-targets")
string(APPEND flags " -I'${PROJECT_SOURCE_DIR}/include' -I'${Boost_INCLUDE_DIRS}'")

foreach(name IN ITEMS volta turing ampere hopper each_kernel_is_compiled_only_where_it_runs)
  if(HEDDLE_CUDA12_DIR)
    add_test(NAME sass.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      COMMAND Python3::Interpreter -B -m unittest test_machine_code.MachineCode.test_${name})
    set_property(TEST sass.${name} PROPERTY ENVIRONMENT "CUDA12=${HEDDLE_CUDA12_DIR}" "FLAGS=${flags}")
  else()
    add_test(NAME sass.${name} COMMAND ${CMAKE_COMMAND} -E echo "HEDDLE_CUDA12_DIR is not set")
    set_property(TEST sass.${name} PROPERTY SKIP_REGULAR_EXPRESSION "is not set")
  endif()
endforeach()
