#include "linkcheck/machine/gpus.h"

#include "linkcheck/knowledge/cuda.h"

namespace linkcheck {
namespace {

struct ListedGpu {
  LocalGpu whole;
  std::vector<LocalGpu> slices;  ///< Its MIG instances.
};

Strings ask_nvidia_smi(Toolchain& toolchain, const Environment& environment, Strings words) {
  words.insert(words.begin(), "nvidia-smi");
  const Outcome& answer = toolchain.ask(words, Command::context({}, environment));
  return split(answer.output, '\n');
}

/// The lines read "GPU 0: NAME (UUID: GPU-...)", and below each "MIG 3g.40gb Device 0: (UUID: MIG-...)".
void add_mig_slices(const Strings& listing, std::vector<ListedGpu>& gpus) {
  // The name rounds the memory up, and nvidia-smi gives no figure for a slice to an ordinary user.
  constexpr std::uint64_t kBytesForEachNamedGigabyte = 900'000'000;
  ListedGpu* parent = nullptr;
  for (const std::string& line : listing) {
    const std::string uuid(between(line, "(UUID: ", ")"));
    if (uuid.starts_with("GPU-"))
      parent = find_first(gpus, [&](const ListedGpu& gpu) { return gpu.whole.uuid == uuid; });
    if (parent == nullptr || !uuid.starts_with("MIG-")) continue;
    const auto gigabytes = static_cast<std::uint64_t>(leading_number(between(line, "g.", "gb")));
    parent->slices.push_back(
        {uuid, parent->whole.sm, parent->whole.driver, gigabytes * kBytesForEachNamedGigabyte});
  }
}

std::vector<ListedGpu> listed_gpus(Toolchain& toolchain, const Environment& environment) {
  const auto query = [&](const std::string& fields) {
    return ask_nvidia_smi(toolchain, environment, {"--query-gpu=" + fields, "--format=csv,noheader,nounits"});
  };
  Strings lines = query("uuid,driver_version,memory.free,compute_cap");
  // Driver 470 refuses the whole query for a field that it lacks.
  if (!lines.empty() && lines[0].contains("compute_cap")) lines = query("uuid,driver_version,memory.free");
  std::vector<ListedGpu> gpus;
  for (const std::string& line : lines) {
    const Strings fields = split(replace_all(line, ", ", ","), ',');
    if (fields.size() < 3 || !fields[0].starts_with("GPU-")) continue;
    gpus.push_back({{.uuid = fields[0],
                     .sm = fields.size() > 3 ? parse_sm(fields[3]) : 0,
                     .driver = fields[1],
                     .free_bytes = static_cast<std::uint64_t>(leading_number(fields[2])) << 20,
                     .uses_host_memory = fields[2] == "[N/A]"}});
  }
  if (!gpus.empty()) add_mig_slices(ask_nvidia_smi(toolchain, environment, {"-L"}), gpus);
  return gpus;
}

/// An entry of CUDA_VISIBLE_DEVICES is an index, or enough of a UUID to tell it from the others.
const LocalGpu* device_named(const std::vector<ListedGpu>& gpus, std::string_view entry) {
  std::vector<const LocalGpu*> matches;
  for (std::size_t index = 0; index < gpus.size(); ++index) {
    const auto& [whole, slices] = gpus[index];
    if (entry == std::to_string(index) || (entry.starts_with("GPU-") && whole.uuid.starts_with(entry)))
      matches.push_back(slices.empty() ? &whole : slices.data());
    for (const LocalGpu& slice : slices) {
      if (entry.starts_with("MIG-") && slice.uuid.starts_with(entry)) matches.push_back(&slice);
    }
  }
  return matches.size() == 1 ? matches[0] : nullptr;
}

}  // namespace

std::vector<LocalGpu> visible_gpus(Toolchain& toolchain, const Environment& environment) {
  if (!find_program("nvidia-smi", environment)) return {};
  const std::vector<ListedGpu> gpus = listed_gpus(toolchain, environment);
  Strings entries = split(environment.get("CUDA_VISIBLE_DEVICES"), ',');
  if (!environment.has("CUDA_VISIBLE_DEVICES")) {
    entries.clear();
    for (const ListedGpu& gpu : gpus) entries.push_back(gpu.whole.uuid);
  }
  std::vector<LocalGpu> visible;
  for (const std::string& entry : entries) {
    const LocalGpu* gpu = device_named(gpus, trim(entry));
    // CUDA stops at the first entry that it cannot use.
    if (gpu == nullptr || std::ranges::contains(visible, gpu->uuid, &LocalGpu::uuid)) break;
    // A process that sees a MIG instance can count on that one device only.
    if (gpu->uuid.starts_with("MIG-")) return {*gpu};
    visible.push_back(*gpu);
  }
  return visible;
}

}  // namespace linkcheck
