#include "catalog.hpp"

namespace bench {
namespace {

using Shapes = std::array<Shape, 4>;

// clang-format off
//                           small           quick                 full                  large
constexpr Shapes kTall     {{{1200, 37, 4},  {20'000, 617, 64},    {80'000, 617, 64},    {1'000'000, 1024, 64}}};
constexpr Shapes kNarrow   {{{600, 20},      {20'000, 128},        {200'000, 128},       {1'000'000, 128}}};
constexpr Shapes kImages   {{{1200, 49, 5},  {10'000, 784, 154},   {60'000, 784, 154},   {60'000, 784, 154}}};
constexpr Shapes kEmbedded {{{1200, 48, 4},  {20'000, 768, 64},    {200'000, 768, 64},   {200'000, 768, 64}}};
constexpr Shapes kWide     {{{61, 301, 3},   {1000, 5000, 50},     {5000, 20'000, 50},   {5000, 20'000, 50}}};
constexpr Shapes kProjected{{{61, 301, 99},  {1000, 5000, 1500},   {5000, 20'000, 7300}, {5000, 20'000, 7300}}};
constexpr Shapes kIsolet   {{{500, 71, 4},   {7797, 617, 64},      {7797, 617, 64},      {7797, 617, 64}}};
constexpr Shapes kExample  {{{1000, 20, 5},  {100'000, 20, 5},     {100'000, 20, 5},     {100'000, 20, 5}}};
constexpr Shapes kExample617{{{500, 41, 2},  {10'000, 617, 5},     {100'000, 617, 5},    {100'000, 617, 5}}};
constexpr Shapes kSplit617 {{{1500, 37},     {25'000, 617},        {100'000, 617},       {100'000, 617}}};
constexpr Shapes kSearched {{{200, 70, 10},  {5000, 784, 10},      {60'000, 784, 10},    {60'000, 784, 10}}};
constexpr Shapes kServed   {{{5, 12, 3},     {32, 768, 64},        {32, 768, 64},        {32, 768, 64}}};
constexpr Shapes kOneRow   {{{1, 12, 3},     {1, 768, 64},         {1, 768, 64},         {1, 768, 64}}};
constexpr Shapes kRoll     {{{150, 3, 2},    {20'000, 3, 2},       {100'000, 3, 2},      {100'000, 3, 2}}};
constexpr Shapes kFewImages{{{200, 49, 2},   {3000, 784, 2},       {10'000, 784, 2},     {60'000, 784, 2}}};

constexpr std::array<Entry, 33> kCatalog{{
    {"zscale", "", "z-scaling, fit and transform", zscale, Source::factors, kTall},
    {"covariance", "moments", "the correlation matrix, beside bare SYRK", covariance, Source::factors, kTall, {"syrk", "floats"}},
    {"moments-narrow", "moments", "the same with few columns", covariance, Source::factors, kNarrow, {"integers"}},
    {"moments-f64", "moments", "in float64", covariance, Source::images, kFewImages, {"integers", "floats"}, Dtype::f64},
    {"moments-u8", "moments", "of rows stored as bytes", covariance_of_bytes, Source::images, kFewImages, {"floats"}},
    {"eigensolver", "", "its eigenvalues and k eigenvectors, beside bare dsyevd", eigensolver, Source::factors, kTall},
    {"pca-scaled", "pca", "z-scaling and PCA together, beside bare SYRK and dsyevd", scaled_pca, Source::factors, kTall, {"floats", "syrk", "syevd"}},
    {"pca-variance", "pca", "PCA for 95% of the variance, beside bare SYRK and dsyevd", pca_for_variance, Source::images, kImages},
    {"pca-bytes", "pca", "the same of rows stored as bytes", pca_of_bytes, Source::images, kImages},
    {"pca-embeddings", "pca", "k components of rows like text embeddings, beside bare SYRK and dsyevd", pca_beside_bare_calls, Source::embeddings, kEmbedded},
    {"pca-covariance", "pca", "k components by the covariance solver", pca_by_covariance, Source::images, kImages},
    {"pca-svd", "pca", "by the svd solver", pca_by_svd, Source::images, kImages},
    {"pca-randomized", "pca", "by the randomized solver", pca_randomized, Source::images, kImages},
    {"pca-incremental", "pca", "from 100 batches", pca_incremental, Source::images, kImages},
    {"pca-wide", "pca", "of wide data, by the solver that auto picks", pca_for_count, Source::factors, kWide, {"floats"}},
    {"pca-gram", "pca", "the same, exactly, from the Gram matrix", pca_by_covariance, Source::factors, kWide, {"floats", "syevd"}},
    {"pca-auto", "pca", "pca-covariance's problem, by the solver that auto picks", pca_for_count, Source::images, kImages},
    {"serving", "", "one of many transforms of a few rows, which a GPU queues, beside bare GEMM", serving, Source::factors, kServed, {"cublas"}},
    {"serving-row", "", "the same for one row, beside bare GEMV", serving, Source::factors, kOneRow},
    {"conjugate", "network", "a network of k nodes, moments included, beside bare dsyevd", conjugate, Source::isolet, kIsolet},
    {"sgd", "network", "k nodes by sgd, on 80,000/20,000 rows", sgd, Source::example, kExample, {"barriers"}},
    {"sgd-617", "network", "the same with 617 columns", sgd, Source::example, kExample617, {"barriers"}},
    {"pipeline-20", "pipeline", "all of analyze, on 80,000/20,000 rows", pipeline, Source::example, kExample},
    {"pipeline-617", "pipeline", "with 617 columns, and so 140 nodes", pipeline, Source::factors, kSplit617},
    {"pipeline-isolet", "pipeline", "on ISOLET", pipeline, Source::isolet, kIsolet},
    {"gaussian", "projection", "Gaussian projection, fit and transform, beside bare GEMM", gaussian, Source::factors, kProjected},
    {"gaussian-stored", "projection", "its transform alone, with the matrix stored", gaussian_stored, Source::factors, kProjected},
    {"sparse", "projection", "sparse projection, fit and transform", sparse, Source::factors, kProjected},
    {"hadamard", "projection", "Hadamard projection, fit and transform", hadamard, Source::factors, kProjected},
    {"neighbors", "", "each row's k nearest neighbours", neighbors, Source::images, kSearched, {"float32"}},
    {"lle-roll", "lle", "LLE of a swiss roll, with 10 neighbours", lle, Source::roll, kRoll},
    {"lle-images", "lle", "LLE of images, likewise", lle, Source::images, kFewImages},
    {"umap", "", "UMAP of images, in 200 epochs", umap, Source::images, kFewImages},
}};
// clang-format on

}  // namespace

std::span<const Entry> catalog() { return kCatalog; }

Index Entry::count_for(Suite suite, const Data& data) const {
    if (make == zscale || make == covariance || make == covariance_of_bytes || make == pca_for_variance ||
        make == pca_of_bytes || make == pipeline)
        return 0;
    const Index usual = shapes[static_cast<int>(suite)].count;
    if (make == neighbors) return std::min(usual, data.rows() - 1);
    if (make == lle || make == umap || make == serving) return std::min(usual, data.columns());
    const Index most = family == "projection" ? data.columns() / 2 : std::min(data.rows(), data.columns()) / 4;
    return std::clamp<Index>(most, 1, usual);
}

}  // namespace bench
