#pragma once

#include <memory>
#include <utility>

#include "lowdim/export.hpp"

/// Makes the public classes from their state, and gives that back.
struct lowdim::detail::Access {
    template <class Public, class State>
    static Public make(std::shared_ptr<State> state) {
        return Public(std::move(state));
    }

    static const auto& state(const auto& object) { return object.state_; }
};
