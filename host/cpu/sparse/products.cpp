#include "core/host_matrix.hpp"
#include "core/sparse/rows.hpp"
#include "cpu/sparse/panels.hpp"
#include "cpu/sparse/sweeps.hpp"

namespace lowdim::cpu {
namespace {

/// Sums Aᵀ·U over the rows of A. Each worker has a panel of its own, and those of float32 are emptied into float64
/// every few thousand rows.
template <Real P>
class TransposedSums {
public:
    TransposedSums(const Samples& a, int threads)
        : size_(a.columns() * kSparseLanes),
          workers_(workers_for(std::min(8 * a.nonzeros(), (a.nonzeros() / (2 * a.columns())) << 15), threads)),
          threads_(threads) {
        for (int worker = 0; worker < workers_; ++worker) own_.emplace_back(a.columns(), kSparseLanes);
        run_shares(workers_, [&](int worker) { std::fill_n(own_[worker].data(), size_, P{0}); });
    }

    int workers() const { return workers_; }

    /// Calls `add(worker, rows, first_row, sums)` on each worker's rows of the block.
    void add(const SparseBlock& block, const auto& add) {
        constexpr Index kRowsPerFlush = 2048;
        for_each_piece(0, block.rows(), kRowsPerFlush * workers_, [&](Index first, Index count) {
            if (std::same_as<P, float> && rows_ >= kRowsPerFlush * workers_ && 4 * entries_ >= size_ * workers_)
                flush();
            const SparseBlock piece = block.slice(first, count);
            piece.share_out(workers_, [&](int worker, Index begin, Index end) {
                add(worker, piece.slice(begin, end - begin), first + begin, own_[worker].data());
            });
            rows_ += count;
            entries_ += piece.entries();
        });
    }

    Matrix<P> take() {
        share_out(size_, workers_for(size_, threads_), [&](int, Index begin, Index end) {
            P* all = own_.front().data();
            for (const Matrix<P>& own : std::span(own_).subspan(1))
                std::transform(all + begin, all + end, own.data() + begin, all + begin, std::plus());
            if (!total_.empty()) std::transform(all + begin, all + end, &total_[begin], all + begin, std::plus());
        });
        return std::move(own_.front());
    }

private:
    void flush() {
        total_.resize(size_);
        share_out(size_, workers_for(size_, threads_), [&](int, Index begin, Index end) {
            for (Matrix<P>& own : own_) {
                std::transform(own.data() + begin, own.data() + end, &total_[begin], &total_[begin], std::plus());
                std::fill(own.data() + begin, own.data() + end, P{0});
            }
        });
        rows_ = entries_ = 0;
    }

    Index size_;
    int workers_;
    int threads_;
    std::vector<Matrix<P>> own_;
    std::vector<double> total_;
    Index rows_ = 0;  ///< since the last flush
    Index entries_ = 0;
};

template <Real P>
void add_to_sums(MatrixView<const P> panel, Lanes<double>& sums) {
    Lanes<double> own{};
    for (Index i = 0; i < panel.rows; ++i) {
        for (Index lane = 0; lane < kSparseLanes; ++lane) own[lane] += panel(i, lane);
    }
    add_multiple(sums, 1, own);
}

/// Z's products with panels. The stored matrix A is X, or Xᵀ where that is CSC.
template <Real P>
class PanelProducts {
public:
    PanelProducts(const ScaledRows& z, int threads)
        : z_(z),
          threads_(threads),
          is_transposed_(has_transpose(z.samples)),
          a_(is_transposed_ ? *sparse_rows_of(z.samples).transposed() : z.samples) {}

    /// Z·V
    Matrix<P> times(Matrix<P> v) const {
        const Lanes<P> offsets = fold_scaling<P>(z_.scaling, v);
        if (!is_transposed_) return stored_times(v, offsets);
        Matrix<P> u = stored_transposed_times(v);
        for (Index i = 0; i < u.rows(); ++i) std::ranges::transform(u.row(i), offsets, &u(i, 0), std::minus());
        return u;
    }

    /// Zᵀ·U
    Matrix<P> transposed_times(const Matrix<P>& u) const {
        Lanes<double> sums{};
        add_to_sums<P>(u, sums);
        return scaled(is_transposed_ ? stored_times(u, {}) : stored_transposed_times(u), sums);
    }

