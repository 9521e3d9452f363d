// The workloads by name, and their sizes in each suite.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "workload.hpp"

namespace bench {

enum class Suite {
    small,  ///< only shows that everything runs
    quick,  ///< about a minute on two cores
    full,   ///< the sizes of the CPU's targets
    large,  ///< the sizes of the GPU's targets
};

struct Shape {
    Index rows;
    Index columns;
    Index count = 0;  ///< of components, nodes or neighbours, if the workload has one
};

struct Entry {
    std::string_view name;
    std::string_view family;  ///< a name that chooses several
    std::string_view description;
    MakeWorkload* make;
    Source source;
    std::array<Shape, 4> shapes;                     ///< by suite
    std::array<std::string_view, 3> alternatives{};  ///< GPU strategies to time beside the usual one, and then blanks
    Dtype precision = Dtype::f32;                    ///< unless the source is float64

    Dtype dtype() const { return source == Source::roll || source == Source::isolet ? Dtype::f64 : precision; }

    /// The suite's own count, or less if this data is too small for it.
    Index count_for(Suite suite, const Data& data) const;
};

/// A new method adds its rows here.
std::span<const Entry> catalog();

}  // namespace bench
