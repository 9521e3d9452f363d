// What the command line asks for, and the commands that carry it out.
#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "lowdim/lowdim.hpp"

namespace lowdim::cli {

/// The options that every command takes.
struct Settings {
    std::string device = "auto";
    std::uint64_t seed = 0;
    int threads = 0;
    bool json = false;
    bool quiet = false;
    std::string command_line;  ///< as it was typed

    Group* group = &Group::alone();
    std::optional<int> first_gpu{};  ///< set for a rank, whose `auto` takes a GPU for a job of any size
    int local_ranks = 1;             ///< that share this machine's memory
};

struct Input {
    std::vector<std::filesystem::path> files;
    ReadOptions read;
    std::optional<std::size_t> memory;  ///< the budget, of which the table gets a share
    StepOptions steps;
};

inline std::vector<std::filesystem::path> files_read_by(const Input& input) {
    std::vector<std::filesystem::path> files = input.files;
    if (input.read.labels) files.push_back(*input.read.labels);
    return files;
}

struct ReportOptions {
    std::optional<std::filesystem::path> path;
    std::vector<Index> image;
};

/// Files that have a row for each of the data's, besides the scores.
struct Diagnostics {
    bool any() const { return errors || outliers || row_shares || filled; }

    std::optional<std::filesystem::path> errors;
    std::optional<std::filesystem::path> outliers;
    std::optional<std::filesystem::path> row_shares;
    std::optional<std::filesystem::path> filled;
    OutlierOptions limits;
};

/// How scores are written.
struct ScoreStyle {
    bool unit_length = false;
    bool float16 = false;
};

/// Files of a model's own matrices.
struct MatrixFiles {
    std::optional<std::filesystem::path> components;
    std::optional<std::filesystem::path> loadings;
};

struct AnalyzeCommand {
    Input input;
    std::vector<std::string> reading;  ///< its options, as words for another command line
    NetworkOptions network;
    std::optional<std::filesystem::path> filled;
    ReportOptions report;
};

class Method;

struct FitCommand {
    std::shared_ptr<Method> method;
    Input input;
    std::optional<std::filesystem::path> model;
    std::optional<std::filesystem::path> scores;
    ScoreStyle style;
    Diagnostics diagnostics;
    MatrixFiles matrices;
    ReportOptions report;
};

/// `transform` or `inverse`.
struct MapCommand {
    bool inverse = false;
    std::filesystem::path model;
    std::optional<Index> keep;
    Input input;
    std::optional<std::filesystem::path> output;
    ScoreStyle style;
    Diagnostics diagnostics;
};

struct ScoreCommand {
    std::filesystem::path model;
    std::optional<Index> keep;
    Input input;
    ScoreOptions options;
};

struct InfoCommand {
    std::filesystem::path model;
    MatrixFiles matrices;
};

struct LowRankCommand {
    LowRankOptions data;
    std::optional<Index> rank;
    Dtype dtype = Dtype::f32;
    std::filesystem::path output;
};

struct SwissRollCommand {
    SwissRollOptions data;
    Dtype dtype = Dtype::f64;
    std::filesystem::path output;
    std::optional<std::filesystem::path> positions;
};

struct DevicesCommand {};

void run(const AnalyzeCommand& command, const Settings& settings);
void run(const FitCommand& command, const Settings& settings);
void run(const MapCommand& command, const Settings& settings);
void run(const ScoreCommand& command, const Settings& settings);
void run(const InfoCommand& command, const Settings& settings);
void run(const LowRankCommand& command, const Settings& settings);
void run(const SwissRollCommand& command, const Settings& settings);
void run(const DevicesCommand& command, const Settings& settings);

struct Invocation {
    std::variant<AnalyzeCommand, FitCommand, MapCommand, ScoreCommand, InfoCommand, LowRankCommand, SwissRollCommand,
                 DevicesCommand>
        command;
    Settings settings;
};

inline constexpr int kFailure = 1;
inline constexpr int kWrongUsage = 2;

/// Where there is nothing to run, this prints the help or the mistake, and gives the exit status.
std::variant<Invocation, int> parse_command_line(int count, const char* const* arguments, const std::string& program);

/// All of `main`. `supervise(invocation, work)` may change the invocation, and then calls `work`.
using Supervisor = std::function<void(Invocation&, const std::function<void()>&)>;
int run_program(int count, const char* const* arguments, const std::string& program, const Supervisor& supervise);

}  // namespace lowdim::cli
