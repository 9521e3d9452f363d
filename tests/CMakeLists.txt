find_package(Catch2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
add_executable(lowdim-tests ${sources})
target_link_libraries(lowdim-tests PRIVATE lowdim Catch2::Catch2WithMain fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB
                                           Threads::Threads)
target_compile_definitions(lowdim-tests PRIVATE LOWDIM_KEPT_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")
target_include_directories(lowdim-tests PRIVATE .)
# Sanitizers watch the library and the command. In the reference loops they would take most of the tests' time.
target_compile_options(lowdim-tests PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1> "$<$<CONFIG:Sanitize>:-fno-sanitize=all;-g0>")
lowdim_unite_folders(lowdim-tests)

# The simulator multiplies on OpenMP's threads, whose spinning makes tests that share the cores several times slower.
function(lowdim_add_tests device)
  foreach(group IN LISTS ARGN)
    add_test(NAME ${device}.${group} COMMAND lowdim-tests "[${group}]")
    set_tests_properties(${device}.${group} PROPERTIES SKIP_RETURN_CODE 77
                         ENVIRONMENT "LOWDIM_TEST_DEVICE=${device};OMP_WAIT_POLICY=passive")
  endforeach()
endfunction()

# One list of cases runs on every back end.
set(groups device zscale moments spectrum network sgd analyze noise screening pca choice rank accuracy model incremental entries
           projection neighbors lle roll placing manifold threads saving kept command group streaming report
           isolet mnist)
lowdim_add_tests(cpu ${groups} split files fuzz machine usage datasets fashion)
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize=address)  # which keeps freed memory, and copies at each realloc
  lowdim_add_tests(cpu fork large_accuracy limits tall_memory wide_memory projection_memory factor_memory capped_memory)
endif()
if(TARGET lowdim_cuda)
  lowdim_add_tests(cuda ${groups} gpu calls)
endif()
if(TARGET lowdim-bench)
  lowdim_add_tests(cpu bench)
  if(TARGET lowdim_cuda)
    lowdim_add_tests(cuda bench)
  endif()
endif()
if(TARGET lowdim-mpi AND MPI_CXX_LIBRARIES MATCHES openmpi)
  lowdim_add_tests(cpu mpi)
  if(TARGET lowdim_cuda)
    lowdim_add_tests(cuda mpi)
  endif()
endif()
