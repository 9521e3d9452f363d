#include "methods/row_subset.hpp"

#include <algorithm>

#include "methods/rows.hpp"

namespace lowdim::methods {
namespace {

template <Real T>
class SubsetSource final : public RowSource<T> {
public:
    SubsetSource(backend::Backend& backend, const backend::Rows<T>& all, backend::HeldSamples held, RowSubset subset)
        : backend_(backend.nearest_to(held.samples)),
          all_(all),
          held_(std::move(held)),
          subset_(std::move(subset)),
          rows_(std::ranges::count(subset_.kept, true)),
          buffer_(std::min(1 + kBufferValues / std::max<Index>(all.view.columns, 1), all.view.rows), all.view.columns) {
    }

    Index rows() const override { return rows_; }
    Index columns() const override { return all_.view.columns; }
    bool may_be_held() const override { return methods::may_be_held(held_.samples); }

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
        const MatrixView<T> block = buffer_.view().slice_rows(0, std::min(buffer_.rows(), all_.view.rows - next_));
        if (all_.source != nullptr) return all_.source->read(next_, block);
        backend_.storage->copy(backend::as_bytes(all_.view.slice_rows(next_, block.rows)), backend::as_bytes(block));
    }

    backend::Backend& backend_;
    backend::Rows<T> all_;
    backend::HeldSamples held_;
    RowSubset subset_;
    Index rows_;
    Matrix<T> buffer_;
    Index next_ = 0;  ///< among all the rows
};

}  // namespace

backend::HeldSamples subset_of(backend::Backend& backend, const backend::HeldSamples& all, RowSubset subset) {
    return all.samples.visit([&]<Real T>(const backend::Rows<T>& rows) -> backend::HeldSamples {
        const auto source = std::make_shared<SubsetSource<T>>(backend, rows, all, std::move(subset));
        return {*source, source};
    });
}

}  // namespace lowdim::methods
