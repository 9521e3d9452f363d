// The modified, Hessian and LTSA kinds of LLE, against their papers' dense matrices.
#include "support/neighbor_checks.hpp"

namespace test {
namespace {

Grid steps_of(const Grid& x, const std::vector<Index>& rows, const Vector& from) {
    Grid steps;
    for (const Index row : rows) std::ranges::transform(x[row], from, steps.emplace_back(from).begin(), std::minus());
    return steps;
}

Grid gram_schmidt(Grid vectors) {
    for (std::size_t i = 0; i < vectors.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            const double overlap = dot(vectors[i], vectors[j]);
            for (std::size_t k = 0; k < vectors[i].size(); ++k) vectors[i][k] -= overlap * vectors[j][k];
        }
        vectors[i] = times({vectors[i]}, 1 / std::sqrt(dot(vectors[i], vectors[i]))).front();
    }
    return vectors;
}

/// M += r rᵀ, for the residual r that has these values at these rows.
void add_residual(Grid& m, const std::vector<Index>& rows, const Vector& values) {
    for (std::size_t a = 0; a < rows.size(); ++a) {
        for (std::size_t b = 0; b < rows.size(); ++b) m[rows[a]][rows[b]] += values[a] * values[b];
    }
}

/// For two dimensions.
Grid tangent_matrix(const Grid& x, Index k, bool hessian) {
    Grid m(x.size(), Vector(x.size()));
    std::vector<bool> is_neighbor(x.size());
    for (const std::vector<Index>& rows : brute_neighbors(x, x, k)) {
        for (const Index row : rows) is_neighbor[row] = true;
        const Grid steps = steps_of(x, rows, means(steps_of(x, rows, Vector(x[0].size()))));
        const Grid u = eigenpairs(product(steps, transpose(steps))).vectors;
        Grid basis{Vector(k, 1), u[0], u[1]};
        for (const auto& [a, b] : {std::pair(0, 0), {0, 1}, {1, 1}})
            std::ranges::transform(u[a], u[b], basis.emplace_back(k).begin(), std::multiplies());
        if (!hessian) basis = stacked(basis, cloud(k - 6, k));  // which fills the rest of the space
        basis = gram_schmidt(basis);
        for (const Vector& residual : std::span(basis).subspan(3)) add_residual(m, rows, residual);
    }

    std::vector<Index> all(x.size());
    std::iota(all.begin(), all.end(), 0);
    Grid ties = dense_weights(x, x, k);
    for (const Index row : all) {
        ties[row][row] = -1;
        if (!is_neighbor[row]) add_residual(m, all, ties[row]);
    }
    return m;
}

Grid modified_matrix(const Grid& x, Index k) {
    const IndexGrid lists = brute_neighbors(x, x, k);
    const Grid weights = dense_weights(x, x, k);
    const auto ratio = [](const Eigenpairs& local, Index kept) {
        const auto split = local.values.begin() + kept;
        return std::reduce(split, local.values.end()) / std::reduce(local.values.begin(), split);
    };
    std::vector<Eigenpairs> locals;
    Vector ratios;
    for (std::size_t i = 0; i < x.size(); ++i) {
        const Grid steps = steps_of(x, lists[i], x[i]);
        ratios.push_back(ratio(locals.emplace_back(eigenpairs(product(steps, transpose(steps)))), 2));
    }
    std::ranges::sort(ratios);
    const double median = (ratios[x.size() / 2 - 1] + ratios[x.size() / 2]) / 2;

    Grid m(x.size(), Vector(x.size()));
    for (Index i = 0; i < std::ssize(x); ++i) {
        Index kept = 1;
        while (kept < k - 1 && ratio(locals[i], kept) >= median) ++kept;
        const Grid v(locals[i].vectors.begin() + kept, locals[i].vectors.end());
        Vector h = transpose(product(v, Grid(k, {1}))).front();
        const double alpha = std::sqrt(dot(h, h) / static_cast<double>(h.size()));
        for (double& value : h) value = alpha - value;
        const Vector along = product({h}, v).front();
        std::vector<Index> rows = lists[i];
        rows.push_back(i);
        for (std::size_t s = 0; s < v.size(); ++s) {
            Vector residual(k + 1, -1);
            for (Index j = 0; j < k; ++j)
                residual[j] = v[s][j] - 2 * along[j] * h[s] / dot(h, h) + (1 - alpha) * weights[i][rows[j]];
            add_residual(m, rows, residual);
        }
    }
    return m;
}

}  // namespace

