# Stands in for CMake's own module, and finds a toolkit that is too old.
include(FindPackageHandleStandardArgs)
set(CUDAToolkit_VERSION 12.4)
find_package_handle_standard_args(CUDAToolkit
  REQUIRED_VARS CUDAToolkit_VERSION VERSION_VAR CUDAToolkit_VERSION)
