// The results for programs to read.

#include <nlohmann/json.hpp>

#include "build_info.hpp"
#include "output.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }
Json or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json record_of(const Processor& processor) {
    const DeviceInfo& info = processor.device.info();
    const Ceilings& rates = processor.ceilings;
    return {{"id", info.id},
            {"name", info.name},
            {"cores", info.cores},
            {"memory_bytes", info.memory_bytes},
            {"libraries", info.libraries},
            {"opening_seconds", processor.opening_seconds},
            {"first_call_seconds", processor.first_call_seconds},
            {"ceilings",
             {{"copy_bytes", rates.copy_bytes},
              {"f32_operations", rates.f32_operations},
              {"f64_operations", rates.f64_operations},
              {"upload_bytes", or_null(rates.upload_bytes)}}}};
}

Json record_of(const Machine& machine, int repeats) {
    return {{"version", version()},
            {"build",
             {{"compiler", kCompiler},
              {"flags", kFlags},
              {"cholesky", kCholesky},
              {"cuda_compiler", or_null(kCudaCompiler)},
              {"cuda_architectures", or_null(kCudaArchitectures)}}},
            {"repeats", repeats},
            {"cpu", record_of(machine.cpu)},
            {"gpu", machine.gpu ? record_of(*machine.gpu) : Json()},
            {"cuda_problem", or_null(machine.cuda_problem)}};
}

Json record_of(const Result& result) {
    return {{"workload", result.entry->name},
            {"data", result.data},
            {"rows", result.shape.rows},
            {"columns", result.shape.columns},
            {"dtype", name_of(result.dtype)},
            {"count", result.shape.count > 0 ? Json(result.shape.count) : Json()},
            {"alternative", or_null(result.entry->alternatives.front())},
            {"tolerance", result.tolerance},
            {"right", result.right()},
            {"failure", or_null(result.failure)}};
}

Json record_of(const Measurement* measurement) {
    const auto field = [&](auto get) { return measurement != nullptr ? or_null(get(*measurement)) : Json(); };
    return {{"seconds", field(std::mem_fn(&Measurement::median))},
            {"spread", field(std::mem_fn(&Measurement::spread))},
            {"first_seconds", field(std::mem_fn(&Measurement::first_seconds))},
            {"peak_bytes", field(std::mem_fn(&Measurement::peak_bytes))},
            {"error", field(std::mem_fn(&Measurement::error))}};
}

Json record_of(const StageTime& stage, const Machine& machine) {
    const std::optional<Bound> bound = bound_of(stage, machine);
    return {{"name", stage.name},
            {"device", stage.device},
            {"calls", stage.calls},
            {"seconds", stage.seconds},
            {"ceiling", bound ? Json(bound->ceiling) : Json()},
            {"share", bound ? Json(bound->share) : Json()}};
}

std::string dump(const Json& value, int indent = -1) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string csv_cell(const Json& value) {
    if (!value.is_string()) return value.is_null() ? "" : dump(value);
    std::string quoted = "\"";
    for (const char letter : value.get<std::string>()) quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

}  // namespace

std::string to_json(const Machine& machine, int repeats, std::span<const Result> results) {
    Json all = record_of(machine, repeats);
    all["results"] = Json::array();
    for (const Result& result : results) {
        Json row = record_of(result);
        row["calls"] = result.calls;
        for (const auto& [side, measurement] : result.sides) {
            Json own = record_of(&measurement);
            own["runs"] = measurement.seconds;
            for (const StageTime& stage : measurement.stages) own["stages"].push_back(record_of(stage, machine));
            if (&measurement == result.find(side)) row[std::string(name_of(side))] = own;
            if (side == Side::gpu_alternative) row["gpu_alternatives"][std::string(measurement.alternative)] = own;
        }
        all["results"].push_back(row);
    }
    return dump(all, 2) + '\n';
}

/// A line for each side of each result, with the machine on every one so that files can be joined.
std::string to_csv(const Machine& machine, int repeats, std::span<const Result> results) {
    const Json setting = record_of(machine, repeats).flatten();
    std::string header;
    std::string lines;
    const auto add_line = [&](const Result& result, std::string_view side, const Measurement* measurement) {
        Json cells = record_of(result);
        cells["side"] = or_null(side);
        if (measurement != nullptr && !measurement->alternative.empty())
            cells["alternative"] = measurement->alternative;
        cells.update(record_of(measurement));
        cells.update(setting);
        header.clear();
        for (const auto& [path, value] : cells.items()) {
            std::string name = path.substr(path.starts_with('/') ? 1 : 0);
            std::ranges::replace(name, '/', '_');
            header += name + ',';
            lines += csv_cell(value) + ',';
        }
        header.back() = lines.back() = '\n';
    };
    for (const Result& result : results) {
        if (result.sides.empty()) add_line(result, "", nullptr);
        for (const auto& [side, measurement] : result.sides) add_line(result, name_of(side), &measurement);
    }
    return header + lines;
}

}  // namespace bench
