// Sparse tables, in every form that callers have them.
#pragma once

#include <random>

#include "support/harness.hpp"

namespace test {

/// Counts with a few factors of falling weight, about this share of which are not 0.
inline Grid sparse_counts(Index rows, Index columns, double density, unsigned seed = 1) {
    std::mt19937 random(seed);
    Grid x = low_rank(rows, columns, 4, 0.3, seed);
    for (Vector& row : x) {
        for (Index j = 0; j < columns; ++j) {
            const bool is_stored = std::generate_canonical<double, 32>(random) < density;
            row[j] = is_stored ? std::ceil(std::abs(row[j]) * (1 + 20 / (1 + static_cast<double>(j)))) : 0;
        }
    }
    return x;
}

enum class Form { csr, csc, wide_indices, messy_csr, messy_csc, source, device, messy_device };
inline const std::vector kForms{Form::csr,       Form::csc,    Form::wide_indices, Form::messy_csr,
                                Form::messy_csc, Form::source, Form::device,       Form::messy_device};

/// A messy form has each line backward, with a stored zero and with its first entry in two halves.
template <Real T>
class SparseData : public SparseSource {
public:
    explicit SparseData(const Grid& values, Form form = Form::csr) : stored_(Data<T>(values).stored()), form_(form) {
        const bool is_messy = form == Form::messy_csr || form == Form::messy_csc || form == Form::messy_device;
        for (const Vector& line : is_csc() ? transpose(stored_) : stored_) {
            for (Index k = 0; k < std::ssize(line); ++k) {
                const Index j = is_messy ? std::ssize(line) - 1 - k : k;
                if (line[j] != 0 || (is_messy && j == 1)) add(j, line[j]);
            }
            if (is_messy && std::ssize(values_) > starts_.back())
                add(indices_[starts_.back()], values_[starts_.back()] /= 2);
            starts_.push_back(static_cast<std::int32_t>(values_.size()));
        }
        wide_starts_.assign(starts_.begin(), starts_.end());
        wide_indices_.assign(indices_.begin(), indices_.end());
    }

    const Grid& stored() const { return stored_; }

    Samples samples() {
        if (form_ == Form::source) return *this;
        if (form_ == Form::wide_indices) return SparseView{rows(), columns(), wide_starts_, wide_indices_, values_};
        if (form_ < Form::device || !on_gpu())
            return SparseView{rows(),   columns(), starts_,
                              indices_, values_,   is_csc() ? SparseFormat::csc : SparseFormat::csr};
        return SparseView{rows(),
                          columns(),
                          {uploaded(starts_), std::ssize(starts_)},
                          {uploaded(indices_), std::ssize(indices_)},
                          {uploaded(values_), std::ssize(values_)},
                          SparseFormat::csr,
                          Memory::device};
    }

    Index rows() const override { return std::ssize(stored_); }
    Index columns() const override { return std::ssize(stored_.front()); }
    Dtype dtype() const override { return kDtypeOf<T>; }
    Index nonzeros() const override { return std::ssize(values_); }

    SparseView read(Index first, Index most) override {
        const Index count = std::min<Index>(most, 37);
        return {count, columns(), {&starts_[first], count + 1}, indices_, values_};
    }

private:
    bool is_csc() const { return form_ == Form::csc || form_ == Form::messy_csc; }

    void add(Index index, double value) {
        indices_.push_back(static_cast<std::int32_t>(index));
        values_.push_back(static_cast<T>(value));
    }

    template <class Item>
    const Item* uploaded(const std::vector<Item>& items) {
        const MatrixView<const float> words{reinterpret_cast<const float*>(items.data()), 1,
                                            std::ssize(items) * Index{sizeof(Item) / 4}};
        return reinterpret_cast<const Item*>(on_device_.emplace_back(device().upload(words)).data());
    }

    Grid stored_;
    Form form_;
    std::vector<std::int32_t> starts_{0};
    std::vector<std::int32_t> indices_;
    std::vector<T> values_;
    std::vector<std::int64_t> wide_starts_;
    std::vector<std::int64_t> wide_indices_;
    std::vector<Matrix<float>> on_device_;
};

/// The scores on the host, wherever the rows are.
inline Grid scores_of(const Model& model, const Samples& rows) {
    const AnyMatrix scores = model.transform(device(), rows);
    Matrix<double> copy(rows.rows(), model.n_components());
    device().copy(scores, copy);
    return to_grid(std::as_const(copy).view());
}

/// The largest difference, as a share of the largest of `expected`.
inline double relative_difference(const Grid& found, const Grid& expected) {
    return largest_difference(found, expected) / largest_difference(expected, times(expected, 0));
}

}  // namespace test
