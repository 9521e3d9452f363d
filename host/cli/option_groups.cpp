#include "cli/option_groups.hpp"

#include <cmath>

namespace lowdim::cli {
namespace {

constexpr const char* kReadingGroup = "Reading data (a COLUMN is a name, a number from 1, or 'last')";

std::optional<Split> to_split(const std::string& text) {
    std::vector<double> shares;
    for (const std::string& piece : CLI::detail::split(text, '/')) {
        const auto percent = to_number<double>(piece);
        if (!percent) return std::nullopt;
        shares.push_back(*percent / 100);
    }
    if (shares.size() != 2 && shares.size() != 3) return std::nullopt;
    return Split{shares[0], shares[1], shares.size() == 3 ? shares[2] : 0};
}

std::optional<std::string> to_device(const std::string& text) {
    const bool numbered = text.starts_with("cuda:") && to_number<std::uint16_t>(text.substr(5));
    return text == "auto" || text == "cpu" || text == "cuda" || numbered ? std::optional(text) : std::nullopt;
}

std::optional<char> to_delimiter(const std::string& text) {
    if (text == "tab" || text == "\\t") return '\t';
    if (text == "space") return ' ';
    return text.size() == 1 ? std::optional(text.front()) : std::nullopt;
}

/// K, M, G and T are powers of 1,024, with or without B or iB.
std::optional<std::size_t> to_bytes(const std::string& text) {
    const std::string lower = CLI::detail::to_lower(text);
    const std::size_t unit = lower.find_first_of("kmgt");
    if (unit == std::string::npos) return std::nullopt;
    const std::string rest = lower.substr(unit + 1);
    const double bytes = to_number<double>(lower.substr(0, unit)).value_or(0) *
                         std::pow(1024, 1 + std::string_view("kmgt").find(lower[unit]));
    const bool valid = (rest.empty() || rest == "b" || rest == "ib") && bytes >= 1 && bytes < 1e18;
    return valid ? std::optional(static_cast<std::size_t>(bytes)) : std::nullopt;
}

std::optional<std::vector<Index>> to_image_shape(const std::string& text) {
    std::vector<Index> shape;
    for (const std::string& piece : CLI::detail::split(text, 'x'))
        shape.push_back(to_number<std::uint16_t>(piece).value_or(0));
    const bool valid = (shape.size() == 2 || (shape.size() == 3 && shape[2] == 3)) && std::ranges::min(shape) > 0;
    return valid ? std::optional(shape) : std::nullopt;
}

std::optional<Keep> to_keep(const std::string& text) {
    if (text == "mle") return Mle{};
    if (text == "auto") return Auto{};
    return to_number<Index>(text);
}

std::optional<Keep> to_variance(const std::string& text) {
    const auto share = to_number<double>(text);
    return share ? std::optional(Variance{*share}) : std::nullopt;
}

void refuse_if_given(std::initializer_list<const CLI::Option*> options, const std::string& why) {
    for (const CLI::Option* option : options) {
        if (option->count() > 0) throw CLI::ValidationError(option->get_name() + " " + why);
    }
}

}  // namespace

void add_settings(CLI::App& app, Settings& settings) {
    app.option_defaults()->group("General");
    add_parsed(app, "--device", "auto|cpu|cuda[:N]", settings.device,
               "Where to compute; auto takes a GPU for large jobs [auto]", to_device, "auto, cpu, cuda or cuda:N");
    add_number<std::uint64_t>(app, "--seed", settings.seed, "Decides everything random, alike on every device");
    add_number<int>(app, "--threads", settings.threads, "CPU threads; 0 is one per core");
    app.add_flag("--json", settings.json, "Print the result as one JSON object");
    app.add_flag("-q,--quiet", settings.quiet, "Show no progress and no notes; warnings still show");
}

void add_reading(CLI::App& app, Input& input) {
    ReadOptions& read = input.read;
    app.option_defaults()->group(kReadingGroup);
    app.add_option("--label", read.label, "The column that classifies the rows: it is carried, and colours plots")
        ->type_name("COLUMN");
    const auto add_columns = [&](const char* name, std::vector<std::string>& columns, const char* help) {
        app.add_option(name, columns, help)->type_name("COLUMN,")->delimiter(',')->allow_extra_args(false);
    };
    add_columns("--drop", read.drop, "Columns to leave out");
    add_columns("--carry", read.carry, "Columns that are no features, to copy to CSV output as text columns are");
    add_columns("--feature", read.feature, "Columns that are features, although they look like ids");
    app.add_option("--na", read.na,
                   "One more mark for a missing value, such as ND or -999; '<*' is any that starts with <")
        ->type_name("TEXT")
        ->allow_extra_args(false);
    add_choice<Missing>(app, "--missing", read.missing,
                        "For empty and NA cells [error, or mean if the model's fit filled them]",
                        {{"error", Missing::error}, {"drop", Missing::drop}, {"mean", Missing::mean}});
    add_parsed(app, "--memory", "SIZE", input.memory,
               "The budget for rows and results; larger data is streamed [what is free]", to_bytes,
               "a size with a unit, such as 500M or 2G");
    add_dtype(app, read.dtype, "Precision [f64 for text, float64 and integers of 32 bits or more, else f32]");
    add_parsed(app, "--delimiter", "CHAR|tab|space", read.delimiter, "Between cells [worked out]", to_delimiter,
               "one character, 'tab' or 'space'");
    add_choice<char>(app, "--decimal", read.decimal, "The decimal mark [worked out]", {{".", '.'}, {",", ','}});
    add_choice<bool>(app, "--header", read.header, "Whether a line names the columns [worked out]",
                     {{"yes", true}, {"no", false}});
    add_choice<bool>(app, "--quotes", read.quotes, "Whether quotes enclose cells, or are text [worked out]",
                     {{"yes", true}, {"no", false}});
    add_choice<Totals>(app, "--totals", read.totals, "For a row that looks like the others' sum [drop if so labelled]",
                       {{"drop", Totals::drop}, {"keep", Totals::keep}});
    app.add_option("--encoding", read.encoding, "Of text, such as utf-16 or windows-1252 [utf-8]")->type_name("NAME");
}

std::vector<std::string> reading_words(const CLI::App& app) {
    std::vector<std::string> words;
    for (const CLI::Option* option : app.get_options()) {
        if (option->get_group() != kReadingGroup) continue;
        for (const std::string& value : option->results()) words.push_back(option->get_name() + "=" + value);
    }
    return words;
}

void add_report(CLI::App& app, ReportOptions& report) {
    app.option_defaults()->group("Report");
    CLI::Option* page =
        app.add_option("--report", report.path, "Write one self-contained page with plots")->type_name("FILE.html");
    add_parsed(app, "--image", "HxW[x3]", report.image, "Show each row as a picture of this shape [an array's own]",
               to_image_shape, "a height and a width, such as 28x28 or 32x32x3")
        ->needs(page);
}

void add_network(CLI::App& app, NetworkOptions& network) {
    app.option_defaults()->group("Network");
    add_parsed(app, "--split", "A/B[/C]", network.split, "Percent of the rows for training/validation/test [80/20]",
               to_split, "two or three percentages, such as 80/20 or 70/15/15");
    add_number<double>(app, "--min-gain", network.min_gain,
                       "Stop at a node that removes less than this share of the starting validation MSE [where nodes "
                       "no longer help to predict held-out cells]");
    add_number<Index>(app, "--max-nodes", network.max_nodes, "Stop at this many nodes [no cap]");
    add_choice<Optimizer>(app, "--optimizer", network.optimizer, "How a node is trained [conjugate]",
                          {{"conjugate", Optimizer::conjugate}, {"sgd", Optimizer::sgd}});
    add_number<Index>(app, "--max-epochs", network.max_epochs, "The most epochs for one node");
    const CLI::Option* rate =
        add_number<double>(app, "--learning-rate", network.learning_rate, "sgd: the rate per sample");
    const CLI::Option* batch = add_number<Index>(app, "--batch-size", network.batch_size,
                                                 "sgd: rows per step [4096; fewer above 183 columns]");
    app.parse_complete_callback([=, &network] {
        if (network.optimizer != Optimizer::sgd)
            refuse_if_given({rate, batch}, "has no effect without --optimizer sgd");
    });
}

void add_pca(CLI::App& app, PcaFit& pca) {
    PcaOptions& options = pca.options;
    app.option_defaults()->group("PCA");
    CLI::Option* keep =
        add_parsed(app, "-k,--keep", "N|auto|mle", options.keep,
                   "Components: a count, what stands out of the noise once z-scaled, or Minka's estimate [all]",
                   to_keep, "a whole number, 'auto' or 'mle' (a share of the variance goes in --variance)");
    add_parsed(app, "--variance", "F", options.keep, "Keep the fewest components that hold more than this share",
               to_variance, "a number, such as 0.95")
        ->excludes(keep);
    app.add_flag("--scale,--standardize", options.standardize, "Z-scale the columns, and not only centre them");
    app.add_flag("--whiten", options.whiten, "Give every score a variance of 1");
    std::vector<std::pair<std::string, PcaSolver>> solvers;
    for (const auto solver : {PcaSolver::automatic, PcaSolver::covariance, PcaSolver::svd, PcaSolver::randomized}) {
        solvers.emplace_back(name_of(solver), solver);
    }
    add_choice(app, "--solver", options.solver, "auto picks by shape and cost [auto]", solvers);
    const CLI::Option* tolerance = add_number<double>(app, "--tolerance", options.tolerance,
                                                      "randomized: the residual to reach [1e-4 for f32, 1e-6 for f64]");
    const CLI::Option* sweeps =
        add_number<Index>(app, "--max-sweeps", options.max_sweeps, "randomized: the most passes over the data");
    add_number<Index>(app, "--batch-size", pca.batch_size, "Fit incrementally, this many rows at a time");
    app.parse_complete_callback([=, &pca] {
        const PcaSolver solver = pca.options.solver;
        if (!pca.batch_size && (solver == PcaSolver::automatic || solver == PcaSolver::randomized)) return;
        refuse_if_given({tolerance, sweeps}, "has no effect on an exact fit");
    });
}

void add_projection(CLI::App& app, ProjectionOptions& options, ProjectionKind kind) {
    app.option_defaults()->group("Projection");
    add_number<Index>(app, "-k,--keep", options.keep, "Dimensions [as many as --eps needs]");
    add_number<double>(app, "--eps", options.eps, "The share by which a squared distance may change");
    if (kind == ProjectionKind::sparse) {
        add_number<double>(app, "--density", options.density,
                           "The share of the entries that are not 0 [1/√columns, or more if the data needs it]");
    }
    app.add_flag("--scale,--standardize", options.standardize, "Z-scale the columns first");
}

void add_lle(CLI::App& app, LleOptions& options) {
    app.option_defaults()->group("LLE");
    add_number<Index>(app, "-k,--keep", options.keep, "Dimensions");
    add_number<Index>(app, "--neighbors,--n-neighbors", options.n_neighbors,
                      "The neighbours from which each row is rebuilt");
    add_number<double>(app, "--reg", options.reg, "Regularisation, as a share of each local Gram matrix's trace");
    app.add_flag("--scale,--standardize", options.standardize, "Z-scale the columns first");
    app.add_flag("--allow-disconnected", options.allow_disconnected,
                 "Only warn if the neighbours form several closed groups");
}

}  // namespace lowdim::cli
