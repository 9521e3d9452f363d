#include "cpu/kernels/instruction_set.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/wording.hpp"

namespace lowdim::cpu {
namespace {

constexpr std::array<std::string_view, 6> kSetNames{"baseline", "dotprod", "avx2", "avx-vnni", "avx512", "avx512-vnni"};

InstructionSet choose_instruction_set() {
    const char* setting = std::getenv("LOWDIM_INSTRUCTIONS");
    const std::string_view limit = setting != nullptr && *setting != '\0' ? setting : kSetNames.back();
    Index place = std::ranges::find(kSetNames, limit) - kSetNames.begin();
    if (place == std::ssize(kSetNames)) {
        fail<InvalidArgument>("LOWDIM_INSTRUCTIONS is {}, but must be one of {}", in_quotes(limit),
                              fmt::join(kSetNames, ", "));
    }
    while (!processor_has(static_cast<InstructionSet>(place))) --place;
    return static_cast<InstructionSet>(place);
}

}  // namespace

bool processor_has(InstructionSet set) {
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool avx512 =
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
    unsigned features = 0;  // older Clangs have no name for AVX-VNNI
    unsigned others = 0;
    __get_cpuid_count(7, 1, &features, &others, &others, &others);
    if (set == InstructionSet::avx2) return avx2;
    if (set == InstructionSet::avx_vnni) return avx2 && (features & bit_AVXVNNI) != 0;
    if (set == InstructionSet::avx512) return avx512;
    if (set == InstructionSet::avx512_vnni) return avx512 && __builtin_cpu_supports("avx512vnni");
#elif defined(__aarch64__)
    if (set == InstructionSet::dotprod) return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
    return set == InstructionSet::baseline;
}

InstructionSet instruction_set() {
    static const InstructionSet kChosen = choose_instruction_set();
    return kChosen;
}

std::string_view name_of(InstructionSet set) { return kSetNames.at(static_cast<std::size_t>(set)); }

}  // namespace lowdim::cpu
