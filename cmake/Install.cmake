# The package finds its own parts by relative paths, so it can be moved. It keeps the paths of BLAS and CUDA.
include(CMakePackageConfigHelpers)

set_target_properties(lowdim PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lowdim EXPORT lowdim INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/lowdim TYPE INCLUDE)

if(TARGET lowdim_cuda)
  set_target_properties(lowdim_cuda PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS lowdim_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
if(TARGET lowdim_cli)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(lowdim_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS lowdim_cli)
endif()

# Every dependency is private, so the exported target is the whole configuration.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lowdim)
install(EXPORT lowdim NAMESPACE lowdim:: FILE lowdimConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lowdimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/lowdimConfigVersion.cmake DESTINATION ${package_folder})
