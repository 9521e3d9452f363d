#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "backend/backend.hpp"

namespace lowdim {

/// What a model has made for the devices that use it. A copy starts empty.
class Prepared {
public:
    Prepared() = default;
    Prepared(const Prepared& /*other*/) {}

    struct Purpose {
        int number;
        backend::Until until = backend::Until::needed;
    };

    /// What `make()` gave for this device and purpose, unless the device has reclaimed that. All CPU devices count as
    /// one.
    template <class T>
    std::shared_ptr<const T> get(Backend& backend, Purpose purpose, const auto& make) const {
        std::unique_lock lock(mutex_);
        std::shared_ptr<backend::Slot>& entry =
            slots_[{backend.native() == Memory::host ? nullptr : &backend, purpose.number, purpose.until}];
        if (!entry) entry = std::make_shared<backend::Slot>();
        const std::shared_ptr<backend::Slot> slot = entry;
        lock.unlock();
        if (const auto kept = slot->load()) return std::static_pointer_cast<const T>(kept);

        const std::shared_ptr<const T> made = make();
        slot->store(made);
        backend.lend(slot, purpose.until);
        return made;
    }

private:
    mutable std::mutex mutex_;
    mutable std::map<std::tuple<const Backend*, int, backend::Until>, std::shared_ptr<backend::Slot>> slots_;
};

}  // namespace lowdim
