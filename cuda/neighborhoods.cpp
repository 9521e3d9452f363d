#include "cuda/neighborhoods.hpp"

#include "cuda/groups.hpp"

namespace lowdim::cuda {
namespace {

class Neighborhoods final : public backend::Neighborhoods {
public:
    explicit Neighborhoods(SharedContext context) : context_(std::move(context)) {}

    std::vector<backend::Neighbor> find(const backend::NeighborTask& task) override {
        return with_points(task,
                           [&](auto points, auto queries) { return search_tiles(*context_, task, points, queries); });
    }

    Matrix<double> weigh(const backend::NeighborTask& task, std::span<const backend::Neighbor> neighbors,
                         double reg) override {
        return with_points(task, [&](auto points, auto queries) {
            return barycenters(*context_, task, points, queries, neighbors, reg);
        });
    }

private:
    /// Any query may need any point, so the points cannot be streamed.
    template <class Work>
    std::invoke_result_t<Work, MatrixView<const float>, MatrixView<const float>> with_points(
        const backend::NeighborTask& task, const Work& work) {
        const Call call(*context_);
        return task.visit([&]<Real T>(MatrixView<const T> points, MatrixView<const T> queries) {
            const Matrix<T> uploaded = points.memory == Memory::host ? context_->clone(points) : Matrix<T>();
            if (points.memory == Memory::host) points = uploaded;
            return work(points, task.queries ? queries : points);
        });
    }

    SharedContext context_;
};

}  // namespace

std::unique_ptr<backend::Neighborhoods> make_neighborhoods(const SharedContext& context) {
    return std::make_unique<Neighborhoods>(context);
}

}  // namespace lowdim::cuda
