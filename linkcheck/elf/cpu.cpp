#include "linkcheck/elf/cpu.h"

#include <elf.h>
#include <sys/auxv.h>

#include <array>
#include <string>
#include <vector>

#include "linkcheck/elf/target.h"

namespace linkcheck {
namespace {

// clang-format off
constexpr auto kFeatures = std::to_array<CpuFeature>({
    {"sse3", "__SSE3__"}, {"ssse3", "__SSSE3__"}, {"sse4.1", "__SSE4_1__"}, {"sse4.2", "__SSE4_2__"},
    {"popcnt", "__POPCNT__"}, {"avx", "__AVX__"}, {"avx2", "__AVX2__"}, {"fma", "__FMA__"}, {"bmi", "__BMI__"},
    {"bmi2", "__BMI2__"}, {"avx512f", "__AVX512F__"}, {"avx512vl", "__AVX512VL__"}, {"fma4", "__FMA4__"},
    {"sse4a", "__SSE4A__", true}, {"avx512vnni", "__AVX512VNNI__", true}, {"avx512vbmi", "__AVX512VBMI__", true},
    {"power9", "_ARCH_PWR9"}, {"power10", "_ARCH_PWR10"},
    {"lse", "__ARM_FEATURE_ATOMICS"}, {"sve", "__ARM_FEATURE_SVE"}, {"sve2", "__ARM_FEATURE_SVE2"},
});

/// Each model has the features of an earlier row, and those that it adds.
struct Model {
  std::string_view names;
  std::string_view earlier;
  std::string_view added;
  std::uint16_t machine = 0;  ///< Only for a row with no earlier one.
  bool is_intel = false;      ///< So are the rows that follow from it.
};

constexpr auto kModels = std::to_array<Model>({
    {"x86-64 x86-64-v1 k8 opteron", "", "", EM_X86_64},
    {"x86-64-v2", "x86-64", "sse3 ssse3 sse4.1 sse4.2 popcnt"},
    {"x86-64-v3", "x86-64-v2", "avx avx2 fma bmi bmi2"},
    {"x86-64-v4", "x86-64-v3", "avx512f avx512vl"},

    {"nocona", "x86-64", "sse3", 0, true},
    {"core2 bonnell atom", "nocona", "ssse3"},
    {"nehalem corei7 westmere silvermont goldmont goldmont-plus tremont", "core2", "sse4.1 sse4.2 popcnt"},
    {"sandybridge corei7-avx ivybridge core-avx-i", "nehalem", "avx"},
    {"haswell core-avx2 broadwell skylake alderlake raptorlake meteorlake arrowlake lunarlake sierraforest "
     "grandridge clearwaterforest", "sandybridge", "avx2 fma bmi bmi2"},
    {"knl knm", "haswell", "avx512f"},
    {"skylake-avx512", "knl", "avx512vl"},
    {"cannonlake", "skylake-avx512", "avx512vbmi"},
    {"cascadelake cooperlake", "skylake-avx512", "avx512vnni"},
    {"icelake-server icelake-client tigerlake rocketlake sapphirerapids emeraldrapids graniterapids "
     "diamondrapids", "cascadelake", "avx512vbmi"},

    {"amdfam10 barcelona", "x86-64", "sse3 popcnt sse4a"},
    {"bdver1", "x86-64-v2", "sse4a avx fma4"},
    {"bdver2 bdver3", "bdver1", "fma bmi"},
    {"bdver4", "bdver2", "avx2 bmi2"},
    {"znver1 znver2 znver3", "x86-64-v3", "sse4a"},
    {"znver4 znver5", "znver3", "avx512f avx512vl avx512vnni avx512vbmi"},

    {"power8", "", "", EM_PPC64},
    {"power9", "power8", "power9"},
    {"power10 power11", "power9", "power10"},

    {"armv8-a cortex-a53 cortex-a57 cortex-a72", "", "", EM_AARCH64},
    {"armv8.1-a armv8.2-a armv8.3-a armv8.4-a armv8.5-a armv8.6-a cortex-a76 cortex-a78 neoverse-n1 thunderx2t99 "
     "tsv110 ampere1", "armv8-a", "lse"},
    {"neoverse-v1 a64fx", "neoverse-n1", "sve"},
    {"armv9-a neoverse-n2 neoverse-v2 neoverse-n3 neoverse-v3 grace", "neoverse-v1", "sve2"},
});
// clang-format on

std::vector<Cpu> expand_models() {
  std::vector<Cpu> cpus;
  for (const Model& model : kModels) {
    const Cpu* earlier = find_first(cpus, [&](const Cpu& cpu) { return cpu.name == model.earlier; });
    Cpu cpu = earlier != nullptr ? *earlier : Cpu{.machine = model.machine};
    cpu.is_intel = cpu.is_intel || model.is_intel;
    append(cpu.features, split_blanks(model.added));
    for (const std::string& name : split_blanks(model.names)) {
      cpu.name = name;
      cpus.push_back(cpu);
    }
  }
  return cpus;
}

Cpu detect_this_cpu() {
  Cpu cpu{.name = "this machine's processor", .machine = host_target().machine};
  [[maybe_unused]] const auto add_if = [&](bool present, const char* feature) {
    if (present) cpu.features.emplace_back(feature);
  };
#if defined(__x86_64__)
// The built-in takes only a literal.
#define ADD(feature) add_if(__builtin_cpu_supports(feature), feature)
  ADD("sse3"), ADD("ssse3"), ADD("sse4.1"), ADD("sse4.2"), ADD("popcnt"), ADD("avx"), ADD("avx2"), ADD("fma");
  ADD("bmi"), ADD("bmi2"), ADD("avx512f"), ADD("avx512vl"), ADD("fma4"), ADD("sse4a"), ADD("avx512vnni");
  ADD("avx512vbmi");
#undef ADD
  cpu.is_intel = __builtin_cpu_is("intel");
#elif defined(__powerpc64__)
  add_if((getauxval(AT_HWCAP2) & PPC_FEATURE2_ARCH_3_00) != 0, "power9");
  add_if((getauxval(AT_HWCAP2) & PPC_FEATURE2_ARCH_3_1) != 0, "power10");
#elif defined(__aarch64__)
  add_if((getauxval(AT_HWCAP) & HWCAP_ATOMICS) != 0, "lse");
  add_if((getauxval(AT_HWCAP) & HWCAP_SVE) != 0, "sve");
  add_if((getauxval(AT_HWCAP2) & HWCAP2_SVE2) != 0, "sve2");
#endif
  return cpu;
}

}  // namespace

std::span<const CpuFeature> cpu_features() { return kFeatures; }

Strings Cpu::lacking(const Strings& wanted) const {
  Strings lacked = wanted;
  std::erase_if(lacked, [&](const std::string& feature) { return contains(features, feature); });
  return lacked;
}

Strings Cpu::hwcaps() const {
  Strings folders;
  for (const char* level : {"x86-64-v4", "x86-64-v3", "x86-64-v2", "power10", "power9"}) {
    if (lacking(cpu_named(level)->features).empty()) folders.emplace_back(level);
  }
  return folders;
}

std::span<const Cpu> named_cpus() {
  static const std::vector<Cpu> cpus = expand_models();
  return cpus;
}

const Cpu* cpu_named(std::string_view name) {
  const std::span<const Cpu> cpus = named_cpus();
  return find_first(cpus, [&](const Cpu& cpu) { return cpu.name == name; });
}

const Cpu& this_cpu() {
  static const Cpu cpu = detect_this_cpu();
  return cpu;
}

}  // namespace linkcheck