TEST_CASE("each kind of LLE has its paper's eigenvectors", "[variants]") {
    const LleVariant variant = GENERATE(LleVariant::modified, LleVariant::hessian, LleVariant::ltsa);
    const auto [columns, neighbors] = GENERATE(table<Index, Index>({{3, 12}, {20, 9}, {34, 33}}));
    if (simulated() && neighbors == 9) return;
    CAPTURE(name_of(variant), columns);
    const Grid x = low_rank(40, columns, 2, 0.05);
    const Lle model = lle_of(x, {.n_neighbors = neighbors, .variant = variant});
    const Eigenpairs dense =
        eigenpairs(variant == LleVariant::modified ? modified_matrix(x, neighbors)
                                                   : tangent_matrix(x, neighbors, variant == LleVariant::hessian));
    CHECK(largest_difference(to_vector(model.eigenvalues()), {dense.values[38], dense.values[37]}) < 1e-9);
    CHECK(outside_span(transpose(to_grid(model.embedding())), {dense.vectors[38], dense.vectors[37]}) < 1e-6);
    CHECK(SavedModel::from_bytes(to_bytes(model)).as<Lle>().variant() == variant);
}

TEST_CASE("a roll is flattened, with a row that is nobody's neighbour", "[factor][cpu]") {
    const LleVariant variant = GENERATE(LleVariant::modified, LleVariant::hessian, LleVariant::ltsa);
    const SwissRoll roll = generate_swiss_roll<double>(device(), {.rows = 1500});
    Grid x = to_grid(roll.points);
    x.push_back({x[0][0], 26, x[0][2]});
    const Grid axes = transpose(to_grid(lle_of(x, {.n_neighbors = 12, .variant = variant}).embedding()));
    Vector along = roll.positions;
    along.push_back(along[0]);
    CHECK(std::abs(spearman(axes[0], along)) > 0.999);
    CHECK(std::abs(spearman(axes[1], transpose(x)[1])) > 0.99);
}

TEST_CASE("a factor of wide panels gives eigenvectors, and can be cancelled halfway", "[factor][cpu]") {
    const Grid x = cloud(1500, 8);
    Data<double> data(x);
    const Lle model = fit_lle(Device::cpu({3}), data.samples(), {.n_neighbors = 40});
    const Grid w = dense_weights(x, x, 40);
    const Grid y = to_grid(model.embedding());
    const auto less_rebuilt = [](const Grid& matrix, Grid vectors) {
        const Grid rebuilt = product(matrix, vectors);
        for (std::size_t i = 0; i < vectors.size(); ++i)
            vectors[i] = {vectors[i][0] - rebuilt[i][0], vectors[i][1] - rebuilt[i][1]};
        return vectors;
    };
    const Grid values{{model.eigenvalues()[0], 0}, {0, model.eigenvalues()[1]}};
    CHECK(largest_difference(less_rebuilt(transpose(w), less_rebuilt(w, y)), product(y, values)) < 1e-10);

    const auto until_halfway = [](const Progress& progress) {
        return progress.stage != "factor" || progress.done < 30;
    };
    CHECK_THROWS_AS(fit_lle(device(), data.samples(), {.n_neighbors = 40, .progress = until_halfway}), Cancelled);
}

TEST_CASE("a kind of LLE that cannot be fitted says why", "[variants]") {
    check_error<InvalidArgument>([] { check(LleOptions{.n_neighbors = 5, .variant = LleVariant::hessian}); },
                                 {"at least 6", "hessian"});
    check_error<InvalidArgument>([] { check(LleOptions{.n_neighbors = 3, .variant = LleVariant::ltsa}); },
                                 {"at least 4"});
    check_error<DataError>([] { lle_of(clusters(2, 12, 3, 100), {.n_neighbors = 6, .variant = LleVariant::ltsa}); },
                           {"2 closed groups, of 12 and 12 rows"});
}

}  // namespace test
