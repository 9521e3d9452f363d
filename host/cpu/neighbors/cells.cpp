// The approximate search: an inverted file (Sivic and Zisserman, 2003). k-means sorts the points into cells, and a
// query meets only those of its few nearest cells. Nearly all of it is matrix products, whose shapes no thread count
// changes.
#include <numeric>

#include "core/host_matrix.hpp"
#include "core/parallel.hpp"
#include "core/precision.hpp"
#include "core/vectorized.hpp"
#include "cpu/algebra/blas.hpp"
#include "cpu/neighbors/nearest.hpp"

namespace lowdim::cpu {
namespace {

constexpr Index kRowsAtOnce = 256;

/// out = from − origin. Returns half its squared length.
LOWDIM_VECTORIZED float offset_from(const float* origin, const float* from, std::span<float> out) {
    float squares = 0;
#pragma omp simd reduction(+ : squares)
    for (std::size_t j = 0; j < out.size(); ++j) {
        out[j] = from[j] - origin[j];
        squares += out[j] * out[j];
    }
    return squares / 2;
}

/// A query that is far beyond the points is drawn in, so that no product overflows.
template <Real T>
LOWDIM_VECTORIZED void sketch_within_range(const T* row, const backend::Frame& frame, float* sketch) {
#pragma omp simd
    for (std::size_t j = 0; j < frame.centre.size(); ++j) {
        const float value = backend::sketched(row[j], frame.centre[j], frame.gain);
        sketch[j] = value < -0x1p48F ? -0x1p48F : value > 0x1p48F ? 0x1p48F : value;
    }
}

/// Offers a list the points that are nearer than its last. Half a squared distance is own + halves[j] − products[j].
LOWDIM_VECTORIZED void offer_nearer(std::span<Neighbor> list, float own, std::span<const float> products,
                                    const float* halves, const Index* rows, Index own_row) {
    constexpr Index kRun = 32;
    auto reach = static_cast<float>(list.back().squared_distance) - own;
    for (Index begin = 0; begin < std::ssize(products); begin += kRun) {
        const Index end = std::min(begin + kRun, std::ssize(products));
        int any = static_cast<int>(end - begin < kRun);
        if (any == 0) {
#pragma omp simd reduction(| : any)
            for (Index j = begin; j < begin + kRun; ++j) any |= static_cast<int>(halves[j] - products[j] < reach);
        }
        for (Index j = begin; j < end && any != 0; ++j) {
            if (halves[j] - products[j] >= reach || rows[j] == own_row) continue;
            offer(list, {own + (halves[j] - products[j]), rows[j]});
            reach = static_cast<float>(list.back().squared_distance) - own;
        }
    }
}

template <Real T>
LOWDIM_VECTORIZED void measure_list(const T* query, MatrixView<const T> points, double gain, std::span<Neighbor> list) {
    for (Neighbor& found : list)
        found.squared_distance = squared_distance(query, &points(found.row, 0), points.columns, gain);
}

template <Real T>
class InvertedFile final : public Cells {
public:
    InvertedFile(const Samples& points, double gain, const backend::NeighborTask& task)
        : points_(points.view<T>()), frame_{std::vector<double>(points_.columns), gain} {
        place_centres(task);
        cell_of_point_ = nearest_cells(points_, task);
        rows_ = sorted_by(cell_of_point_);
        starts_.resize(centres_.rows() + 1);
        for (const int cell : cell_of_point_) ++starts_[cell + 1];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

        offsets_ = Matrix<float>(points_.rows, points_.columns);
        halves_.resize(points_.rows);
        share_out(points_.rows, task.threads, [&](int, Index begin, Index end) {
            for (Index i = begin; i < end; ++i) {
                sketch_within_range(&points_(rows_[i], 0), frame_, &offsets_(i, 0));
                halves_[i] = offset_from(&centres_(cell_of_point_[rows_[i]], 0), &offsets_(i, 0), offsets_.row(i));
            }
        });
    }

    Plan plan_for(const Samples& queries, std::span<const Neighbor> exact, double recall) const override {
        const Index count = std::ssize(exact) / queries.rows();
        std::vector<Index> all(queries.rows());
        std::iota(all.begin(), all.end(), 0);
        std::vector<Index> found(centres_.rows());  // with each further probe
        std::vector<Index> met(centres_.rows());
        for_each_ranking(sketches_of(queries.view<T>(), all), [&](Index query, Ranking& ranking) {
            std::ranges::sort(ranking);
            for (std::size_t probe = 0; probe < ranking.size(); ++probe) {
                met[probe] += size_of(ranking[probe].second);
                for (const Neighbor& neighbor : exact.subspan(query * count, count))
                    found[probe] += static_cast<Index>(cell_of_point_[neighbor.row] == ranking[probe].second);
            }
        });

        Plan plan{0, static_cast<double>(centres_.rows())};
        for (Index sum = 0; static_cast<double>(sum) < recall * static_cast<double>(exact.size()); ++plan.probes) {
            sum += found[plan.probes];
            plan.pairs_per_query += static_cast<double>(met[plan.probes]) / static_cast<double>(queries.rows());
        }
        return plan;
    }

