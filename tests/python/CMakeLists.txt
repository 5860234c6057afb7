set(HEDDLE_PYTHON "" CACHE FILEPATH "A Python with pytest, PyTorch, Transformers and Hatchling")

if(NOT HEDDLE_PYTHON)
  message(STATUS "HEDDLE_PYTHON is not set, so the Python package is not tested")
  return()
endif()

set(pytest ${HEDDLE_PYTHON} -B -m pytest -p no:cacheprovider)
add_test(NAME python.host COMMAND ${pytest} -m "not gpu" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME python.gpu COMMAND ${pytest} -m gpu WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python.host PROPERTIES COST 1000) # It is long, so it starts first.
set_tests_properties(python.gpu PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
