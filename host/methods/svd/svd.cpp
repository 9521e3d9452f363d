// Truncated SVD (Eckart and Young, 1936; for text, Deerwester and others, 1990), as PCA about 0.
#include "lowdim/svd.hpp"

#include <cmath>

#include "methods/pca/solvers.hpp"
#include "methods/pca/used_columns.hpp"

namespace lowdim {
namespace methods {
namespace {

struct SvdState final : ComponentsState {
    SvdState() = default;
    explicit SvdState(ComponentsState&& fitted) : ComponentsState(std::move(fitted)) {}
    std::string_view kind() const override { return "svd"; }
};

/// Rows whose moments are about 0.
class UncentredRows final : public SharedRows {
public:
    using SharedRows::SharedRows;

    bool is_centred() const override { return false; }

    backend::PartMoments moments(backend::Order order, Dtype precision) override {
        backend::PartMoments moments = SharedRows::moments(order, precision);
        centred = {moments.rows, moments.prescale, moments.columns};
        take_about_zero(backend(), moments);
        return moments;
    }

    backend::PartMoments centred;  ///< the columns' own
};

/// A score's variance is its mean square less its squared mean. Where those nearly cancel, a sweep measures it.
void set_variances(UncentredRows& rows, SvdState& svd) {
    const pca::Columns centred(rows.centred, rows.dtype(), false);
    const auto count = static_cast<double>(svd.rows);
    std::vector<double> means;
    for (Index j = 0; j < rows.columns(); ++j) means.push_back(mean_of(rows.centred, j) / centred.unit);

    for (Index k = 0; k < svd.n_components(); ++k) {
        const double square = std::pow(svd.singular_values[k] / centred.unit, 2) / count;
        double variance = square - std::pow(dot(means, svd.components.row(k)), 2);
        if (square > 0 && !(variance > square / 2)) {
            Matrix<double> image(1, rows.columns());
            rows.times_scatter({centred.working}, svd.components.view().slice_rows(k, 1), image);
            variance = dot(image.row(0), svd.components.row(k)) / count;
        }
        variance = std::clamp(variance, 0.0, centred.total_variance);
        svd.explained_variance[k] = variance * centred.unit * centred.unit;
        svd.explained_variance_ratio[k] = variance > 0 ? variance / centred.total_variance : 0;
    }
}

PcaOptions as_pca(const SvdOptions& options) {
    return {.keep = options.keep,
            .solver = options.solver,
            .seed = options.seed,
            .tolerance = options.tolerance,
            .max_sweeps = options.max_sweeps};
}

/// On rank 0.
std::shared_ptr<SvdState> decompose_rows(UncentredRows rows, const SvdOptions& options) {
    std::shared_ptr<SvdState> state;
    rows.lead([&] {
        state = std::make_shared<SvdState>(std::move(*pca::solve(rows, as_pca(options))));
        state->standardization.deviation = Standardization::of(rows.centred, false, state->screening).deviation;
        state->screening = {};
        set_variances(rows, *state);
    });
    return state;
}

const Registration kSvd("svd", blank<SvdState>);

const SvdState& own(const TruncatedSvd& svd) { return state_of<SvdState>(svd); }

}  // namespace

template <>
struct StateOf<TruncatedSvd> {
    using Type = SvdState;
};

}  // namespace methods

template std::optional<TruncatedSvd> Model::as() const;

void check(const SvdOptions& options) { check(methods::as_pca(options)); }

double fit_operations(const Samples& samples, const SvdOptions& options) {
    return fit_operations(samples, methods::as_pca(options));
}

TruncatedSvd fit_svd(Group& group, const Device& device, const Samples& share, const SvdOptions& options) {
    using namespace methods;
    return fit_together<TruncatedSvd>(group, [&] {
        check(options);
        return pca::on_used_columns(group, backend_of(device), share, options.keep, [&](const Samples& used) {
            return decompose_rows({group, backend_of(device), used, options.progress}, options);
        });
    });
}

TruncatedSvd fit_svd(const Device& device, const Samples& samples, const SvdOptions& options) {
    return fit_svd(Group::alone(), device, samples, options);
}

MatrixView<const double> TruncatedSvd::components() const { return methods::own(*this).components; }
std::span<const double> TruncatedSvd::singular_values() const { return methods::own(*this).singular_values; }
std::span<const double> TruncatedSvd::explained_variance() const { return methods::own(*this).explained_variance; }
std::span<const double> TruncatedSvd::explained_variance_ratio() const {
    return methods::own(*this).explained_variance_ratio;
}
Index TruncatedSvd::rows() const { return methods::own(*this).rows; }
PcaSolver TruncatedSvd::solver() const { return methods::own(*this).solver; }
std::optional<Convergence> TruncatedSvd::convergence() const { return methods::own(*this).convergence_if_any(); }

}  // namespace lowdim
