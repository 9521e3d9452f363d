cmake_minimum_required(VERSION 3.25)
project(lowdim VERSION 0.2.0 DESCRIPTION "Dimensionality reduction on CPU and CUDA" LANGUAGES CXX)

option(LOWDIM_CUDA "Build the CUDA module where there is a toolkit" ON)
option(LOWDIM_CUDA_PORTABLE "Build for every generation of GPU, even on a machine that has one" OFF)
option(LOWDIM_COMMAND "Build the lowdim command" ${PROJECT_IS_TOP_LEVEL})
option(LOWDIM_MPI "Build lowdim-mpi where MPI is installed" ${PROJECT_IS_TOP_LEVEL})
option(LOWDIM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LOWDIM_BENCHMARKS "Build lowdim-bench" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>")
add_compile_options($<$<CONFIG:>:-O3>)  # a parent project that names no build type still gets a fast library

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/CudaToolkit.cmake)

# Each target is compiled as one file or a few, which is faster since its sources share most of their templates. So a
# name that is local to a file must still be the only one in its target. A parent project's targets are not touched.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 40)

if(LOWDIM_COMMAND OR LOWDIM_TESTS)
  add_subdirectory(host/cli)  # first, or its one large unit would keep the other cores waiting at the end
endif()
add_subdirectory(host)
if(NOT LOWDIM_WHY_NO_CUDA)
  add_subdirectory(cuda)
endif()
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(host/python)
endif()
if(LOWDIM_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(LOWDIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
