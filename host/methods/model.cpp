#include "methods/model.hpp"

namespace lowdim {
namespace {

using methods::Direction;
using methods::ModelState;

auto& known_kinds() {
    static std::map<std::string, std::shared_ptr<ModelState> (*)(), std::less<>> kinds;
    return kinds;
}

/// The bytes that samples lie within.
std::pair<std::intptr_t, std::intptr_t> extent_of(const Samples& samples) {
    const Index size = size_of(samples.element());
    const Index down = (samples.rows() - 1) * samples.strides().row * size;
    const Index across = (samples.columns() - 1) * samples.strides().column * size;
    const auto start = reinterpret_cast<std::intptr_t>(samples.data());
    return {start + std::min<Index>(down, 0) + std::min<Index>(across, 0),
            start + std::max<Index>(down, 0) + std::max<Index>(across, 0) + size};
}

/// Whether two matrices may share a byte. Those of one stride may interleave, as the halves of a wider matrix do.
bool overlap(Samples a, Samples b) {
    if (extent_of(b) < extent_of(a)) std::swap(a, b);
    if (a.columns() == 0 || b.columns() == 0 || extent_of(b).first >= extent_of(a).second) return false;
    if (!a.is_row_major() || !b.is_row_major() || a.element() != b.element() || a.strides().row != b.strides().row)
        return true;
    const Index shift = (extent_of(b).first - extent_of(a).first) / size_of(a.element()) % a.strides().row;
    return shift < a.columns() || shift + b.columns() > a.strides().row;
}

void check_apart(const Samples& in, const AnyView& out) {
    if (overlap(in, samples_in(out))) throw InvalidArgument("the output overlaps the input, which is never written to");
}

Index input_columns(const ModelState& state) { return state.steps.any() ? state.steps.columns : state.columns(); }

/// Checks the input, and returns the columns of the output.
Index check_input(Backend& backend, const ModelState& state, Direction direction, const Samples& in) {
    const bool forward = direction == Direction::forward;
    if (!forward && !state.has_inverse())
        fail<InvalidArgument>("a model of the kind '{}' has no way back from scores to data", state.kind());
    check_reachable(backend, in);
    check_columns(in.columns(), forward ? input_columns(state) : state.n_components());
    return forward ? state.n_components() : state.columns();
}

/// A projection draws its matrix again for each block, so those are long.
void map_source(Backend& backend, const ModelState& state, Direction direction, const Samples& in, const AnyView& out,
                const ProgressCallback& progress) {
    methods::map_in_blocks(in, 1 + (Index{1} << 24) / (1 + in.columns()), out, progress,
                           [&](const Samples& rows, const AnyView& to, const auto& report) {
                               for_each_block(rows, rows.rows(), [&](const Samples& block, Index) {
                                   state.map(backend, direction, block, to, report);
                               });
                           });
}

void map_rows(Backend& backend, const ModelState& state, Direction direction, const Samples& given, const AnyView& out,
              const ProgressCallback& progress) {
    check_output(backend, out, given.rows(), check_input(backend, state, direction, given), given.dtype());
    if (given.rows() == 0) return;
    if (!given.is_source()) check_apart(given, out);
    const bool forward = direction == Direction::forward;
    const Samples in = forward ? state.admit(backend, given) : given;
    if (samples_in(out).columns() == 0) return check_finite(backend, in);  // no score would show it
    if (forward && in.is_sparse()) return state.map_sparse(backend, in, out, progress);
    if (in.is_source()) return map_source(backend, state, direction, on_host(backend, in), out, progress);
    state.map(backend, direction, in, out, progress);
}

template <Real T>
void map_spans(Backend& backend, const ModelState& state, std::span<const T> values, std::span<T> scores) {
    const Index columns = input_columns(state);
    const Index rows = std::ssize(values) / columns;
    if (rows * columns != std::ssize(values))
        fail<InvalidArgument>("the input has {} values, which is no whole number of rows of {}", values.size(),
                              columns);
    if (rows * state.n_components() != std::ssize(scores))
        fail<InvalidArgument>("the output has {} values, but must have {} × {}", scores.size(), rows,
                              state.n_components());
    map_rows(backend, state, Direction::forward, {values.data(), rows, columns},
             MatrixView<T>{scores.data(), rows, state.n_components()}, {});
}

}  // namespace

void ModelState::map_sparse(Backend& backend, const Samples& in, const AnyView& out,
                            const ProgressCallback& progress) const {
    map_source(backend, *this, Direction::forward, on_host(backend, in), out, progress);
}

void ModelState::queue(Backend& /*backend*/, const Samples& /*in*/, const AnyView& /*out*/) const {
    fail<InvalidArgument>("a model of the kind '{}' needs the host for its scores: use `transform`", kind());
}

void ModelState::truncate(Index /*keep*/) {
    refuse("keep", "cannot shorten this {} model, whose components serve only together: fit one with fewer", kind());
}

methods::Registration::Registration(std::string_view kind, std::shared_ptr<ModelState> (*blank)()) {
    known_kinds().emplace(kind, blank);
}

void methods::map_in_blocks(const Samples& in, Index length, const AnyView& out, const ProgressCallback& progress,
                            const BlockMap& map) {
    if (length >= in.rows()) return map(in, out, progress);
    for (Index first = 0; first < in.rows(); first += length) try {
            const Index count = std::min(length, in.rows() - first);
            const auto report = [&](const Progress& own) {
                return !progress || progress({own.stage, first + own.done, in.rows()});
            };
            map(in.slice_rows(first, count),
                std::visit([&](auto view) { return AnyView(view.slice_rows(first, count)); }, out), report);
        } catch (const RowError& error) {
            throw error.after(first);
        }
}

Model Model::from(const ModelContents& contents) {
    ModelContents parts = contents;
    Archive archive(parts, true);
    std::string kind;
    archive.field("kind", kind);
    const auto known = known_kinds().find(kind);
    if (known == known_kinds().end())
        fail<DataError>("the model's kind, '{:.80}', is unknown; a newer lowdim may have written it", kind);
    const std::shared_ptr<ModelState> state = known->second();
    state->exchange(archive);
    archive.expect(state->kind() == kind, "kind");
    methods::exchange_steps(archive, state->steps, state->columns());
    return Model(state);
}

const ModelContents& Model::contents() const {
    std::call_once(state_->listing.once, [&] {
        ModelContents contents{{{"kind", std::string(kind())}}, {}};
        Archive archive(contents, false);
        auto& state = const_cast<ModelState&>(*state_);  // which these only read
        state.exchange(archive);
        methods::exchange_steps(archive, state.steps, state.columns());
        state_->listing.contents = std::move(contents);
    });
    return state_->listing.contents;
}

Model Model::after(const Steps& steps) const {
    if (!steps.any()) return *this;
    if (state_->steps.any()) throw InvalidArgument("the model has steps already");
    if (const Index left = steps.kept.empty() ? steps.columns : std::ssize(steps.kept); left != columns())
        fail<InvalidArgument>("the steps leave {} columns, but the model takes {}", left, columns());
    ModelContents parts = contents();
    Archive archive(parts, false);
    Steps listed = steps;
    methods::exchange_steps(archive, listed, columns());
    Model joined = from(parts);
    const_cast<ModelState&>(*joined.state_).screening = screening();  // which nothing else has seen yet
    return joined;
}

Model Model::truncated(Index keep) const {
    const Index fewest = kind() == "pca" ? 0 : 1;
    require(keep >= fewest && keep <= n_components(), "keep", keep,
            fmt::format("from {} to the model's {}", fewest, counted(n_components(), "component")));
    if (keep == n_components()) return *this;
    Model shorter = from(contents());
    auto& state = const_cast<ModelState&>(*shorter.state_);  // which nothing else has seen yet
    state.truncate(keep);
    state.screening = screening();
    return shorter;
}

std::string_view Model::kind() const { return state_->kind(); }
Index Model::columns() const { return input_columns(*state_); }
Index Model::columns_after_steps() const { return state_->columns(); }
const Steps& Model::steps() const { return state_->steps; }
Index Model::n_components() const { return state_->n_components(); }
const std::vector<std::string>& Model::warnings() const { return state_->warnings; }
const Screening& Model::screening() const { return state_->screening; }
bool Model::has_inverse() const { return state_->has_inverse(); }
double Model::operations(Index rows, bool inverse) const {
    return state_->operations(rows, inverse ? Direction::backward : Direction::forward);
}

AnyMatrix Model::mapped(const Device& device, const Samples& in, bool inverse, const ProgressCallback& progress) const {
    const Direction direction = inverse ? Direction::backward : Direction::forward;
    const Index width = check_input(backend_of(device), *state_, direction, in);
    AnyMatrix out = with_dtype(in.dtype(), [&]<Real T>(T) {
        return AnyMatrix(in.memory() == Memory::host ? Matrix<T>(in.rows(), width)
                                                     : device.allocate<T>(in.rows(), width));
    });
    map_rows(backend_of(device), *state_, direction, in, out, progress);
    return out;
}

Matrix<float> Model::transform(const Device& device, MatrixView<const float> data,
                               const ProgressCallback& progress) const {
    return std::get<0>(mapped(device, data, false, progress));
}
Matrix<double> Model::transform(const Device& device, MatrixView<const double> data,
                                const ProgressCallback& progress) const {
    return std::get<1>(mapped(device, data, false, progress));
}
Matrix<float> Model::inverse_transform(const Device& device, MatrixView<const float> scores) const {
    return std::get<0>(mapped(device, scores, true, {}));
}
Matrix<double> Model::inverse_transform(const Device& device, MatrixView<const double> scores) const {
    return std::get<1>(mapped(device, scores, true, {}));
}

void Model::transform(const Device& device, const Samples& data, const AnyView& scores,
                      const ProgressCallback& progress) const {
    map_rows(backend_of(device), *state_, Direction::forward, data, scores, progress);
}
void Model::transform(const Device& device, std::span<const float> rows, std::span<float> scores) const {
    map_spans(backend_of(device), *state_, rows, scores);
}
void Model::transform(const Device& device, std::span<const double> rows, std::span<double> scores) const {
    map_spans(backend_of(device), *state_, rows, scores);
}
void Model::transform_async(const Device& device, const Samples& data, const AnyView& scores) const {
    Backend& backend = backend_of(device);
    if (backend.native() == Memory::host) return transform(device, data, scores);
    check_output(backend, scores, data.rows(), check_input(backend, *state_, Direction::forward, data), data.dtype());
    if (data.rows() == 0 || n_components() == 0) return;
    if (data.is_sparse() || steps().any())
        throw InvalidArgument("sparse rows, and a model's steps, need the host: use `transform`");
    if (data.memory() == Memory::host || samples_in(scores).memory() == Memory::host)
        throw InvalidArgument("a transform that does not wait needs its rows and its scores in the GPU's memory");
    check_apart(data, scores);
    state_->queue(backend, data, scores);
}
void Model::inverse_transform(const Device& device, const Samples& scores, const AnyView& data) const {
    map_rows(backend_of(device), *state_, Direction::backward, scores, data, {});
}

template <>
struct methods::StateOf<Model> {
    using Type = ModelState;
};
template std::optional<Model> Model::as() const;

}  // namespace lowdim
