#include "cli/console.hpp"
#include "cli/device_choice.hpp"
#include "cli/json.hpp"
#include "cli/outputs.hpp"

namespace lowdim::cli {

void run(const GenerateCommand& command, const Settings& settings) {
    Outputs({}).add_matrix(command.output);
    LowRankOptions options = command.data;
    options.rank = command.rank.value_or(std::min(options.rank, options.columns));
    options.seed = settings.seed;
    const Device device = settings.device == "auto" ? Device::cpu({settings.threads}) : open_device(settings, 0);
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

}  // namespace lowdim::cli
