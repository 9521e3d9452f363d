#pragma once

#include <memory>

#include "lowdim/pca.hpp"

namespace lowdim {

/// Gathers rows batch by batch, in the memory of a few columns² matrices. Its fit equals that of all the rows at once,
/// to rounding, whatever the batches were. One thread may use it at a time.
class LOWDIM_API IncrementalPca {
public:
    /// The solver must be `automatic` or `covariance`, and it takes no weights and no gaps.
    explicit IncrementalPca(const Device& device, const PcaOptions& options = {});
    ~IncrementalPca();
    IncrementalPca(IncrementalPca&& other) noexcept;
    IncrementalPca& operator=(IncrementalPca&& other) noexcept;

    /// Adds any number of rows, which need not outlive the call. If it throws, none of them was added.
    void partial_fit(const Samples& batch);

    /// Adds the rows of another accumulator, which may be on another device and stays as it is.
    void merge(const IncrementalPca& other);

    /// `merge` in two steps, to keep the rows' moments or send them to another process.
    std::string to_bytes() const;
    void merge_bytes(std::string_view bytes);

    Index rows() const;
    Index columns() const;  ///< 0 before the first row

    /// The model of the rows so far. More may be added afterwards.
    Pca fit() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace lowdim
