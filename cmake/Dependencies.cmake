find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

# Debian links OpenBLAS's pthread build even when the OpenMP one is installed, and its pool fights OpenMP's. Linking
# the OpenMP build by its own directory puts that on the run path. BLA_VENDOR chooses another BLAS.
if(NOT BLA_VENDOR)
  find_library(OPENBLAS_OPENMP_LIBRARY openblas PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-openmp
               NO_DEFAULT_PATH)
endif()
add_library(lowdim_lapack INTERFACE)
if(OPENBLAS_OPENMP_LIBRARY AND NOT BLA_VENDOR)
  target_link_libraries(lowdim_lapack INTERFACE ${OPENBLAS_OPENMP_LIBRARY})
else()
  find_package(LAPACK REQUIRED)
  target_link_libraries(lowdim_lapack INTERFACE LAPACK::LAPACK)
endif()
