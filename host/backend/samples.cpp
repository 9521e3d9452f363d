#include "backend/samples.hpp"
#include "backend/stage.hpp"
#include "core/parallel.hpp"
#include "core/sparse/rows.hpp"

namespace lowdim {
namespace {

template <Real T>
class EditedSource final : public RowSource<T> {
public:
    EditedSource(Backend& backend, Samples all, DenseEdit edit, Index more)
        : backend_(backend), all_(std::move(all)), edit_(std::move(edit)), more_(more) {}

    Index rows() const override { return all_.rows() + more_; }
    Index columns() const override { return all_.columns(); }
    bool may_be_held() const override { return all_.may_be_held(); }

    void read(Index first, MatrixView<T> block) override {
        const Index own = std::clamp<Index>(all_.rows() - first, 0, block.rows);
        if (own > 0) backend_.nearest_to(all_).copy(all_.slice_rows(first, own), block.slice_rows(0, own));
        const int workers = workers_for(block.rows * block.columns, backend_.on_host().info.cores);
        share_out(block.rows, workers, [&](int, Index begin, Index end) {
            std::vector<double> wide(std::same_as<T, double> ? 0 : block.columns);
            for (Index i = begin; i < end; ++i) {
                if constexpr (std::same_as<T, double>) {
                    edit_(first + i, block.row(i));
                } else {
                    std::ranges::copy(block.row(i), wide.begin());
                    edit_(first + i, wide);
                    std::ranges::copy(wide, block.row(i).begin());
                }
            }
        });
    }

private:
    Backend& backend_;
    Samples all_;
    DenseEdit edit_;
    Index more_;
};

}  // namespace

void check_reachable(Backend& backend, const Samples& samples) {
    if (const SparseView* view = samples.is_sparse() ? sparse_rows_of(samples).on_device() : nullptr) {
        backend.check(view->starts.data, Memory::device);
        if (view->values.size == 0) return;
        for (const void* array : {view->indices.data, view->values.data}) backend.check(array, Memory::device);
    }
    if (samples.data() != nullptr && samples.rows() > 0 && samples.columns() > 0)
        backend.check(samples.data(), samples.memory());
}

void check_samples(Backend& backend, const Samples& samples) {
    check_reachable(backend, samples);
    check_shape(samples.rows(), samples.columns());
}

void check_output(Backend& backend, const AnyView& out, Index rows, Index columns, Dtype dtype) {
    const Samples place = samples_in(out);
    check_reachable(backend, place);
    if (place.rows() != rows || place.columns() != columns)
        fail<InvalidArgument>("the output is {} × {}, but must be {} × {}", place.rows(), place.columns(), rows,
                              columns);
    if (place.dtype() < dtype)
        throw InvalidArgument("the output is float32, but must be float64, in which this input is computed");
}

void check_finite(Backend& backend, const Samples& samples) {
    if (size_of(samples.element()) == 1) return;
    const Stage stage(backend, "finite check", sweep_of(backend, samples));
    if (const auto cell = backend.find_non_finite(samples))
        throw RowError(cell->row, "(counting from 1) is NaN or infinite", cell->column);
}

void check_may_be_held(const Samples& samples) {
    if (samples.may_be_held()) return;
    fail<OutOfMemory>(
        "this fit needs all {} × {} values at once, but they exceed their share of `memory`; raise that{}",
        samples.rows(), samples.columns(),
        samples.columns() > samples.rows() ? ". With more columns than rows, only z-scaling, projections and "
                                             "randomized PCA with a count to `keep` can stream"
                                           : "");
}

AnyMatrix copy_to_host(Backend& backend, const Samples& samples) {
    check_may_be_held(samples);
    if (samples.is_sparse()) {
        check_host_memory(static_cast<double>(samples.rows()) * static_cast<double>(samples.columns()) *
                              static_cast<double>(size_of(element_of(samples.dtype()))),
                          "the sparse rows, which this method needs dense,", "reduce them with PCA or SVD first");
    }
    AnyMatrix copy =
        with_dtype(samples.dtype(), [&]<Real T>(T) { return AnyMatrix(Matrix<T>(samples.rows(), samples.columns())); });
    backend.nearest_to(samples).copy(samples, copy);
    return copy;
}

Samples on_host(Backend& backend, const Samples& samples) {
    if (samples.memory() == Memory::host) return samples;
    return samples.is_sparse() ? backend.sparse_on_host(samples) : owning(copy_to_host(backend, samples));
}

Samples edited(Backend& backend, const Samples& samples, Dtype dtype, DenseEdit edit, Index more) {
    return with_dtype(dtype, [&]<Real T>(T) {
        const auto source = std::make_shared<EditedSource<T>>(backend, samples, std::move(edit), more);
        return Samples(*source).held_by(source);
    });
}

Matrix<double> draw_rows(Backend& backend, const Samples& samples, Index count, std::uint64_t seed,
                         const backend::Scaling& scaling) {
    const backend::Partition drawn({count, samples.rows() - count, 0}, seed);
    return backend.nearest_to(samples).gather({samples, drawn, backend::Partition::kTraining, scaling});
}

}  // namespace lowdim
