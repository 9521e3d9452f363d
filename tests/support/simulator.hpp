// Runs programs on the machines that only the simulator can pretend to be, and reads its counts of what they did.
#pragma once

#include "support/command.hpp"

namespace test {

struct Simulated : Outcome {
    nlohmann::json ledger;

    Index operator[](const char* key) const { return ledger.at(key); }
    Index uploaded() const { return bytes("host_to_device"); }
    Index downloaded() const { return bytes("device_to_host"); }

private:
    Index bytes(const std::string& way) const {
        return Index{ledger.at("bytes_copied_" + way + "_pinned")} +
               Index{ledger.at("bytes_copied_" + way + "_pageable")};
    }
};

/// A folder with x.npy.
class Simulation : public Scratch {
public:
    explicit Simulation(const Samples& rows) {
        if (!simulated()) skip("only the simulator can do this");
        write_matrix(path() / "x.npy", rows);
    }
    explicit Simulation(const LowRankOptions& rows) : Simulation(generate_low_rank<float>(Device::cpu(), rows)) {}

    /// `settings` are the simulator's variables.
    Simulated run(std::string_view program, const std::string& arguments, const std::string& settings = "") const {
        write("ledger.json", "{}");
        const Outcome outcome = run_program(program, *this, arguments, "GPUSIM_LEDGER=ledger.json " + settings);
        return {outcome, nlohmann::json::parse(read("ledger.json"))};
    }

    /// Each must succeed.
    Simulated command(const std::string& arguments, const std::string& settings = "") const {
        return succeeded(run("lowdim", arguments + " x.npy --quiet", settings));
    }
    Simulated scene(const std::string& arguments, const std::string& settings = "") const {
        return succeeded(run("lowdim-cuda-caller", arguments, settings));
    }

private:
    static Simulated succeeded(Simulated result) {
        CAPTURE(result.err);
        REQUIRE(result.status == 0);
        return result;
    }
};

}  // namespace test
