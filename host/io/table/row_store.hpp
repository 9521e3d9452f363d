#pragma once

#include <optional>

#include "io/bytes/spool.hpp"
#include "io/table/summary.hpp"
#include "lowdim/io.hpp"

namespace lowdim::io {

/// Where every reader's rows go. It applies the rule for missing values, and keeps the features in the table's type.
class RowStore {
public:
    struct Setup {
        Index columns;
        Dtype dtype;
        Element element;  ///< that of `dtype`, or a narrower one that every block comes in
        Missing missing;
        std::size_t memory;
        bool keeps_values;  ///< false if they will be read again from their files
        Index min_cells;    ///< that a row with gaps needs, to be kept
    };

    explicit RowStore(const Setup& setup);

    /// The values' share of the memory. The tags have the rest.
    static std::size_t bytes_for_values(std::size_t memory) { return memory - memory / 8; }

    /// Adds a row, in which a missing value is NaN. Returns the place of a value that it refuses, and then adds
    /// nothing.
    [[nodiscard]] std::optional<Index> add(std::span<const double> values, std::span<const std::string> carried,
                                           const Samples* as_stored = nullptr);

    struct Refusal {
        Index row;
        Index column;
        double value;
    };
    /// Adds a block with no padding, whose row i carries `carried(i)`, or its rows above a value that it refuses.
    [[nodiscard]] std::optional<Refusal> add(const Samples& block,
                                             const std::function<std::span<const std::string_view>(Index)>& carried);
    static std::string why_refused(double value);

    /// Rows of the input that are left out, but count in its numbering.
    void skip(Index rows) { input_rows_ += rows; }

    /// Whether rows were left out, so that the tags hold the others' numbers.
    bool numbered() const { return numbered_; }
    void start_numbering();

    Element element() const { return element_; }
    Index rows() const { return rows_; }
    Index input_rows() const { return input_rows_; }
    Index columns() const { return std::ssize(missing_cells_); }
    ReadSummary summary() const;

    std::shared_ptr<Spool> values() const { return values_; }
    std::shared_ptr<const Spool> tags() const { return tags_; }

private:
    std::optional<Index> inspect(std::span<const double> values, Index& gaps);
    void count_kept(auto carried);
    void append(const Samples& block);

    Dtype dtype_;
    Element element_;
    Missing missing_;
    Index min_cells_;
    std::shared_ptr<Spool> values_;
    std::shared_ptr<Spool> tags_;
    Index input_rows_ = 0;
    Index rows_ = 0;
    Index incomplete_rows_ = 0;
    Index dropped_rows_ = 0;
    std::vector<Index> missing_cells_;
    std::vector<double> origins_;  ///< each column's first value, so that a constant column's mean is exact
    std::vector<double> sums_;     ///< of the differences from that
    bool underflowed_ = false;
    bool numbered_ = false;
};

}  // namespace lowdim::io
