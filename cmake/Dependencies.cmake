find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp REQUIRED)
set(LOWDIM_INCLUDE_DIRS ${RANDOM123_INCLUDE_DIR} ${CSV_INCLUDE_DIR} ${ISAL_INCLUDE_DIR} ${FAST_FLOAT_INCLUDE_DIR}
                        ${NANOFLANN_INCLUDE_DIR})

find_path(HDF5_INCLUDE_DIR hdf5.h PATH_SUFFIXES hdf5/serial REQUIRED)  # FindHDF5 would need a C compiler
find_library(HDF5_LIBRARY NAMES hdf5_serial hdf5 REQUIRED)
find_path(ZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
find_path(DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_path(LZF_INCLUDE_DIR lzf.h PATH_SUFFIXES liblzf REQUIRED)
find_library(LZF_LIBRARY lzf REQUIRED)
find_path(ARCHIVE_INCLUDE_DIR archive.h REQUIRED)
find_library(ARCHIVE_LIBRARY archive REQUIRED)
find_package(EXPAT REQUIRED)
set(CONTAINERS_INCLUDE_DIRS ${HDF5_INCLUDE_DIR} ${ZIP_INCLUDE_DIR} ${DEFLATE_INCLUDE_DIR} ${LZF_INCLUDE_DIR}
                            ${ARCHIVE_INCLUDE_DIR})
set(CONTAINERS_LIBRARIES ${HDF5_LIBRARY} ${ZIP_LIBRARY} ${DEFLATE_LIBRARY} ${LZF_LIBRARY} ${ARCHIVE_LIBRARY} EXPAT::EXPAT)

# Debian has no Arrow, but the pyarrow wheel holds its C++ libraries: scripts/arrow.sh fetches it, as pip's build does.
file(GLOB pyarrow CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/build-arrow/pyarrow)
if(SKBUILD)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(*u.find_spec('pyarrow').submodule_search_locations)"
                  OUTPUT_VARIABLE pyarrow OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(LOWDIM_ARROW)
  set(pyarrow ${LOWDIM_ARROW})
endif()
if(pyarrow)
  file(GLOB ARROW_LIBRARIES ${pyarrow}/libarrow.so.* ${pyarrow}/libparquet.so.*)
endif()
if(NOT ARROW_LIBRARIES)
  message(STATUS "lowdim: building without Parquet, since there is no Arrow: see scripts/arrow.sh")
endif()

find_path(AMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(AMD_LIBRARY amd REQUIRED)
find_path(METIS_INCLUDE_DIR metis.h REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
list(APPEND LOWDIM_INCLUDE_DIRS ${AMD_INCLUDE_DIR} ${METIS_INCLUDE_DIR})

# Debian links OpenBLAS's pthread build even when the OpenMP one is installed, and its pool fights OpenMP's. Linking
# the OpenMP build by its own directory puts that on the run path. BLA_VENDOR chooses another BLAS.
if(NOT BLA_VENDOR)
  find_library(OPENBLAS_OPENMP_LIBRARY openblas PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp
               NO_DEFAULT_PATH)
endif()
if(OPENBLAS_OPENMP_LIBRARY AND NOT BLA_VENDOR)
  set(LAPACK_LIBRARIES ${OPENBLAS_OPENMP_LIBRARY})
else()
  find_package(LAPACK REQUIRED)
endif()
find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)
find_path(LAPACKE_INCLUDE_DIR lapacke.h PATH_SUFFIXES openblas REQUIRED)
find_library(LAPACKE_LIBRARY NAMES liblapacke.a lapacke openblas REQUIRED)  # the shared one takes 3 ms to load
add_library(lowdim_lapack INTERFACE)
target_include_directories(lowdim_lapack SYSTEM INTERFACE ${CBLAS_INCLUDE_DIR} ${LAPACKE_INCLUDE_DIR})
target_link_libraries(lowdim_lapack INTERFACE ${LAPACKE_LIBRARY} ${LAPACK_LIBRARIES} -Wl,--exclude-libs,liblapacke.a)

if(LOWDIM_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