    /// Queries of the same cell go together, since they probe much the same others.
    std::vector<Neighbor> find(const backend::NeighborTask& task, Index probes) const override {
        const MatrixView<const T> queries = task.queries.view<T>();
        const std::vector<Index> order = task.are_points ? rows_ : sorted_by(nearest_cells(queries, task));
        const Index length = std::clamp<Index>(queries.rows / 32, 512, 4096);
        std::vector<Neighbor> lists(queries.rows * task.count);
        deal_out(divide_up(queries.rows, length), task.threads, 2, task.report, [&](int, Index group) {
            search(task, std::span(order).subspan(group * length, std::min(length, queries.rows - group * length)),
                   probes, lists);
        });
        return lists;
    }

private:
    /// Each cell, after a key that rises with its centre's distance.
    using Ranking = std::vector<std::pair<float, int>>;

    Index size_of(int cell) const { return starts_[cell + 1] - starts_[cell]; }

    static std::vector<Index> sorted_by(const std::vector<int>& cells) {
        std::vector<Index> rows(cells.size());
        std::iota(rows.begin(), rows.end(), 0);
        std::ranges::sort(rows, {}, [&](Index row) { return std::pair(cells[row], row); });
        return rows;
    }

    Matrix<float> sketches_of(MatrixView<const T> all, std::span<const Index> rows) const {
        Matrix<float> sketches(std::ssize(rows), all.columns);
        for (Index i = 0; i < sketches.rows(); ++i) sketch_within_range(&all(rows[i], 0), frame_, &sketches(i, 0));
        return sketches;
    }

    void for_each_ranking(MatrixView<const float> sketches, const auto& visit) const {
        Matrix<float> products(kRowsAtOnce, centres_.rows());
        Ranking ranking(centres_.rows());
        for_each_piece(0, sketches.rows, kRowsAtOnce, [&](Index first, Index count) {
            blas::multiply<float>(sketches.slice_rows(first, count), false, centres_, true,
                                  products.view().slice_rows(0, count));
            for (Index i = 0; i < count; ++i) {
                for (int cell = 0; cell < centres_.rows(); ++cell)
                    ranking[cell] = {centre_halves_[cell] - products(i, cell), cell};
                visit(first + i, ranking);
            }
        });
    }

    std::vector<int> nearest_cells(MatrixView<const T> rows, const backend::NeighborTask& task) const {
        std::vector<int> cells(rows.rows);
        const auto stay_at_start = [&](double) { task.report(0); };
        deal_out(divide_up(rows.rows, kRowsAtOnce), task.threads, 64, stay_at_start, [&](int, Index piece) {
            std::vector<Index> some(std::min(kRowsAtOnce, rows.rows - piece * kRowsAtOnce));
            std::iota(some.begin(), some.end(), piece * kRowsAtOnce);
            for_each_ranking(sketches_of(rows, some), [&](Index i, const Ranking& ranking) {
                cells[some[i]] = std::ranges::min(ranking, {}, &Ranking::value_type::first).second;
            });
        });
        return cells;
    }

    /// Lloyd's iteration on a sample, from its first rows. The frame is centred on the median of those.
    void place_centres(const backend::NeighborTask& task) {
        constexpr int kIterations = 5;
        constexpr Index kRowsPerCell = 32;
        const Index cells = std::min<Index>(std::llround(1.5 * std::sqrt(points_.rows)), points_.rows);
        const backend::Scramble scramble(points_.rows);
        Matrix<T> sample(std::min(kRowsPerCell * cells, points_.rows), points_.columns);
        for (Index i = 0; i < sample.rows(); ++i) std::ranges::copy(points_.row(scramble[i]), &sample(i, 0));
        Matrix<double> means = copy_as<double>(sample.view().slice_rows(0, cells));
        frame_.centre = column_medians(means);

        centres_ = Matrix<float>(cells, points_.columns);
        centre_halves_.resize(cells);
        const std::vector<float> origin(points_.columns);
        for (int iteration = 0;; ++iteration) {
            for (Index cell = 0; cell < cells; ++cell) {
                sketch_within_range(&means(cell, 0), frame_, &centres_(cell, 0));
                centre_halves_[cell] = offset_from(origin.data(), &centres_(cell, 0), centres_.row(cell));
            }
            if (iteration == kIterations) return;
            std::vector<double> members(cells);
            for (Index i = 0; const int cell : nearest_cells(sample, task)) {
                const double share = 1 / ++members[cell];
                for (Index j = 0; const T value : sample.row(i++)) {
                    double& mean = means(cell, j++);
                    mean += share * (value - mean);
                }
            }
        }
    }

