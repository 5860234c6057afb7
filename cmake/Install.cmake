# `cmake --install`, `cpack`, and the package that `find_package(heddle)` reads.

include(CMakePackageConfigHelpers)

# In the checkout these two are links; an install holds the folders themselves.
install(DIRECTORY include/heddle DESTINATION include REGEX "/heddle/(dsl|backends)$" EXCLUDE)
install(DIRECTORY dsl backends DESTINATION include/heddle)

set(package_dir share/cmake/heddle)
write_basic_package_version_file(heddleConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(TARGETS heddle EXPORT heddleTargets INCLUDES DESTINATION include)
install(EXPORT heddleTargets NAMESPACE heddle:: DESTINATION ${package_dir})
install(FILES cmake/heddleConfig.cmake cmake/heddleCuda.cmake
        ${PROJECT_BINARY_DIR}/heddleConfigVersion.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME heddle-${PROJECT_VERSION})
  include(CPack)
endif()
