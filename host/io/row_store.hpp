#pragma once

#include <optional>

#include "io/findings.hpp"
#include "io/spool.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

/// Where every reader's rows go. It applies the rule for missing values, and keeps the features in the table's
/// precision.
class RowStore {
public:
    struct Setup {
        Index columns;
        Dtype dtype;
        Missing missing;
        std::size_t memory;
        bool keeps_values;  ///< false if they will be read again from their files
    };

    explicit RowStore(const Setup& setup);

    /// Their share of the memory. The tags have the rest.
    static std::size_t bytes_for_values(std::size_t memory) { return memory - memory / 8; }

    /// A missing value is NaN, and is kept so. Returns the place of a value that it refuses, and then adds nothing.
    [[nodiscard]] std::optional<Index> add(std::span<const double> values, std::span<const std::string> carried);
    static std::string why_refused(double value);

    /// Rows of the input that are left out, but count in its numbering.
    void skip(Index rows) { input_rows_ += rows; }

    /// Whether rows were left out, so that the tags hold the others' numbers.
    bool numbered() const { return numbered_; }
    void start_numbering();

    Dtype dtype() const { return dtype_; }
    Index rows() const { return rows_; }
    Index input_rows() const { return input_rows_; }
    Index columns() const { return std::ssize(missing_cells_); }
    Findings findings() const;

    std::shared_ptr<Spool> values() const { return values_; }
    std::shared_ptr<const Spool> tags() const { return tags_; }

private:
    std::optional<Index> inspect(std::span<const double> values, bool& complete);

    Dtype dtype_;
    Missing missing_;
    std::shared_ptr<Spool> values_;
    std::shared_ptr<Spool> tags_;
    Index input_rows_ = 0;
    Index rows_ = 0;
    Index incomplete_rows_ = 0;
    std::vector<Index> missing_cells_;
    std::vector<double> origins_;  ///< each column's first value, so that a constant column's mean is exact
    std::vector<double> sums_;     ///< of the differences from that
    bool underflowed_ = false;
    bool numbered_ = false;
};

}  // namespace lowdim::io
