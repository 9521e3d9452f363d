// What stands behind every `Model`.
#pragma once

#include "backend/prepared.hpp"
#include "core/archive.hpp"
#include "distributed/packing.hpp"
#include "methods/steps/steps.hpp"

namespace lowdim {

struct detail::ModelState {
    virtual ~ModelState() = default;

    virtual std::string_view kind() const = 0;
    virtual Index columns() const = 0;
    virtual Index n_components() const = 0;
    virtual bool has_inverse() const { return false; }
    virtual double operations(Index rows, backend::Direction direction) const = 0;

    /// The given rows as `map` takes them: after the steps, and with any gaps filled if the model does that.
    virtual Samples admit(Backend& backend, const Samples& given) const {
        return methods::after_steps(backend, steps, given);
    }

    /// Transforms rows in memory, of which there is at least one, into an output that suits them.
    virtual void map(Backend& backend, backend::Direction direction, const Samples& in, const AnyView& out,
                     const ProgressCallback& progress) const = 0;

    /// The forward `map` for sparse rows, in memory or not. By default it expands a block at a time.
    virtual void map_sparse(Backend& backend, const Samples& in, const AnyView& out,
                            const ProgressCallback& progress) const;

    /// The forward `map` within a GPU's memory, with no wait.
    virtual void queue(Backend& backend, const Samples& in, const AnyView& out) const;

    /// Keeps the first components, of which it has more, in a state that nothing else has seen.
    virtual void truncate(Index keep);

    /// Lists the parts that a model of this kind consists of.
    virtual void exchange(Archive& archive) = 0;

    Steps steps;  ///< which come first, and leave the `columns`
    std::vector<std::string> warnings;
    Screening screening;
    Prepared prepared;

    /// The contents, once they have been asked for. A copy starts without them.
    mutable struct Listing {
        Listing() = default;
        Listing(const Listing& /*other*/) {}
        std::once_flag once;
        ModelContents contents;
    } listing;
};

namespace methods {

using detail::ModelState;

/// A constant of this type, in a method's folder, lets `Model::from` restore the kind with that name.
struct Registration {
    Registration(std::string_view kind, std::shared_ptr<ModelState> (*blank)());
};
template <class State>
std::shared_ptr<ModelState> blank() {
    return std::make_shared<State>();
}

template <class State>
const State& state_of(const Model& model) {
    return static_cast<const State&>(*detail::Access::state(model));
}

/// The state behind each public class. A method's folder names its own, and instantiates `Model::as` for it.
template <class Kind>
struct StateOf;

/// The model of a finished fit. It puts the screening's warnings before the others.
template <class Kind>
Kind make_model(std::shared_ptr<ModelState> state) {
    const std::vector<std::string> first = warnings_about(state->screening);
    state->warnings.insert(state->warnings.begin(), first.begin(), first.end());
    return detail::Access::make<Kind>(std::move(state));
}

/// Calls `map` on each `length` rows and their part of `out`. Progress and errors count from the first of all the rows.
using BlockMap = std::function<void(const Samples& in, const AnyView& out, const ProgressCallback& progress)>;
void map_in_blocks(const Samples& in, Index length, const AnyView& out, const ProgressCallback& progress,
                   const BlockMap& map);

/// Runs `fit` on every rank, and gives each the model whose state it returns on rank 0.
template <class Kind>
Kind fit_together(Group& group, const std::function<std::shared_ptr<ModelState>()>& fit) {
    std::optional<Model> model;
    group.together([&] {
        if (const std::shared_ptr<ModelState> state = fit()) model = make_model<Model>(state);
        if (group.size() > 1) model = broadcast(group, model);
    });
    return detail::Access::make<Kind>(detail::Access::state(model.value()));
}

}  // namespace methods

template <class Kind>
std::optional<Kind> Model::as() const {
    if (dynamic_cast<const typename methods::StateOf<Kind>::Type*>(state_.get()) == nullptr) return std::nullopt;
    return detail::Access::make<Kind>(state_);
}

}  // namespace lowdim
