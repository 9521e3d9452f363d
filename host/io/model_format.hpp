// What writing and reading a model agree on. docs/model-files.md describes the format.
#pragma once

namespace lowdim::io {

inline constexpr const char* kFormatName = "lowdim";
inline constexpr int kFormatVersion = 1;

inline constexpr const char* kZScaleKind = "zscale";
inline constexpr const char* kPcaKind = "pca";
inline constexpr const char* kNetworkKind = "network";
inline constexpr const char* kGaussianKind = "gaussian";
inline constexpr const char* kSparseKind = "sparse";
inline constexpr const char* kLleKind = "lle";

}  // namespace lowdim::io
