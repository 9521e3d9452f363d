// The groups of the CUDA back end, each made in the file of its name.
#pragma once

#include <memory>

#include "cuda/context.hpp"

namespace lowdim::cuda {

using SharedContext = std::shared_ptr<Context>;

std::unique_ptr<backend::Storage> make_storage(const SharedContext& context);
std::unique_ptr<backend::Algebra> make_algebra(const SharedContext& context);
std::unique_ptr<backend::Random> make_random(const SharedContext& context);
std::unique_ptr<backend::Statistics> make_statistics(const SharedContext& context);
std::unique_ptr<backend::Products> make_products(const SharedContext& context);
std::unique_ptr<backend::Maps> make_maps(const SharedContext& context);
std::unique_ptr<backend::GaussianProjections> make_gaussian(const SharedContext& context);
std::unique_ptr<backend::SparseProjections> make_sparse(const SharedContext& context);
std::unique_ptr<backend::Neighborhoods> make_neighborhoods(const SharedContext& context);
std::unique_ptr<backend::Meters> make_meters(const SharedContext& context);

std::unique_ptr<backend::ConjugateTrainer> make_conjugate(const SharedContext& context,
                                                          MatrixView<const double> second_moments);
std::unique_ptr<backend::SgdTrainer> make_sgd(const SharedContext& context, const backend::ScaledPart& training,
                                              Index batch_size);

}  // namespace lowdim::cuda
