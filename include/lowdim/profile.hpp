// Where a call's time goes, and how fast the machine could be at best.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lowdim/device.hpp"

namespace lowdim {

/// The least that a stage must do. What is not known, or does not bind, is 0.
struct Work {
    double operations = 0;  ///< floating-point additions and multiplications
    Dtype precision = Dtype::f64;
    double bytes = 0;        ///< read and written in the device's memory
    double transferred = 0;  ///< bytes between the host and a GPU
};

struct StageTime {
    std::string name;    ///< for people to read: a later release may have other stages
    std::string device;  ///< the id of the one that ran it
    Index calls = 0;
    double seconds = 0;  ///< without the stages inside it
    Work work{};
};

/// For as long as it lives, it adds up the stages that its thread runs. On a GPU they are NVTX ranges in any case.
class LOWDIM_API Profile {
public:
    Profile();
    ~Profile();
    Profile(const Profile&) = delete;
    Profile& operator=(const Profile&) = delete;

    const std::vector<StageTime>& stages() const { return stages_; }

private:
    std::vector<StageTime> stages_;
    std::vector<StageTime>* outer_;
};

/// Rates per second.
struct Ceilings {
    double copy_bytes = 0;  ///< read plus written
    double f32_operations = 0;
    double f64_operations = 0;
    std::optional<double> upload_bytes{};  ///< to a GPU, from pinned memory
};

/// The best of a few bare copies, of arrays of 16 · side² bytes, and bare GEMMs of side × side. By default `side` is
/// large enough for the device to reach its rates.
LOWDIM_API Ceilings measure_ceilings(const Device& device, std::optional<Index> side = {});

/// The most bytes of a GPU's memory that lowdim has held since the last call, beyond what it held at that call.
/// Nothing for the CPU.
LOWDIM_API std::optional<std::size_t> take_peak_memory(const Device& device);

}  // namespace lowdim
