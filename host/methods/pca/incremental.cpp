#include "lowdim/incremental_pca.hpp"
#include "methods/checks.hpp"
#include "methods/moments.hpp"
#include "methods/packed_moments.hpp"
#include "methods/pca/cost.hpp"
#include "methods/pca/count.hpp"
#include "methods/pca/solvers.hpp"

namespace lowdim {

using backend::PartMoments;
using namespace methods::pca;

/// The moments of most rows, and the latest rows themselves. A sweep costs a few columns² steps however few its rows
/// are, so short batches wait in the device's memory until there are enough.
class IncrementalPca::State {
public:
    State(Device device, PcaOptions options) : device_(std::move(device)), options_(std::move(options)) {}

    Index rows() const { return total_.rows + waiting_rows_; }
    Index columns() const { return columns_; }

    void add(const Samples& batch) {
        methods::check_reachable(device_.backend(), batch);
        if (batch.rows() == 0) return;
        if (batch.rows() < 0 || batch.columns() <= 0) methods::check_shape(batch.rows(), batch.columns());
        check_columns(batch.columns(), "the batch");
        batch.visit([&](const auto& rows) { add(rows, batch); });
        admit(batch.columns(), batch.dtype());
    }

    /// A letter each for the version, the data's precision and the products', and then the moments.
    std::string to_bytes() const {
        const std::array moments{all_moments()};
        return std::string{kVersion, letter_of(dtype_), letter_of(precision())} + methods::pack(moments);
    }

    void merge(std::string_view bytes) {
        std::vector<PartMoments> parts =
            methods::unpack(bytes.starts_with(kVersion) && bytes.size() > 3 ? bytes.substr(3) : "");
        if (parts.size() != 1 || parts.front().products.rows() != std::ssize(parts.front().columns))
            throw DataError("the bytes are not those of an IncrementalPca");
        const Index columns = parts.front().products.rows();
        if (parts.front().rows == 0) return;
        check_columns(columns, "the other accumulator");
        if (bytes[2] == letter_of(Dtype::f32) && needs_rank(options_)) {
            throw InvalidArgument(
                "the other accumulator multiplied in float32, which is too coarse for this one's `whiten` or `keep`: "
                "give both the same options");
        }
        methods::merge(total_, std::move(parts.front()));
        admit(columns, bytes[1] == letter_of(Dtype::f32) ? Dtype::f32 : Dtype::f64);
    }

    Pca fit() const {
        methods::check_shape(rows(), columns_);
        check_count(options_.keep, rows(), columns_);
        Problem problem(device_.backend(), std::make_shared<const PartMoments>(all_moments()), dtype_, precision(),
                        options_);
        return assemble(problem, solve_exactly(problem, options_), options_);
    }

private:
    static constexpr char kVersion = '1';
    static char letter_of(Dtype dtype) { return dtype == Dtype::f32 ? 'f' : 'd'; }
    Dtype precision() const { return needs_rank(options_) ? Dtype::f64 : dtype_; }

    static Index waiting_capacity(Index columns) {
        constexpr Index kMostElements = Index{1} << 24;
        return std::min(std::max<Index>(12 * columns, 2048), kMostElements / columns);
    }

    void check_columns(Index columns, std::string_view name) const {
        if (columns_ > 0 && columns != columns_) {
            throw InvalidArgument(
                fmt::format("{} has {} columns, but the rows before it have {}", name, columns, columns_));
        }
        if (columns_ == 0 && !core_fits(device_.backend(), columns)) throw OutOfMemory(core_too_large(columns));
    }

    void admit(Index columns, Dtype dtype) {
        columns_ = columns;
        if (dtype == Dtype::f32) dtype_ = dtype;
    }

    template <Real T>
    void add(const backend::Rows<T>& rows, const Samples& batch) {
        const Index capacity = waiting_capacity(batch.columns());
        if (rows.source != nullptr || 2 * batch.rows() > capacity) return methods::merge(total_, moments_of(batch));

        if (!std::holds_alternative<Matrix<T>>(waiting_) || waiting_rows_ + batch.rows() > capacity) flush();
        if (Samples(waiting_).dtype() != batch.dtype() || Samples(waiting_).columns() != batch.columns()) {
            waiting_ = device_.allocate<T>(capacity, batch.columns());
        }
        const MatrixView<T> place = std::get<Matrix<T>>(waiting_).view().slice_rows(waiting_rows_, batch.rows());
        device_.copy(rows.view, place);
        methods::check_finite(device_.backend(), place);
        waiting_rows_ += batch.rows();
    }

    PartMoments moments_of(const Samples& samples) const {
        auto parts =
            methods::measure(device_.backend(), samples, backend::Partition(samples.rows()), backend::Order::pairs,
                             options_.progress, needs_rank(options_) ? Dtype::f64 : Dtype::f32);
        return std::move(parts.front());
    }

    PartMoments waiting_moments() const {
        return std::visit([&](const auto& all) { return moments_of(all.view().slice_rows(0, waiting_rows_)); },
                          waiting_);
    }

    PartMoments all_moments() const {
        if (waiting_rows_ == 0) {
            return {total_.rows, total_.prescale, total_.columns, backend::copy_as<double>(total_.products)};
        }
        PartMoments all = waiting_moments();
        if (total_.rows > 0) methods::merge(all, total_);
        return all;
    }

    void flush() {
        if (waiting_rows_ > 0) methods::merge(total_, waiting_moments());
        waiting_rows_ = 0;
    }

    Device device_;
    PcaOptions options_;
    Index columns_ = 0;
    Dtype dtype_ = Dtype::f64;  ///< the coarsest that any batch had
    PartMoments total_;
    AnyMatrix waiting_;
    Index waiting_rows_ = 0;
};

IncrementalPca::IncrementalPca(const Device& device, const PcaOptions& options) {
    methods::require(options.solver == PcaSolver::automatic || options.solver == PcaSolver::covariance, "solver",
                     name_of(options.solver), "auto or covariance for an incremental fit, which keeps no rows");
    methods::require(!std::holds_alternative<Auto>(options.keep), "keep", "auto",
                     "a count, a share or mle for an incremental fit, which cannot go back for far rows");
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
