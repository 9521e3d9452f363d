// The limits that a container, or a batch system, puts on this process through Linux's control groups.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>

namespace lowdim {

/// The limits of Linux's control groups. Each is the tightest of the process's own group and the groups above it, in
/// versions 1 and 2, or else infinite.
class CgroupLimits {
public:
    explicit CgroupLimits(const std::filesystem::path& root = "/") {
        std::ifstream groups(root / "proc/self/cgroup");
        // A line is "id:controllers:path", with no controllers in version 2.
        for (std::string id, controllers, path;
             std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
            std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
            see(folder);  // which in a container is the process's own, whatever the path says
            for (const auto& name : std::filesystem::path(path).relative_path()) see(folder /= name);
        }
    }

    static const CgroupLimits& own() {
        static const CgroupLimits kLimits;
        return kLimits;
    }

    double memory_bytes = HUGE_VAL;
    double cores = HUGE_VAL;

private:
    /// No limit is written as "max" or as -1.
    void see(const std::filesystem::path& folder) {
        double limit = 0;
        double period = 0;
        for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
            if (std::ifstream(folder / name) >> limit) memory_bytes = std::min(memory_bytes, limit);
        }
        const bool has_quota = std::ifstream(folder / "cpu.max") >> limit >> period ||
                               (std::ifstream(folder / "cpu.cfs_quota_us") >> limit &&
                                std::ifstream(folder / "cpu.cfs_period_us") >> period);
        if (has_quota && limit > 0) cores = std::min(cores, limit / period);
    }
};

}  // namespace lowdim
