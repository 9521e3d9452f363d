// The groups of the CPU back end, each made in the file of its name.
#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace lowdim::cpu {

std::unique_ptr<backend::Storage> make_storage(int threads);
std::unique_ptr<backend::Algebra> make_algebra(int threads);
std::unique_ptr<backend::Random> make_random(int threads);
std::unique_ptr<backend::Statistics> make_statistics(int threads);
std::unique_ptr<backend::Products> make_products(int threads);
std::unique_ptr<backend::Maps> make_maps(int threads);
std::unique_ptr<backend::GaussianProjections> make_gaussian(int threads);
std::unique_ptr<backend::SparseProjections> make_sparse(int threads);
std::unique_ptr<backend::Neighborhoods> make_neighborhoods(int threads);
std::unique_ptr<backend::Meters> make_meters(int threads);
std::unique_ptr<backend::SparseAlgebra> make_sparse_algebra(int threads);

std::unique_ptr<backend::ConjugateTrainer> make_conjugate(int threads, MatrixView<const double> second_moments);
std::unique_ptr<backend::SgdTrainer> make_sgd(int threads, const backend::ScaledPart& training, Index batch_size);

}  // namespace lowdim::cpu
