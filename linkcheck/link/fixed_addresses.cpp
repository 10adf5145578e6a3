#include "linkcheck/link/fixed_addresses.h"

#include <elf.h>

#include <array>

namespace linkcheck {
namespace {

struct RelocationLimit {
  std::uint16_t machine;
  std::uint32_t type;
  std::string_view name;
  /// False: it holds an absolute address. True: it is fine unless another module may supply the symbol.
  bool only_if_preemptible;
};

constexpr std::array<RelocationLimit, 7> kRelocationLimits{{
    {EM_X86_64, R_X86_64_32, "R_X86_64_32", false},
    {EM_X86_64, R_X86_64_32S, "R_X86_64_32S", false},
    {EM_X86_64, R_X86_64_PC32, "R_X86_64_PC32", true},
    {EM_AARCH64, R_AARCH64_MOVW_UABS_G0_NC, "R_AARCH64_MOVW_UABS_G0_NC", false},
    {EM_AARCH64, R_AARCH64_MOVW_UABS_G3, "R_AARCH64_MOVW_UABS_G3", false},
    {EM_AARCH64, R_AARCH64_ADR_PREL_PG_HI21, "R_AARCH64_ADR_PREL_PG_HI21", true},
    {EM_AARCH64, R_AARCH64_ABS32, "R_AARCH64_ABS32", false},
}};

bool is_shared(const LinkResult& link) { return link.line.output == LinkerLine::Output::SharedLibrary; }

/// The limits that apply to this link.
std::vector<RelocationLimit> limits_of(const LinkResult& link) {
  const bool checks_preemptible =
      is_shared(link) && (link.target.machine != EM_AARCH64 || link.linker.checks_aarch64_pages);
  std::vector<RelocationLimit> limits;
  std::copy_if(kRelocationLimits.begin(), kRelocationLimits.end(), std::back_inserter(limits),
               [&](const RelocationLimit& limit) {
                 return limit.machine == link.target.machine &&
                        (checks_preemptible || !limit.only_if_preemptible);
               });
  return limits;
}

const RelocationLimit* limit_on(const std::vector<RelocationLimit>& limits, const Relocation& relocation) {
  return find_first(limits, [&](const RelocationLimit& limit) { return limit.type == relocation.type; });
}

bool breaks(const LinkResult& link, const RelocationLimit& limit, const Relocation& relocation,
            const LinkSymbol* symbol) {
  if (symbol == nullptr) return relocation.section != 0 && !limit.only_if_preemptible;
  if (symbol->absolute) return false;
  const bool preemptible = symbol->preemptible && !is_made_by_linker(symbol->name) &&
                           !(link.line.symbolic && symbol->defined_in_output());
  return preemptible || !limit.only_if_preemptible;
}

}  // namespace

std::vector<FixedAddress> find_fixed_addresses(const LinkResult& link, Liveness& liveness) {
  const std::vector<RelocationLimit> limits = limits_of(link);
  std::vector<FixedAddress> all;
  std::vector<std::uint32_t> types;
  types.reserve(limits.size());
  for (const RelocationLimit& limit : limits) types.push_back(limit.type);
  for (std::uint32_t self = 0; self < link.contributors.size() && !limits.empty(); ++self) {
    // This settles most objects without working out which of their sections are kept.
    if (!link.contributors[self].binary->has_relocation(types)) continue;
    std::optional<FixedAddress> found;
    liveness.for_each_relocation(
        self, [&](const Section&, const Relocation& relocation, const LinkSymbol* symbol) {
          const RelocationLimit* limit = limit_on(limits, relocation);
          if ((found && !found->accepted) || limit == nullptr || !breaks(link, *limit, relocation, symbol)) {
            return;
          }
          const bool accepted =
              link.linker.accepts_fixed_globals && !is_shared(link) && symbol != nullptr && symbol->defined();
          if (!found || !accepted) {
            found = {self, std::string(limit->name), std::string(symbol != nullptr ? symbol->name : ""),
                     accepted};
          }
        });
    if (found) all.push_back(std::move(*found));
  }
  return all;
}

}  // namespace linkcheck
