// What the methods ask of a device, in groups. One call is one sweep over the samples, one run of optimiser steps, or
// one factorisation. The methods check the arguments; a back end trusts them.
//
// "Native" memory is the back end's own: the host's for the CPU, the GPU's for CUDA. Each matrix that a call takes or
// fills may be in host or native memory. A call queues its work, and waits only if it gives the host something to read.
#pragma once

#include "backend/algebra.hpp"
#include "backend/gaps.hpp"
#include "backend/layout.hpp"
#include "backend/maps.hpp"
#include "backend/moments.hpp"
#include "backend/neighbors.hpp"
#include "backend/network.hpp"
#include "backend/products.hpp"
#include "backend/projections.hpp"
#include "backend/sparse_algebra.hpp"
#include "backend/sparse_rows.hpp"
#include "backend/storage.hpp"
#include "core/access.hpp"
#include "lowdim/device.hpp"

namespace lowdim {
namespace backend {

class HostBackend;

// NOLINTNEXTLINE(misc-multiple-inheritance): the groups share no member
class Backend : public Storage,
                public Meters,
                public Algebra,
                public Statistics,
                public Products,
                public SparseProducts,
                public Gaps,
                public Maps,
                public Projections,
                public Neighborhoods,
                public Layouts,
                public Optimizers {
public:
    /// The CPU, for work that stays there whatever the device.
    virtual HostBackend& on_host() = 0;

    /// The back end for picking a few of these rows, which is not worth sending them all to a GPU.
    Backend& nearest_to(const Samples& samples);

    /// The back end for a host matrix of this order, which if it is small is decomposed in less time than a round trip
    /// takes.
    Backend& suited_to(Index order);

    /// The GPUs that share out the rows, or 1.
    virtual int cards() const { return 1; }

    DeviceInfo info;
};

class HostBackend : public Backend, public SparseAlgebra {
public:
    /// The first words of a Philox stream.
    virtual std::vector<std::uint32_t> random_words(std::uint64_t seed, std::uint64_t stream, Index count) = 0;

    /// `solve_local` on each of the stacked `grams`, for a GPU whose threads would take too long over them.
    virtual void solve_grams(const LocalProblem& problem, MatrixView<double> grams, MatrixView<double> out) = 0;
};

inline Backend& Backend::nearest_to(const Samples& samples) {
    return samples.memory() == Memory::host ? on_host() : *this;
}
inline Backend& Backend::suited_to(Index order) { return order < 128 ? on_host() : *this; }

std::shared_ptr<HostBackend> open_cpu(const CpuOptions& options);

}  // namespace backend

using backend::Backend;
inline Backend& backend_of(const Device& device) { return *detail::Access::state(device); }

}  // namespace lowdim
