# Defines the target heddle::heddle.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.74)
include("${CMAKE_CURRENT_LIST_DIR}/heddleTargets.cmake")
