#include "cli/console.hpp"
#include "cli/job.hpp"
#include "cli/json.hpp"
#include "cli/outputs.hpp"

namespace lowdim::cli {
namespace {

Device device_for(const Settings& settings) {
    return settings.device == "auto" ? Device::cpu({settings.threads}) : open_device(settings, 0);
}

}  // namespace

void run(const LowRankCommand& command, const Settings& settings) {
    Outputs({}).add_matrix(command.output);
    LowRankOptions options = command.data;
    options.rank = command.rank.value_or(std::min(options.rank, options.columns));
    options.seed = settings.seed;
    const Device device = device_for(settings);
    if (command.dtype == Dtype::f32) {
        write_matrix(command.output, generate_low_rank<float>(device, options));
    } else {
        write_matrix(command.output, generate_low_rank<double>(device, options));
    }

    if (settings.json) {
        print_json({{"rows", options.rows},
                    {"columns", options.columns},
                    {"rank", options.rank},
                    {"output", command.output.string()}});
    }
    print_note(settings, fmt::format("wrote {} × {} of rank {} to {}", options.rows, options.columns, options.rank,
                                     command.output.string()));
}

void run(const SwissRollCommand& command, const Settings& settings) {
    Outputs outputs({});
    outputs.add_matrix(command.output);
    outputs.add_matrix(command.positions);
    SwissRollOptions options = command.data;
    options.seed = settings.seed;
    const auto write = [&](const auto& roll) {
        write_matrix(command.output, roll.points);
        if (command.positions)
            write_matrix(*command.positions, MatrixView<const double>{roll.positions.data(), options.rows, 1});
    };
    if (command.dtype == Dtype::f32) {
        write(generate_swiss_roll<float>(device_for(settings), options));
    } else {
        write(generate_swiss_roll<double>(device_for(settings), options));
    }

    if (settings.json) print_json({{"rows", options.rows}, {"columns", 3}, {"output", command.output.string()}});
    print_note(settings, fmt::format("wrote a roll of {} × 3 to {}", options.rows, command.output.string()));
}

}  // namespace lowdim::cli
