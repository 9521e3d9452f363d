# How scripts/wheel.sh links, on Debian 12, so that auditwheel can make a wheel for glibc 2.34. The objects are those of
# any other build.

# Archives give only the parts that are used: Debian's shared HDF5 and libarchive would bring in curl, Kerberos and ICU.
# manylinux allows the system's Expat, but slim containers have none.
list(REMOVE_ITEM CONTAINERS_LIBRARIES ${HDF5_LIBRARY} ${ARCHIVE_LIBRARY} EXPAT::EXPAT)
list(APPEND CONTAINERS_LIBRARIES -l:libhdf5_serial.a -l:libarchive.a -l:libexpat.a sz z lzma bz2 zstd lowdim_wrapped
     -Wl,--exclude-libs,ALL,--wrap=stdout,--wrap=stderr,--wrap=arc4random_buf,--no-undefined)

# OpenBLAS is hidden in the library, so no other BLAS of the process can take its calls, or start threads for them. It
# is linked first as well, since it must start before blas.cpp corrects its kernels.
cmake_path(REPLACE_FILENAME OPENBLAS_OPENMP_LIBRARY libopenblas.a OUTPUT_VARIABLE openblas)
set_target_properties(lowdim_lapack PROPERTIES
  INTERFACE_LINK_OPTIONS "LINKER:--exclude-libs=ALL,-u,gotoblas_init,-u,openblas_get_config,-u,openblas_get_parallel;${openblas}"
  INTERFACE_LINK_LIBRARIES "${LAPACKE_LIBRARY};${openblas};gfortran")

add_library(lowdim_wrapped STATIC ${CMAKE_CURRENT_LIST_DIR}/wrapped_symbols.cpp)
set_target_properties(lowdim_wrapped PROPERTIES POSITION_INDEPENDENT_CODE ON)
# libgcc.a has the conversions to float16, which are new to libgcc_s.
link_libraries($<BUILD_INTERFACE:lowdim_wrapped> $<BUILD_INTERFACE:gcc>)
add_link_options(LINKER:--wrap=hypot,--wrap=_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE)

install(DIRECTORY ${LOWDIM_NOTICES}/ DESTINATION notices)
