# The package finds its own parts by relative paths, so it can be moved. It keeps the paths of BLAS and CUDA.
include(CMakePackageConfigHelpers)

set_target_properties(lowdim PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lowdim EXPORT lowdim INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/lowdim TYPE INCLUDE)

# These are installed if they have been built.
foreach(module lowdim_containers lowdim_cuda)
  if(TARGET ${module})
    set_target_properties(${module} PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${module} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
  endif()
endforeach()
if(SKBUILD AND TARGET lowdim_cuda)  # where the extra `cuda` puts NVIDIA's libraries
  set_property(TARGET lowdim_cuda APPEND PROPERTY INSTALL_RPATH $ORIGIN/../../nvidia/cu13/lib)
endif()
if(TARGET lowdim_parquet)  # Arrow goes along, since its folder is only the build's
  set_target_properties(lowdim_parquet PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/lowdim-arrow")
  install(TARGETS lowdim_parquet LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
  file(GLOB notices ${pyarrow}-*.dist-info/licenses/*.txt)
  install(FILES ${ARROW_LIBRARIES} ${notices} DESTINATION ${CMAKE_INSTALL_LIBDIR}/lowdim-arrow)
endif()
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(program lowdim_cli lowdim-mpi)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program} OPTIONAL)
  endif()
endforeach()

# Every dependency is private, so the exported target is the whole configuration.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lowdim)
install(EXPORT lowdim NAMESPACE lowdim:: FILE lowdimConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lowdimConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lowdimConfigVersion.cmake DESTINATION ${package_folder})
