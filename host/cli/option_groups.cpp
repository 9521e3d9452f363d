#include "cli/option_groups.hpp"

#include <cmath>

namespace lowdim::cli {
namespace {

constexpr const char* kReadingGroup = "Reading data (a COLUMN is a name, a number from 1, or 'last')";

constexpr const char* kStepsGroup = "Steps before the method, in this order, which a model keeps";

std::optional<std::string> to_device(const std::string& text) {
    const auto is_number = [](const std::string& part) { return to_number<std::uint16_t>(part).has_value(); };
    const bool numbered = text.starts_with("cuda:") && !text.ends_with(',') &&
                          std::ranges::all_of(CLI::detail::split(text.substr(5), ','), is_number);
    const bool named = text == "auto" || text == "cpu" || text == "cuda" || text == "cuda:all";
    return named || numbered ? std::optional(text) : std::nullopt;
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

}  // namespace

void refuse_if_given(std::initializer_list<const CLI::Option*> options, const std::string& why) {
    for (const CLI::Option* option : options) {
        if (option->count() > 0) throw CLI::ValidationError(option->get_name() + " " + why);
    }
}

void add_settings(CLI::App& app, Settings& settings) {
    app.option_defaults()->group("General");
    add_parsed(app, "--device", "auto|cpu|cuda[:N,...|:all]", settings.device,
               "Where to compute; auto takes a GPU for large jobs [auto]", to_device,
               "auto, cpu, cuda, cuda:N, cuda:N,M,... or cuda:all");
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
    app.add_option("--labels", read.labels, "A file with such a label for each row: text, IDX, .npy or a table")
        ->type_name("FILE");
    app.add_option("--weights", read.weights, "The column of the rows' weights, for zscale, pca and analyze")
        ->type_name("COLUMN");
    const auto add_columns = [&](const char* name, std::vector<std::string>& columns, const char* help) {
        app.add_option(name, columns, help)->type_name("COLUMN,")->delimiter(',')->allow_extra_args(false);
    };
    add_columns("--drop", read.drop, "Columns to leave out");
    add_columns("--carry", read.carry, "Columns that are no features, to copy to CSV output as text columns are");
    add_columns("--feature", read.feature, "Columns that are features, although they look like ids");
    app.add_option("--sheet", read.sheet, "Of an .xlsx: a name, or a number from 1 [the first]")->type_name("NAME");
    app.add_option("--layer", read.layer, "Of an .h5ad: a layer, raw, or a key of obsm [X]; of an .npz: an array")
        ->type_name("NAME");
    app.add_option("--genome", read.genome, "Of Cell Ranger's files that hold several")->type_name("NAME");
    add_choice<Index>(app, "--first-index", read.first_index,
                      "Of an SVMlight file [0 if any index is, or as in the model's fit]", {{"0", 0}, {"1", 1}});
    app.add_flag("--transpose", read.transpose, "Take the file's columns for rows; cells are rows without it");
    app.add_option("--na", read.na,
                   "One more mark for a missing value, such as ND or -999; '<*' is any that starts with <")
        ->type_name("TEXT")
        ->allow_extra_args(false);
    add_choice<Missing>(
        app, "--missing", read.missing,
        "For empty and NA cells; fit, for pca and analyze, uses the others [error, or as the model's fit did]",
        {{"error", Missing::error}, {"drop", Missing::drop}, {"mean", Missing::mean}, {"fit", Missing::fit}});
    add_number<Index>(app, "--min-cells", read.min_cells,
                      "With --missing fit: leave out the rows that have fewer cells");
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

void add_steps(CLI::App& app, StepOptions& steps) {
    app.option_defaults()->group(kStepsGroup);
    add_number<double>(app, "--normalize", steps.normalize, "Scale each row to this total, such as 10000")
        ->type_name("TOTAL");
    app.add_flag("--log1p", steps.log1p, "Take ln(1 + x)");
    add_number<Index>(app, "--top-variable", steps.top_variable, "Keep the columns that vary most for their mean");
    app.add_flag("--tfidf", steps.tfidf, "Weigh each column by its rarity, and scale each row to length 1");
}

std::vector<std::string> reading_words(const CLI::App& app) {
    std::vector<std::string> words;
    for (const CLI::Option* option : app.get_options()) {
        if (option->get_group() != kReadingGroup && option->get_group() != kStepsGroup) continue;
        for (const std::string& value : option->results())
            words.push_back(option->get_name() + (option->get_expected() == 0 && value == "true" ? "" : "=" + value));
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

}  // namespace lowdim::cli
