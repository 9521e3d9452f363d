# Loaded on first use: linking cuBLAS and cuSOLVER into the library would cost every start 0.2 s and 260 MB, and
# would stop it from running where there is no toolkit.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
add_library(lowdim_cuda MODULE ${sources})
set_target_properties(lowdim_cuda PROPERTIES OUTPUT_NAME lowdim-cuda CUDA_RUNTIME_LIBRARY Shared
                                             CUDA_VISIBILITY_PRESET hidden)
target_include_directories(lowdim_cuda PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/host)
target_compile_definitions(lowdim_cuda PRIVATE LOWDIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(lowdim_cuda PRIVATE lowdim CUDA::cudart CUDA::cublas CUDA::cusolver CUDA::cusparse OpenMP::OpenMP_CXX fmt::fmt
                                          ${CMAKE_DL_LIBS})

# CMake 3.25 cannot set CUDA_STANDARD 20.
target_compile_options(lowdim_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr;-lineinfo;-Xcompiler=-Wall,-Wextra>")
file(GLOB_RECURSE kernels *.cu)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(lowdim_modules lowdim_cuda)
