# The code that the pages show, and the support table.

add_executable(docs_snippets snippets/tutorial.cu snippets/language.cu snippets/layers.cu
               snippets/groups.cu snippets/quantised.cu snippets/running.cu)
# Their kernels never run, and Turing's PTX is the quickest to build.
set_target_properties(docs_snippets PROPERTIES CUDA_ARCHITECTURES 75-virtual)
target_compile_options(docs_snippets PRIVATE -Xcompiler=-O0)
target_link_libraries(docs_snippets PRIVATE heddle::heddle heddle_warnings)
add_test(NAME docs_snippets COMMAND docs_snippets)

# The backend that extending.md adds from outside the library. One source runs on both machines.
add_executable(half2_backend_gpu snippets/half2_backend.cu)
target_compile_options(half2_backend_gpu PRIVATE -Xcompiler=-O0)
target_link_libraries(half2_backend_gpu PRIVATE heddle::heddle heddle_warnings)
add_test(NAME half2_backend.gpu COMMAND half2_backend_gpu)
set_tests_properties(half2_backend.gpu PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)

if(TARGET heddle_emulator)
  # With the emulator's headers, one pass of the host's compiler can read the catalogues.
  add_executable(support_table support_table.cpp)
  target_compile_definitions(support_table PRIVATE PAGE="${CMAKE_CURRENT_SOURCE_DIR}/support.md")
  target_compile_options(support_table PRIVATE -O0)
  target_link_libraries(support_table PRIVATE heddle_emulator heddle::heddle heddle_warnings)
  add_test(NAME support_table COMMAND support_table)

  file(CONFIGURE OUTPUT half2_backend.cpp
       CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/snippets/half2_backend.cu\"\n")
  add_executable(half2_backend_emulator ${CMAKE_CURRENT_BINARY_DIR}/half2_backend.cpp)
  target_compile_options(half2_backend_emulator PRIVATE -O0)
  target_link_libraries(half2_backend_emulator PRIVATE heddle_emulator heddle::heddle heddle_warnings)
  add_test(NAME half2_backend.emulator COMMAND half2_backend_emulator)
  set_tests_properties(half2_backend.emulator PROPERTIES LABELS emulator)
endif()
