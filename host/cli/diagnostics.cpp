#include "cli/diagnostics.hpp"

#include <numeric>

#include "cli/methods/method.hpp"

namespace lowdim::cli {
namespace {

/// "depth (61%); mass (22%)"
std::string leading_causes(std::span<const double> parts, double whole, const std::vector<std::string>& names) {
    std::vector<std::string> causes;
    std::vector<double> positive(parts.begin(), parts.end());
    for (double& part : positive) part = std::max(part, 0.0);
    for (const Index j : leading_entries(positive, 3)) {
        if (!causes.empty() && parts[j] < whole / 20) break;
        causes.push_back(fmt::format("{} ({:.0f}%)", name_or_number(names, j), 100 * parts[j] / whole));
    }
    return fmt::format("{}", fmt::join(causes, "; "));
}

/// For each row of a block, the columns behind its T² and its Q, where those exceed their limits.
void explain_outliers(const Device& device, const Pca& pca, const Samples& block, const Outliers& found,
                      const std::vector<std::string>& names, RowOutputs::Remarks& remarks) {
    std::vector<Index> outside;
    remarks.cells.assign(block.rows(), {"", ""});
    for (Index i = 0; i < block.rows(); ++i) {
        if (found.is_outside(i)) outside.push_back(i);
    }
    const Index most = 1 + (1 << 20) / block.columns();
    for (std::span left = outside; !left.empty();) {
        Matrix<double> rows(std::min(most, std::ssize(left)), block.columns());
        for (Index k = 0; k < rows.rows(); ++k) block.slice_rows(left[k], 1).read(rows.view().slice_rows(k, 1));
        const OutlierCauses causes = outlier_causes(device, pca, rows);
        for (Index k = 0; const Index i : left.first(rows.rows())) {
            if (found.t2[i] > found.limits.t2)
                remarks.cells[i][0] = leading_causes(causes.t2.row(k), found.t2[i], names);
            if (found.q[i] > found.limits.q.value_or(HUGE_VAL))
                remarks.cells[i][1] = leading_causes(causes.q.row(k), found.q[i], names);
            ++k;
        }
        left = left.subspan(rows.rows());
    }
}

Json write_outliers(const Diagnostics& wanted, const Pca& pca, const std::vector<std::string>& names, Job& job,
                    RowOutputs& outputs) {
    const OutlierLimits limits = outlier_limits(pca, wanted.limits);
    if (!limits.q) job.warn({"the model does not hold the limit of Q, so only T² marks rows: fit it again"});
    if (std::isinf(limits.t2)) job.warn({"the components leave too few of the fit's rows to set limits: `keep` fewer"});
    Index count = 0;
    RowOutputs::Remarks remarks{{"t2_columns", "q_columns"}};
    const auto judge = [&](const Samples& block, Index, const ProgressCallback&) {
        const Outliers found = find_outliers(job.device, pca, block, wanted.limits);
        Matrix<double> values(block.rows(), 5);
        for (Index i = 0; i < block.rows(); ++i) {
            const double outside = found.is_outside(i) ? 1 : 0;
            std::ranges::copy(std::array{found.t2[i], limits.t2, found.q[i], limits.q.value_or(NAN), outside},
                              &values(i, 0));
            count += static_cast<Index>(outside);
        }
        explain_outliers(job.device, pca, block, found, names, remarks);
        return values;
    };
    outputs.write_with_remarks(wanted.outliers.value(), {"t2", "t2_limit", "q", "q_limit", "outside"}, judge, remarks);
    count = job.group->place(count).total;
    outputs.note(fmt::format("{} of {} exceed{} the {:g}% limit of T² or of Q", count, counted(job.rows, "row"),
                             count == 1 ? "s" : "", 100 * wanted.limits.confidence));
    return {{"rows", count},
            {"confidence", wanted.limits.confidence},
            {"t2_limit", limits.t2},
            {"q_limit", limits.q ? Json(*limits.q) : Json()}};
}

void write_row_shares(const std::filesystem::path& path, const Pca& pca, const Job& job, RowOutputs& outputs) {
    std::vector<std::string> names;
    for (const std::string& score : score_names(pca, {}))
        names.insert(names.end(), {score + "_contribution", score + "_cos2"});
    const std::vector<double>& weights = job.table.weights;
    const double total = job.group->sum({std::reduce(weights.begin(), weights.end())}).front();
    const auto copies_of = [&](Index row) { return weights.empty() ? 1 : weights[row] / total * pca.effective_rows(); };
    outputs.write(path, std::ssize(names), Dtype::f64, names,
                  [&](const Samples& block, Index first, const ProgressCallback&) {
                      const RowShares shares = row_shares(job.device, pca, block);
                      Matrix<double> values(block.rows(), 2 * pca.n_components());
                      for (Index i = 0; i < block.rows(); ++i) {
                          for (Index k = 0; k < pca.n_components(); ++k) {
                              values(i, 2 * k) = copies_of(first + i) * shares.contributions(i, k);
                              values(i, 2 * k + 1) = shares.cos2(i, k);
                          }
                      }
                      return values;
                  });
}

}  // namespace

void prepare_diagnostics(const Diagnostics& wanted, Input& input, Outputs& outputs) {
    check(wanted.limits);
    for (const auto& path : {wanted.errors, wanted.outliers, wanted.row_shares, wanted.filled}) outputs.add_rows(path);
    if (wanted.filled && !input.read.missing) input.read.missing = Missing::fit;
}

void write_filled(const std::filesystem::path& path, const Job& job, RowOutputs& outputs) {
    const Samples& all = job.samples();
    outputs.write(path, all.columns(), all.dtype(), job.table.column_names,
                  [](const Samples& block, Index, const ProgressCallback&) { return copy_of(block, block.dtype()); });
}

Json write_diagnostics(const Diagnostics& wanted, const Model& model, const std::vector<std::string>& names, Job& job,
                       RowOutputs& outputs) {
    if (wanted.filled) write_filled(*wanted.filled, job, outputs);
    if (wanted.errors) {
        outputs.write(*wanted.errors, 1, Dtype::f64, {"error"},
                      [&](const Samples& block, Index, const ProgressCallback&) {
                          Matrix<double> errors(block.rows(), 1);
                          std::ranges::copy(model.as<LinearModel>().value().reconstruction_error(job.device, block),
                                            errors.data());
                          return errors;
                      });
    }
    if (wanted.row_shares) write_row_shares(*wanted.row_shares, model.as<Pca>().value(), job, outputs);
    if (!wanted.outliers) return Json::object();
    return {{"outliers", write_outliers(wanted, model.as<Pca>().value(), names, job, outputs)}};
}

}  // namespace lowdim::cli
