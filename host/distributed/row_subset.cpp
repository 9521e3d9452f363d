#include "distributed/shared_rows.hpp"

#include <algorithm>

#include "backend/samples.hpp"

namespace lowdim::distributed {
namespace {

template <Real T>
class SubsetSource final : public RowSource<T> {
public:
    SubsetSource(Backend& backend, Samples all, RowSubset subset)
        : backend_(backend.nearest_to(all)),
          all_(std::move(all)),
          subset_(std::move(subset)),
          rows_(std::ranges::count(subset_.kept, true)),
          buffer_(std::min(1 + kBufferValues / std::max<Index>(all_.columns(), 1), all_.rows()), all_.columns()) {}

    Index rows() const override { return rows_; }
    Index columns() const override { return all_.columns(); }
    bool may_be_held() const override { return all_.may_be_held(); }

    void read(Index first, MatrixView<T> block) override {
        if (first == 0) next_ = 0;
        for (Index filled = 0; filled < block.rows; ++next_) {
            if (next_ % buffer_.rows() == 0) refill();
            if (!subset_.kept[next_]) continue;
            const std::span row = block.row(filled++);
            std::ranges::copy(buffer_.row(next_ % buffer_.rows()), row.begin());
            for (const auto& [column, value] : subset_.fills) row[column] = static_cast<T>(value);
        }
    }

private:
    static constexpr Index kBufferValues = 1 << 18;

    void refill() {
        const MatrixView<T> block = buffer_.view().slice_rows(0, std::min(buffer_.rows(), all_.rows() - next_));
        backend_.copy(all_.slice_rows(next_, block.rows), block);
    }

    Backend& backend_;
    Samples all_;
    RowSubset subset_;
    Index rows_;
    Matrix<T> buffer_;
    Index next_ = 0;  ///< among all the rows
};

}  // namespace

SharedRows SharedRows::subset(RowSubset subset) const {
    SharedRows result = *this;
    if (is_weighted()) {
        std::vector<double> kept;
        for (Index i = 0; i < share_.rows(); ++i) {
            if (subset.kept[i]) kept.push_back(weights()[i]);
        }
        result.weights_ = std::make_shared<const std::vector<double>>(std::move(kept));
    }
    result.share_ = with_dtype(share_.dtype(), [&]<Real T>(T) {
        const auto source = std::make_shared<SubsetSource<T>>(*backend_, share_, std::move(subset));
        return Samples(*source).held_by(source);
    });
    result.place_ = group_->place(result.share_.rows());
    return result;
}

SharedRows SharedRows::weighted(std::span<const double> weights) const {
    SharedRows result = *this;
    if (group_->place(std::ssize(weights)).total == 0) return result;
    if (std::ssize(weights) != share_.rows())
        refuse("weights", "has {}, but there are {}", counted(std::ssize(weights), "value"),
               counted(share_.rows(), "row"));
    for (Index i = 0; i < share_.rows(); ++i) {
        if (weights[i] >= 0 && std::isfinite(weights[i])) continue;
        throw RowError(place_.before + i,
                       fmt::format("has a weight of {}, but `weights` must be finite, and not negative", weights[i]));
    }
    const Index positive = group_->place(share_.rows() - std::ranges::count(weights, 0)).total;
    if (positive < 2)
        refuse<DataError>("weights", "is zero in all {}, and a fit needs 2 with weight",
                          positive == 0 ? "rows" : "but 1 row");
    result.weights_ = std::make_shared<const std::vector<double>>(weights.begin(), weights.end());
    return result;
}

std::optional<RowSubset> SharedRows::rows_with_weight() const try {
    if (!is_weighted() || group_->place(std::ranges::count(weights(), 0)).total == 0) return std::nullopt;
    if (share_.rows() > 0) check_finite(*backend_, share_);  // while the rows have their own numbers
    RowSubset subset;
    for (const double weight : weights()) subset.kept.push_back(weight > 0);
    return subset;
} catch (const RowError& error) {
    throw error.after(place_.before);
}

SharedRows SharedRows::without_weightless() const {
    std::optional<RowSubset> kept = rows_with_weight();
    return kept ? subset(std::move(*kept)) : *this;
}

}  // namespace lowdim::distributed
