// The workloads' inputs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "view.hpp"

namespace bench {

enum class Source {
    factors,     ///< a product of two standard normal factors, of rank 140 if tall and 100 if wide, plus noise of 0.1
    example,     ///< what `lowdim analyze` generates: rank 5, with columns of different scales and offsets
    isolet,      ///< from LOWDIM_DATA_DIR
    images,      ///< Fashion-MNIST's training set, from Debian's package
    embeddings,  ///< of full rank, with variances that fall as 1/k, as those of text embeddings do
    roll,        ///< a swiss roll with noise of 0.05, which always has 3 columns
};

struct DataSpec {
    Source source;
    Index rows;
    Index columns;
    Dtype dtype;

    bool operator==(const DataSpec&) const = default;
};

struct Data {
    AnyMatrix values;
    std::string name;
    std::optional<Index> rank{};  ///< after which the variances are known to be far smaller
    bool from_user = false;

    HostView view() const { return view_of(values); }
    Index rows() const { return Samples(values).rows(); }
    Index columns() const { return Samples(values).columns(); }
    Dtype dtype() const { return Samples(values).dtype(); }
};

/// A real data set that is missing, or does not have this shape, gives way to generated data with a similar spectrum.
Data make_data(const DataSpec& spec);

/// Data that is rounded to 256 levels. Its bytes travel four to a float, since a `Matrix` holds only those.
struct Bytes {
    explicit Bytes(const Data& data);

    /// The bytes in `packed`, or in a copy of that.
    static Samples in(const HostView& packed, Index columns);

    Data levels;
    std::shared_ptr<const AnyMatrix> packed;
};

Data read_data(const std::vector<std::filesystem::path>& files, const ReadOptions& options);

}  // namespace bench
