# Defines the target heddle::heddle.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.74)
find_dependency(CUDAToolkit 12.5) # For cudaGetDriverEntryPointByVersion.
if(NOT TARGET heddle::heddle)
  include("${CMAKE_CURRENT_LIST_DIR}/heddleTargets.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/heddleCuda.cmake")
  heddle_use_cuda_toolkit(heddle::heddle)
endif()
