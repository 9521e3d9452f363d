#pragma once

#include "linalg/operator.hpp"
#include "lowdim/group.hpp"
#include "lowdim/progress.hpp"

namespace lowdim::distributed {

struct RowSubset {
    std::vector<bool> kept;                         ///< for each row
    std::vector<std::pair<Index, double>> fills{};  ///< columns that read as one value throughout
};

/// The rows of all a group's ranks, as one of them sees them. Every fit reads its rows through this, and one process is
/// a group of one.
///
/// Every rank makes the same calls, but for those of the `Operator`, which rank 0 alone makes inside `lead`.
class SharedRows : public linalg::Operator {
public:
    /// Throws unless there is something to fit.
    SharedRows(Group& group, Backend& backend, const Samples& share, ProgressCallback progress = {});

    const Samples& share() const { return share_; }
    const ProgressCallback& progress() const { return progress_; }
    bool is_alone() const { return group_->size() == 1; }
    bool is_first() const { return group_->rank() == 0; }
    Index rows_before() const { return place_.before; }

    /// Some of this rank's rows, as a source that copies only a block of them at a time.
    SharedRows subset(RowSubset subset) const;

    /// The same rows with these weights, which are checked. If no rank has any, they stay unweighted.
    SharedRows weighted(std::span<const double> weights) const;
    bool is_weighted() const { return weights_ != nullptr; }
    std::span<const double> weights() const { return is_weighted() ? *weights_ : std::span<const double>(); }

    /// This rank's rows that have a weight above 0, if any rank has others.
    std::optional<RowSubset> rows_with_weight() const;
    SharedRows without_weightless() const;

    /// Each part's moments over all the rows, on rank 0, whatever their weights. The products of a rank that is alone
    /// may stay in `memory`.
    std::vector<backend::PartMoments> measure(const backend::Partition& whole, backend::Order order,
                                              Dtype precision = Dtype::f32, Memory memory = Memory::host) const;

    /// Rank 0's values, and every rank's values in turn, on every rank.
    std::vector<double> broadcast(std::span<const double> values) const;
    std::vector<double> pool(std::span<const double> values) const;

    /// Runs `solve` on rank 0, while the other ranks add their rows to each product that it asks for. So a solver need
    /// not know of them, and ranks on different devices cannot disagree on its course.
    void lead(const std::function<void()>& solve);

    Backend& backend() const override { return *backend_; }
    Index rows() const override { return place_.total; }
    Index columns() const override { return columns_; }
    Dtype dtype() const override { return dtype_; }
    std::optional<Index> nonzeros() const override { return nonzeros_; }
    bool is_wide() const override { return is_alone() && columns_ > rows(); }  // ranks can share only ZᵀZ
    bool may_be_held() const override { return share_.may_be_held(); }
    void hold() override;
    void hold_whole() override;
    backend::PartMoments moments(backend::Order order, Dtype precision) override;
    void times_scatter(const Form& z, MatrixView<const double> vectors, MatrixView<double> out) override;
    void times_gram(const Form& z, MatrixView<const double> vectors, MatrixView<double> out) override;
    double squared_residual(const Form& z, MatrixView<const double> directions) override;
    Matrix<double> triangle(const Form& z) override;
    Matrix<double> row_products(const Form& z) override;
    Matrix<double> combine(const Form& z, MatrixView<const double> weights) override;

protected:
    Group* group_;
    Backend* backend_;
    Samples share_;
    std::optional<Index> nonzeros_;

private:
    enum class Request : char { done, column_moments, pair_moments, times_scatter, squared_residual, triangle };

    void announce(Request request, const Form& z, const Samples& vectors = {}) const;
    bool serve();
    backend::ScaledRows scaled(const Form& z) const;

    /// Calls `multiply` with the rows in the form that a product with a few vectors takes.
    void with_factor(const Form& z, const std::function<void(const backend::ScaledRows&)>& multiply) const;

    ProgressCallback progress_;
    Group::Place place_;
    Index columns_;
    Dtype dtype_;
    std::shared_ptr<const std::vector<double>> weights_;
};

}  // namespace lowdim::distributed
