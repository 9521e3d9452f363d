# The library is built in parts. -O3 gains nothing outside the CPU's loops, and would take half as long again.
function(lowdim_add_part name options)
  list(TRANSFORM ARGN APPEND .cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(REMOVE_ITEM sources ${taken})
  set(taken ${taken} ${sources} PARENT_SCOPE)
  add_library(lowdim_${name} OBJECT ${sources})
  set_target_properties(lowdim_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(lowdim_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include .)
  target_include_directories(lowdim_${name} SYSTEM PRIVATE ${LOWDIM_INCLUDE_DIRS})
  target_compile_definitions(lowdim_${name} PRIVATE LOWDIM_VERSION="${PROJECT_VERSION}")
  target_compile_options(lowdim_${name} PRIVATE -ffp-contract=fast -fno-math-errno ${options})
  target_link_libraries(lowdim_${name} PRIVATE ${libraries})
  target_sources(lowdim PRIVATE $<TARGET_OBJECTS:lowdim_${name}>)
endfunction()

set(libraries lowdim_lapack lowdim_cholesky OpenMP::OpenMP_CXX Threads::Threads ZLIB::ZLIB fmt::fmt
              nlohmann_json::nlohmann_json ${CSV_LIBRARY} ${CMAKE_DL_LIBS})
add_library(lowdim SHARED)
set_target_properties(lowdim PROPERTIES VERSION ${PROJECT_VERSION}
                                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(lowdim INTERFACE cxx_std_20)
target_include_directories(lowdim PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(lowdim PRIVATE ${libraries})

file(GLOB taken cpu/algebra/cholesky_*.cpp)
list(FILTER taken EXCLUDE REGEX "_${LOWDIM_CHOLESKY}\\.cpp$")
set(lighter $<$<CONFIG:Release,>:-O2> $<$<CONFIG:Sanitize>:-Og>)
lowdim_add_part(io "${lighter}" io/* core/archive)
# Exact distances must round as the GPU's do: see backend/formulas/distance.hpp.
lowdim_add_part(distances "${lighter};-ffp-contract=off" cpu/neighbors/tiles cpu/neighbors/tree)
lowdim_add_part(cpu "" cpu/* core/samples)
lowdim_add_part(engine "${lighter}" core/* backend/* linalg/* graph/* distributed/*)
lowdim_add_part(methods "${lighter}" methods/*)
set_target_properties(lowdim_methods PROPERTIES UNITY_BUILD_BATCH_SIZE 24)
target_compile_definitions(lowdim_engine PRIVATE LOWDIM_WHY_NO_CUDA="${LOWDIM_WHY_NO_CUDA}")

# What is loaded on first use, and so is linked by nothing. A parent project that links the library builds it too.
add_custom_target(lowdim_modules)
add_library(lowdim_client INTERFACE)
target_link_libraries(lowdim_client INTERFACE lowdim)
add_dependencies(lowdim_client lowdim_modules)
add_library(lowdim::lowdim ALIAS lowdim_client)
