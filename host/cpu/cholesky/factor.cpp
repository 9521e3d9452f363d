// A right-looking supernodal Cholesky factorisation. Each panel is factored, and then subtracted from the later ones in
// pieces that share no entry, so threads change no bit. It reports between panels, which is how it can be cancelled.
#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/algebra/lapack.hpp"
#include "cpu/cholesky/ordering.hpp"
#include "cpu/cholesky/supernodes.hpp"
#include "cpu/cpu.hpp"

namespace lowdim::cpu {
namespace {

FactorPattern cheapest_pattern(const SymmetricMatrix& m, double most_entries) {
    FactorPattern pattern(m, minimum_degree_order(m), most_entries);

    // METIS takes about as long as 3e4 operations for each entry, and saves up to three quarters of them.
    const bool is_whole = pattern.cost.entries <= most_entries;
    if (is_whole && pattern.cost.operations < 1e5 * static_cast<double>(m.columns.size())) return pattern;
    FactorPattern other(m, nested_dissection_order(m), most_entries);
    if (other.cost.entries <= most_entries && (!is_whole || other.cost.operations < pattern.cost.operations))
        return other;
    return pattern;
}

/// Finds rising rows in a supernode's panel.
class PanelRows {
public:
    explicit PanelRows(const Supernode& node) : node_(node), next_(node.below.begin()) {}

    Index operator()(int row) {
        if (row < node_.end()) return row - node_.first;
        if (*next_ != row) next_ = std::lower_bound(next_, node_.below.end(), row);
        return node_.width + (next_++ - node_.below.begin());
    }

private:
    const Supernode& node_;
    std::vector<int>::const_iterator next_;
};

class Supernodal final : public SparseFactor {
public:
    Supernodal(FactorPattern pattern, int threads) : pattern_(std::move(pattern)), threads_(threads) {
        for (const Supernode& node : pattern_.supernodes) owners_.resize(node.end(), &node);
    }

    FactorCost cost() const override { return pattern_.cost; }

    bool factor(const SymmetricMatrix& m, double shift, const std::function<void(double)>& report) override {
        if (values_.rows() == 0) values_ = Matrix<double>(std::llround(cost().entries), 1);
        deal_out(
            divide_up(m.size(), kChunk), threads_, 8, [&](double) { report(0); },
            [&](int, Index chunk) {
                for (Index j = chunk * kChunk; j < std::min<Index>((chunk + 1) * kChunk, m.size()); ++j) {
                    if (owners_[j]->first == j) load(*owners_[j], m, shift);
                }
            });

        constexpr double kBetweenReports = 1e8;
        Matrix<double> scratch(threads_, kChunk * Supernode::kWidest);
        double done = 0;
        for (double reported = 0; const Supernode& node : pattern_.supernodes) {
            if (!eliminate(node, scratch)) return false;
            done += operations_of(node);
            if (done < reported + kBetweenReports) continue;
            report(done / cost().operations);
            reported = done;
        }
        return true;
    }

    void solve(MatrixView<double> vectors) const override {
        const blas::Serial serial;
        Matrix<double> x(vectors.columns, vectors.rows);
        Matrix<double> gathered(std::ranges::max(pattern_.supernodes, {}, &Supernode::height).height(), x.columns());
        const auto own = [&](const Supernode& node) { return x.view().slice_rows(node.first, node.width); };
        const auto rest = [&](const Supernode& node) { return gathered.view().slice_rows(0, std::ssize(node.below)); };

        for (Index j = 0; j < x.rows(); ++j) {
            for (Index k = 0; k < x.columns(); ++k) x(j, k) = vectors(k, pattern_.order[j]);
        }
        for (const Supernode& node : pattern_.supernodes) {
            blas::solve_lower(top_of(node), own(node));
            blas::multiply<double>(bottom_of(node), false, own(node), false, rest(node));
            for (Index i = 0; const int row : node.below) add_multiple(x.row(row), -1, gathered.row(i++));
        }
        for (Index left = std::ssize(pattern_.supernodes); left > 0; --left) {
            const Supernode& node = pattern_.supernodes[left - 1];
            for (Index i = 0; const int row : node.below) std::ranges::copy(x.row(row), &gathered(i++, 0));
            blas::multiply<double>(bottom_of(node), true, rest(node), false, own(node), -1, 1);
            blas::solve_lower(top_of(node), own(node), true);
        }
        for (Index j = 0; j < x.rows(); ++j) {
            for (Index k = 0; k < x.columns(); ++k) vectors(k, pattern_.order[j]) = x(j, k);
        }
    }

private:
    static constexpr Index kChunk = 512;

