#include "distributed/shared_rows.hpp"

#include <algorithm>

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
    result.share_ = with_dtype(share_.dtype(), [&]<Real T>(T) {
        const auto source = std::make_shared<SubsetSource<T>>(*backend_, share_, std::move(subset));
        return Samples(*source).held_by(source);
    });
    result.place_ = group_->place(result.share_.rows());
    return result;
}

}  // namespace lowdim::distributed
