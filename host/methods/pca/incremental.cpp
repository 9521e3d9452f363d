#include "lowdim/incremental_pca.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/scatter.hpp"
#include "methods/pca/solvers.hpp"

namespace lowdim {

using namespace methods;
using namespace methods::pca;

/// The scatter of most rows, and the latest rows themselves. A sweep costs a few columns² steps however few its rows
/// are, so short batches wait in the device's memory until there are enough.
class IncrementalPca::State {
public:
    State(Device device, PcaOptions options) : device_(std::move(device)), options_(std::move(options)) {}

    Index rows() const { return total_.moments.rows + waiting_rows_; }
    Index columns() const { return columns_; }

    void add(const Samples& batch) {
        check_reachable(backend_of(device_), batch);
        if (batch.rows() == 0) return;
        if (batch.rows() < 0 || batch.columns() <= 0) check_shape(batch.rows(), batch.columns());
        check_columns(batch.columns(), "the batch", batch.is_sparse());
        with_dtype(batch.dtype(), [&]<Real T>(T) { add_as<T>(batch); });
        columns_ = batch.columns();
    }

    /// A letter each for the version, the data's precision and the products', and then the scatter.
    std::string to_bytes() const {
        const Scatter all = all_rows();
        return std::string{kVersion, letter_of(all.dtype), letter_of(precision_)} + all.to_bytes();
    }

    void merge(std::string_view bytes) {
        Scatter more = Scatter::from_bytes(bytes.starts_with(kVersion) && bytes.size() > 3 ? bytes.substr(3) : "");
        if (more.moments.rows == 0) return;
        const Index columns = more.moments.products.rows();
        check_columns(columns, "the other accumulator");
        more.dtype = bytes[1] == letter_of(Dtype::f32) ? Dtype::f32 : Dtype::f64;
        total_.merge(backend_of(device_), std::move(more));
        if (bytes[2] == letter_of(Dtype::f32)) precision_ = Dtype::f32;
        columns_ = columns;
    }

    Pca fit() const {
        check_shape(rows(), columns_);
        check_count(options_.keep, rows(), columns_);
        Problem problem(backend_of(device_), all_rows(), precision_, options_);
        const Solution solution = solve_exactly(problem, options_);
        if (!solution.accurate)
            throw NumericalError(
                "the first release saved some of these sums in float32, which is too coarse for these components: add "
                "the rows again");
        return make_model<Pca>(assemble(problem, solution, options_));
    }

private:
    static constexpr char kVersion = '1';
    static char letter_of(Dtype dtype) { return dtype == Dtype::f32 ? 'f' : 'd'; }

    static Index waiting_capacity(Index columns) {
        constexpr Index kMostElements = Index{1} << 24;
        return std::min(std::max<Index>(12 * columns, 2048), kMostElements / columns);
    }

    void check_columns(Index columns, std::string_view name, bool is_sparse = false) const {
        if (columns_ > 0 && columns != columns_)
            fail<InvalidArgument>("{} has {} columns, but the rows before it have {}", name, columns, columns_);
        if (columns_ == 0) check_gram_fits(backend_of(device_), columns, is_sparse);
    }

    template <Real T>
    void add_as(const Samples& batch) {
        const Index capacity = waiting_capacity(batch.columns());
        if ((batch.is_source() && !batch.is_sparse()) || 2 * batch.rows() > capacity)
            return total_.add(backend_of(device_), batch, options_.progress);

        if (!std::holds_alternative<Matrix<T>>(waiting_) || waiting_rows_ + batch.rows() > capacity) flush();
        if (Samples(waiting_).dtype() != batch.dtype() || Samples(waiting_).columns() != batch.columns()) {
            waiting_ = device_.allocate<T>(capacity, batch.columns());
        }
        const MatrixView<T> place = std::get<Matrix<T>>(waiting_).view().slice_rows(waiting_rows_, batch.rows());
        device_.copy(batch, place);
        check_finite(backend_of(device_), place);
        waiting_rows_ += batch.rows();
    }

    void add_waiting(Scatter& to) const {
        if (waiting_rows_ == 0) return;
        to.add(backend_of(device_), Samples(waiting_).slice_rows(0, waiting_rows_), options_.progress);
    }

    Scatter all_rows() const {
        Scatter all = total_.copy();
        add_waiting(all);
        return all;
    }

    void flush() {
        add_waiting(total_);
        waiting_rows_ = 0;
    }

    Device device_;
    PcaOptions options_;
    Index columns_ = 0;
    Dtype precision_ = Dtype::f64;  ///< of the products, which only saved bytes can lower
    Scatter total_;
    AnyMatrix waiting_;
    Index waiting_rows_ = 0;
};

IncrementalPca::IncrementalPca(const Device& device, const PcaOptions& options) {
    require(options.solver == PcaSolver::automatic || options.solver == PcaSolver::covariance, "solver",
            name_of(options.solver), "auto or covariance for an incremental fit, which keeps no rows");
    require(!std::holds_alternative<Auto>(options.keep), "keep", "auto",
            "a count, a share or mle for an incremental fit, which cannot go back for far rows");
    if (!options.weights.empty()) refuse("weights", "is given, but an incremental fit takes none");
    if (options.missing == Missing::fit) refuse("missing", "is fit, which needs the rows again: fit them all at once");
    check(options);
    state_ = std::make_unique<State>(device, options);
}

IncrementalPca::~IncrementalPca() = default;
IncrementalPca::IncrementalPca(IncrementalPca&& other) noexcept = default;
IncrementalPca& IncrementalPca::operator=(IncrementalPca&& other) noexcept = default;

void IncrementalPca::partial_fit(const Samples& batch) { state_->add(batch); }
void IncrementalPca::merge(const IncrementalPca& other) { merge_bytes(other.to_bytes()); }
std::string IncrementalPca::to_bytes() const { return state_->to_bytes(); }
void IncrementalPca::merge_bytes(std::string_view bytes) { state_->merge(bytes); }
Index IncrementalPca::rows() const { return state_->rows(); }
Index IncrementalPca::columns() const { return state_->columns(); }
Pca IncrementalPca::fit() const { return state_->fit(); }

}  // namespace lowdim