    /// ZᵀZ·V. Each few rows go through both products while they are in the cache, so Z·V is never stored.
    Matrix<P> scatter_times(Matrix<P> v) const {
        if (is_transposed_) return transposed_times(times(std::move(v)));
        constexpr Index kRows = 16;
        const Lanes<P> offsets = fold_scaling<P>(z_.scaling, v);
        TransposedSums<P> products(a_, threads_);
        std::vector<Lanes<double>> sums(products.workers());
        for_each_block([&](const SparseBlock& block, Index) {
            products.add(block, [&](int worker, const SparseBlock& rows, Index, P* to) {
                std::array<P, kRows * kSparseLanes> u{};
                Lanes<double> own{};
                for (Index first = 0; first < rows.rows(); first += kRows) {
                    const Index count = std::min(kRows, rows.rows() - first);
                    const SparseBlock few{rows.starts.subspan(first, count + 1), rows.columns, rows.values, rows.dtype};
                    multiply_rows(few, v.data(), offsets, u.data());
                    spread_rows(few, u.data(), to);
                    add_to_sums<P>({u.data(), count, kSparseLanes}, own);
                }
                add_multiple(sums[worker], 1, own);
            });
        });
        for (const Lanes<double>& own : std::span(sums).subspan(1)) add_multiple(sums.front(), 1, own);
        return scaled(products.take(), sums.front());
    }

private:
    static bool has_transpose(const Samples& x) {
        return sparse_rows_of(x).transposed() != nullptr && x.rows() == sparse_rows_of(x).rows;
    }

    void for_each_block(const auto& visit) const {
        for_each_sparse_block(a_, threads_, [&](const SparseBlock& block, Index first) {
            visit(block, first);
            z_.report(first + block.rows(), a_.rows());
        });
    }

    Matrix<P> stored_times(const Matrix<P>& panel, const Lanes<P>& offsets) const {
        Matrix<P> out(a_.rows(), kSparseLanes);
        for_each_block([&](const SparseBlock& block, Index first) {
            block.share_out(workers_for(8 * block.entries(), threads_), [&](int, Index begin, Index end) {
                multiply_rows(block.slice(begin, end - begin), panel.data(), offsets,
                              out.data() + (first + begin) * kSparseLanes);
            });
        });
        return out;
    }

    Matrix<P> stored_transposed_times(const Matrix<P>& panel) const {
        TransposedSums<P> products(a_, threads_);
        for_each_block([&](const SparseBlock& block, Index first) {
            products.add(block, [&](int, const SparseBlock& rows, Index own_first, P* to) {
                spread_rows(rows, panel.data() + (first + own_first) * kSparseLanes, to);
            });
        });
        return products.take();
    }

    /// Turns Xᵀ·U into Zᵀ·U, given the sums of U's columns.
    Matrix<P> scaled(Matrix<P> t, const Lanes<double>& sums) const {
        share_out(t.rows(), workers_for(t.rows() * kSparseLanes, threads_), [&](int, Index begin, Index end) {
            for (Index j = begin; j < end; ++j) {
                const double factor = z_.scaling[j].factor();
                const double shift = z_.scaling[j].shift();
                P* row = &t(j, 0);
#pragma omp simd
                for (Index lane = 0; lane < kSparseLanes; ++lane)
                    row[lane] = static_cast<P>(factor * row[lane] - shift * sums[lane]);
            }
        });
        return t;
    }

    const ScaledRows& z_;
    int threads_;
    bool is_transposed_;
    const Samples& a_;
};

/// Sets each row of `out` to what `apply(products, panel)` makes of that row of `vectors`.
void by_panels(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out, int threads,
               const auto& apply) {
    with_dtype(z.dtype(), [&]<Real P>(P) {
        const PanelProducts<P> products(z, threads);
        for (Index first = 0; first < vectors.rows; first += kSparseLanes) {
            const Index count = std::min(kSparseLanes, vectors.rows - first);
            const Matrix<P> result = apply(products, panel_of<P>(vectors.slice_rows(first, count), threads));
            share_out(out.columns, workers_for(count * out.columns, threads), [&](int, Index begin, Index end) {
                for_each_piece(begin, end, 256, [&](Index column, Index columns) {
                    for (Index k = 0; k < count; ++k) {
                        for (Index j = column; j < column + columns; ++j) out(first + k, j) = result(j, k);
                    }
                });
            });
        }
    });
}

}  // namespace

void sparse::times_scatter(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out, int threads) {
    by_panels(z, vectors, out, threads, [](const auto& rows, auto v) { return rows.scatter_times(std::move(v)); });
}

void sparse::combine(const ScaledRows& z, MatrixView<const double> weights, MatrixView<double> out, int threads) {
    by_panels(z, weights, out, threads, [](const auto& rows, const auto& u) { return rows.transposed_times(u); });
}

void Cpu::times_gram(const ScaledRows& z, MatrixView<const double> vectors, MatrixView<double> out) {
    by_panels(z, vectors, out, threads_,
              [](const auto& rows, const auto& u) { return rows.times(rows.transposed_times(u)); });
}

}  // namespace lowdim::cpu
