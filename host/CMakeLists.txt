file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp backend/*.cpp linalg/*.cpp graph/*.cpp distributed/*.cpp
                                            methods/*.cpp cpu/*.cpp io/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cholesky_[a-z]+\\.cpp$")
add_library(lowdim SHARED ${sources} cpu/algebra/cholesky_${LOWDIM_CHOLESKY}.cpp)
set_target_properties(lowdim PROPERTIES VERSION ${PROJECT_VERSION}
                                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(lowdim INTERFACE cxx_std_20)
target_include_directories(lowdim PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_include_directories(lowdim SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${CSV_INCLUDE_DIR} ${FAST_FLOAT_INCLUDE_DIR}
                                                 ${NANOFLANN_INCLUDE_DIR})
target_compile_definitions(lowdim PRIVATE LOWDIM_VERSION="${PROJECT_VERSION}")
target_compile_options(lowdim PRIVATE -ffp-contract=fast -fno-math-errno)
target_link_libraries(lowdim PRIVATE lowdim_lapack lowdim_cholesky OpenMP::OpenMP_CXX Threads::Threads ZLIB::ZLIB
                                     fmt::fmt nlohmann_json::nlohmann_json ${CSV_LIBRARY} ${CMAKE_DL_LIBS})
set_source_files_properties(backend/cuda_module.cpp PROPERTIES COMPILE_DEFINITIONS
                            LOWDIM_WHY_NO_CUDA="${LOWDIM_WHY_NO_CUDA}")
# Exact distances must round as the GPU's do: see backend/formulas/distance.hpp.
set_source_files_properties(cpu/neighbors/tiles.cpp cpu/neighbors/tree.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
lowdim_unite_folders(lowdim)

# What is loaded on first use, and so is linked by nothing. A parent project that links the library builds it too.
add_custom_target(lowdim_modules)
add_library(lowdim_client INTERFACE)
target_link_libraries(lowdim_client INTERFACE lowdim)
add_dependencies(lowdim_client lowdim_modules)
add_library(lowdim::lowdim ALIAS lowdim_client)
