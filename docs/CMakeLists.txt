# The code that the pages show, and the support table.

add_executable(docs_snippets snippets/tutorial.cu snippets/language.cu snippets/layers.cu
               snippets/groups.cu snippets/quantised.cu snippets/running.cu)
add_executable(support_table support_table.cu)
target_compile_definitions(support_table PRIVATE PAGE="${CMAKE_CURRENT_SOURCE_DIR}/support.md")

foreach(program IN ITEMS docs_snippets support_table)
  # Their kernels never run, and Turing's PTX is the quickest to build.
  set_target_properties(${program} PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  target_compile_options(${program} PRIVATE -Xcompiler=-O0)
  target_link_libraries(${program} PRIVATE heddle::heddle heddle_warnings)
  add_test(NAME ${program} COMMAND ${program})
endforeach()

# The backend that extending.md adds from outside the library. One source runs on both machines.
add_executable(half2_backend_gpu snippets/half2_backend.cu)
target_compile_options(half2_backend_gpu PRIVATE -Xcompiler=-O0)
target_link_libraries(half2_backend_gpu PRIVATE heddle::heddle heddle_warnings)
add_test(NAME half2_backend.gpu COMMAND half2_backend_gpu)
set_tests_properties(half2_backend.gpu PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)

if(TARGET heddle_emulator)
  file(CONFIGURE OUTPUT half2_backend.cpp
       CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/snippets/half2_backend.cu\"\n")
  add_executable(half2_backend_emulator ${CMAKE_CURRENT_BINARY_DIR}/half2_backend.cpp)
  target_compile_options(half2_backend_emulator PRIVATE -O0)
  target_link_libraries(half2_backend_emulator PRIVATE heddle_emulator heddle::heddle heddle_warnings)
  add_test(NAME half2_backend.emulator COMMAND half2_backend_emulator)
  set_tests_properties(half2_backend.emulator PROPERTIES LABELS emulator)
endif()
