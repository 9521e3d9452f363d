#include "io/table/row_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/precision.hpp"
#include "core/vectorized.hpp"
#include "io/table/tag_store.hpp"

namespace lowdim::io {
namespace {

/// The magnitudes that a precision holds with all its digits.
struct Range {
    double least;
    double most;
};

constexpr Range range_of(Dtype dtype) {
    using Float = std::numeric_limits<float>;
    return dtype == Dtype::f32 ? Range{Float::min(), Float::max()} : Range{0, std::numeric_limits<double>::max()};
}

template <Real T>
LOWDIM_VECTORIZED bool all_within(const T* values, Index count, Range range) {
    Index outside = 0;
#pragma omp simd reduction(| : outside)
    for (Index j = 0; j < count; ++j) {
        const double size = std::abs(values[j]);
        outside |= static_cast<Index>(!(size <= range.most)) |
                   (static_cast<Index>(size > 0) & static_cast<Index>(size < range.least));
    }
    return outside == 0;
}

template <Real T>
void store_values(Spool& spool, std::span<const double> values) {
    std::ranges::copy(values, reinterpret_cast<T*>(spool.extend(values.size() * sizeof(T))));
}

}  // namespace

RowStore::RowStore(const Setup& setup)
    : dtype_(setup.dtype),
      element_(setup.element),
      missing_(setup.missing),
      min_cells_(setup.min_cells),
      values_(setup.keeps_values ? std::make_shared<Spool>(bytes_for_values(setup.memory)) : nullptr),
      tags_(std::make_shared<Spool>(setup.memory - bytes_for_values(setup.memory))),
      missing_cells_(setup.columns),
      origins_(missing_ == Missing::mean ? setup.columns : 0, NAN),
      sums_(origins_.size()) {}

std::optional<Index> RowStore::inspect(std::span<const double> values, Index& gaps) {
    constexpr std::size_t kWorthVectors = 16;
    const Range range = range_of(dtype_);
    const auto is_usual = [&](double value) { return std::abs(value) <= range.most && std::abs(value) >= range.least; };
    if (values.size() >= kWorthVectors ? all_within(values.data(), std::ssize(values), range)
                                       : std::ranges::all_of(values, is_usual))
        return std::nullopt;
    for (Index j = 0; j < std::ssize(values); ++j) {
        const double size = std::abs(values[j]);
        if (size > range.most || (std::isnan(size) && missing_ == Missing::error)) return j;
        underflowed_ |= size > 0 && size < range.least;
        gaps += static_cast<Index>(std::isnan(size));
        missing_cells_[j] += static_cast<Index>(std::isnan(size));
    }
    return std::nullopt;
}

void RowStore::start_numbering() {
    if (std::exchange(numbered_, true) || tags_->size() > 0) return;
    for (Index row = 1; row <= rows_; ++row) store_tag<std::string>(*tags_, row, {});
}

void RowStore::count_kept(auto carried) {
    if (input_rows_ != rows_) start_numbering();
    ++input_rows_;
    ++rows_;
    if (!carried.empty() || numbered_) store_tag(*tags_, input_rows_, carried);
}

void RowStore::append(const Samples& block) {
    const std::size_t bytes = block.rows() * block.columns() * size_of(element_);
    if (!values_ || bytes == 0) return;
    char* to = values_->extend(bytes);
    if (block.element() == element_) {
        std::memcpy(to, block.data(), bytes);
    } else {
        with_dtype(dtype_, [&]<Real T>(T) { block.read({reinterpret_cast<T*>(to), block.rows(), block.columns()}); });
    }
}

std::optional<Index> RowStore::add(std::span<const double> values, std::span<const std::string> carried,
                                   const Samples* as_stored) {
    Index gaps = 0;
    if (const auto refused = inspect(values, gaps)) return refused;
    const bool is_dropped = gaps > 0 && std::ssize(values) - gaps < min_cells_;
    if (gaps > 0 && (!is_dropped || missing_ != Missing::fit)) ++incomplete_rows_;
    if (is_dropped) {
        ++dropped_rows_;
        for (std::size_t j = 0; missing_ == Missing::fit && j < values.size(); ++j)
            missing_cells_[j] -= static_cast<Index>(std::isnan(values[j]));
        start_numbering();
        skip(1);
        return std::nullopt;
    }
    count_kept(carried);
    for (std::size_t j = 0; j < sums_.size(); ++j) {
        if (std::isnan(origins_[j])) origins_[j] = values[j];
        if (!std::isnan(values[j])) sums_[j] += values[j] - origins_[j];
    }
    if (as_stored != nullptr) {
        append(*as_stored);
    } else if (values_) {
        (dtype_ == Dtype::f32 ? store_values<float> : store_values<double>)(*values_, values);
    }
    return std::nullopt;
}

std::optional<RowStore::Refusal> RowStore::add(const Samples& block,
                                               const std::function<std::span<const std::string_view>(Index)>& carried) {
    bool is_usual = sums_.empty();
    const auto look = [&](const auto& all, Index) {
        is_usual &= all_within(all.data, all.rows * all.columns, range_of(dtype_));
    };
    if (size_of(block.element()) > 1) for_each_block(block, block.rows(), look);
    if (is_usual) {
        append(block);
        for (Index i = 0; i < block.rows(); ++i) count_kept(carried(i));
        return std::nullopt;
    }
    std::optional<Refusal> refusal;
    std::vector<std::string> cells;
    for_each_block<double>(block, block.rows(), [&](MatrixView<const double> values, Index) {
        for (Index i = 0; i < values.rows && !refusal; ++i) {
            const std::span texts = carried(i);
            cells.assign(texts.begin(), texts.end());
            const Samples row = block.element() == Element::f64 ? Samples() : block.slice_rows(i, 1);
            if (const auto place = add(values.row(i), cells, row.rows() > 0 ? &row : nullptr))
                refusal = {i, *place, values(i, *place)};
        }
    });
    return refusal;
}

std::string RowStore::why_refused(double value) {
    if (std::isnan(value)) return "the value is missing (empty, NA or NaN); set `missing` to drop, mean or fit";
    return fmt::format("{} is {}", value, std::isfinite(value) ? "too large for float32" : "not a finite number");
}

ReadSummary RowStore::summary() const {
    std::vector<double> means = origins_;
    for (std::size_t j = 0; j < means.size(); ++j)
        means[j] += sums_[j] / static_cast<double>(std::max<Index>(rows_ - missing_cells_[j], 1));
    ReadSummary found{rows_, incomplete_rows_, dropped_rows_, missing_cells_, means};
    if (underflowed_) found.warnings.emplace_back("some values are too small for float32; `dtype` f64 keeps them");
    return found;
}

}  // namespace lowdim::io
