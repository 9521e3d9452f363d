#include <algorithm>
#include <cmath>

#include "backend/stage.hpp"

namespace lowdim {
namespace {

thread_local std::vector<StageTime>* recording = nullptr;
thread_local Stage* innermost = nullptr;

}  // namespace

Profile::Profile() : outer_(std::exchange(recording, &stages_)) {}
Profile::~Profile() { recording = outer_; }

Stage::Stage(Backend& backend, const char* name, const Work& known)
    : work(known), backend_(backend), stages_(recording), outer_(innermost) {
    if (stages_ != nullptr) {
        start_ = Clock::now();
        const auto same = [&](const StageTime& stage) {
            return stage.name == name && stage.device == backend.info.id && stage.work.precision == known.precision;
        };
        place_ = std::ranges::find_if(*stages_, same) - stages_->begin();
        if (place_ == stages_->size())
            stages_->push_back({name, backend.info.id, 0, 0, {.precision = known.precision}});
    }
    innermost = this;
    backend.open_range(name);
}

Stage::~Stage() {
    // A profile must not charge queued work to a later stage. A failure here shows again at the next call.
    try {
        if (stages_ != nullptr) backend_.wait();
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch)
    }
    backend_.close_range();
    innermost = outer_;
    if (stages_ == nullptr) return;
    const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    if (outer_ != nullptr) outer_->inner_seconds_ += seconds;
    StageTime& total = (*stages_)[place_];
    ++total.calls;
    total.seconds += seconds - inner_seconds_;
    total.work.operations += work.operations;
    total.work.bytes += work.bytes;
    total.work.transferred += work.transferred;
}

Work sweep_of(const Backend& backend, const Samples& samples, double operations_per_value, Dtype precision) {
    const auto values = static_cast<double>(samples.nonzeros());
    const double bytes = values * static_cast<double>(size_of(samples.element()) + (samples.is_sparse() ? 4 : 0));
    const bool native = samples.memory() == backend.native();
    return {values * operations_per_value, std::max(samples.dtype(), precision), bytes, native ? 0 : bytes};
}

Work eigenproblem_of(Index size) { return {4 * std::pow(size, 3) / 3}; }

}  // namespace lowdim