    /// A block of a supernode's product with itself. Both ranges are among its rows `below`.
    struct Update {
        Index first_column;
        Index columns;
        Index first_row;
        Index rows;
    };

    MatrixView<double> panel_of(const Supernode& node) const {
        return {values_.data() + node.offset, node.height(), node.width};
    }
    MatrixView<double> top_of(const Supernode& node) const { return panel_of(node).slice_rows(0, node.width); }
    MatrixView<double> bottom_of(const Supernode& node) const {
        return panel_of(node).slice_rows(node.width, std::ssize(node.below));
    }

    void load(const Supernode& node, const SymmetricMatrix& m, double shift) const {
        const MatrixView<double> panel = panel_of(node);
        std::fill_n(panel.data, panel.rows * panel.columns, 0.0);
        for (int j = 0; j < node.width; ++j) {
            const int row = pattern_.order[node.first + j];
            panel(j, j) = m.diagonal[row] + shift;
            for (int at = m.starts[row]; at < m.starts[row + 1]; ++at) {
                const int place = pattern_.places[m.columns[at]];
                if (place > node.first + j) panel(PanelRows(node)(place), j) = m.values[at];
            }
        }
    }

    bool eliminate(const Supernode& node, Matrix<double>& scratch) const {
        if (!lapack::cholesky_in_place(top_of(node))) return false;
        const MatrixView<double> bottom = bottom_of(node);
        const int workers = workers_for(std::llround(operations_of(node) / 16), threads_);
        deal_out(divide_up(bottom.rows, kChunk), workers, [&](int, Index chunk) {
            blas::divide_by_upper(bottom.slice_rows(chunk * kChunk, std::min(kChunk, bottom.rows - chunk * kChunk)),
                                  top_of(node));
        });

        std::vector<Update> updates;
        for (Index first = 0, end = 0; first < bottom.rows; first = end) {
            end = std::ranges::lower_bound(node.below, owners_[node.below[first]]->end()) - node.below.begin();
            for_each_piece(first, bottom.rows, kChunk, [&](Index row, Index rows) {
                updates.push_back({first, end - first, row, rows});
            });
        }
        deal_out(std::ssize(updates), workers,
                 [&](int worker, Index task) { subtract(node, updates[task], &scratch(worker, 0)); });
        return true;
    }

    void subtract(const Supernode& node, const Update& update, double* scratch) const {
        const MatrixView<double> product{scratch, update.rows, update.columns};
        blas::multiply<double>(bottom_of(node).slice_rows(update.first_row, update.rows), false,
                               bottom_of(node).slice_rows(update.first_column, update.columns), true, product);

        const std::span columns = std::span(node.below).subspan(update.first_column, update.columns);
        const bool are_consecutive = columns.back() - columns.front() + 1 == update.columns;
        const Supernode& target = *owners_[columns.front()];
        PanelRows place_of(target);
        for (Index i = 0; i < update.rows; ++i) {
            const std::span row = panel_of(target).row(place_of(node.below[update.first_row + i]));
            if (are_consecutive) {
                add_multiple(row.subspan(columns.front() - target.first), -1, product.row(i));
            } else {
                for (Index j = 0; j < update.columns; ++j) row[columns[j] - target.first] -= product(i, j);
            }
        }
    }

    FactorPattern pattern_;
    int threads_;
    std::vector<const Supernode*> owners_;  ///< of each column
    mutable Matrix<double> values_;
};

}  // namespace

std::unique_ptr<SparseFactor> Cpu::analyze(const SymmetricMatrix& m, double most_entries) {
    return std::make_unique<Supernodal>(cheapest_pattern(m, most_entries), threads_);
}

}  // namespace lowdim::cpu