    /// Brings so many of the nearest cells to the front, or more until they hold enough points, and says how many.
    Index choose_cells(Ranking& ranking, Index probes, Index fewest_points) const {
        for (;; probes = std::min(2 * probes, std::ssize(ranking))) {
            std::ranges::nth_element(ranking, ranking.begin() + probes - 1, {}, &Ranking::value_type::first);
            Index points = 0;
            for (const auto& [key, cell] : std::span(ranking).first(probes)) points += size_of(cell);
            if (points >= fewest_points) break;
        }
        std::iter_swap(ranking.begin(), std::min_element(ranking.begin(), ranking.begin() + probes));
        return probes;
    }

    /// Each query's nearest cell comes before all the others, so that few points after those enter its list.
    void search(const backend::NeighborTask& task, std::span<const Index> group, Index probes,
                std::span<Neighbor> lists) const {
        constexpr Index kPointsAtOnce = 1024;
        const Matrix<float> sketches = sketches_of(task.queries.view<T>(), group);
        const auto list_of = [&](Index query) { return lists.subspan(group[query] * task.count, task.count); };
        std::vector<std::vector<int>> visitors(2 * centres_.rows());
        for_each_ranking(sketches, [&](Index query, Ranking& ranking) {
            const Index chosen = choose_cells(ranking, probes, task.count + (task.are_points ? 1 : 0));
            for (Index k = 0; k < chosen; ++k)
                visitors[(k == 0 ? 0 : centres_.rows()) + ranking[k].second].push_back(static_cast<int>(query));
        });

        Matrix<float> offsets(kRowsAtOnce, points_.columns);
        std::vector<float> halves(kRowsAtOnce);
        Matrix<float> scratch(kRowsAtOnce, kPointsAtOnce);
        const auto visit = [&](Index cell, std::span<const int> queries) {
            for (Index i = 0; i < std::ssize(queries); ++i)
                halves[i] = offset_from(&centres_(cell, 0), &sketches(queries[i], 0), offsets.row(i));
            for_each_piece(starts_[cell], starts_[cell + 1], kPointsAtOnce, [&](Index first, Index count) {
                const MatrixView<float> products{scratch.data(), std::ssize(queries), count};
                blas::multiply<float>(offsets.view().slice_rows(0, products.rows), false,
                                      offsets_.view().slice_rows(first, count), true, products);
                for (Index i = 0; i < products.rows; ++i) {
                    offer_nearer(list_of(queries[i]), halves[i], products.row(i), &halves_[first], &rows_[first],
                                 task.are_points ? group[queries[i]] : -1);
                }
            });
        };
        for (Index turn = 0; turn < std::ssize(visitors); ++turn) {
            for_each_piece(0, std::ssize(visitors[turn]), kRowsAtOnce, [&](Index first, Index count) {
                visit(turn % centres_.rows(), std::span(visitors[turn]).subspan(first, count));
            });
        }
        for (Index query = 0; query < std::ssize(group); ++query) {
            measure_list(&task.queries.view<T>()(group[query], 0), points_, frame_.gain, list_of(query));
            std::ranges::sort(list_of(query), std::less());
        }
    }

    MatrixView<const T> points_;
    backend::Frame frame_;
    Matrix<float> centres_;
    std::vector<float> centre_halves_;  ///< of their squared lengths
    std::vector<int> cell_of_point_;
    std::vector<Index> starts_;  ///< of each cell, in the three arrays below
    std::vector<Index> rows_;
    Matrix<float> offsets_;  ///< from the cell's centre, so that far clusters lose no digits
    std::vector<float> halves_;
};

}  // namespace

std::shared_ptr<const Cells> sort_into_cells(const Samples& points, double gain, const backend::NeighborTask& task) {
    return with_dtype(points.dtype(), [&]<Real T>(T) -> std::shared_ptr<const Cells> {
        return std::make_shared<InvertedFile<T>>(points, gain, task);
    });
}

}  // namespace lowdim::cpu
