#include "tests/support/binaries.h"

#include <elf.h>

#include <array>

#include "linkcheck/elf/fatbin.h"
#include "linkcheck/elf/reader.h"

namespace tests {
namespace {

using namespace linkcheck;

void require_below(std::size_t index, std::size_t size) {
  if (index >= size) throw std::logic_error(sformat("index {} in a table of {}", index, size));
}

std::size_t query(const Binary& binary) {
  std::size_t count = binary.symbols().size();
  for (const Symbol& symbol : binary.symbols()) {
    binary.binds_at_load(symbol.name);
    demangle(symbol.name);
  }
  for (const std::string_view name : binary.export_names()) count += binary.defines(name) ? 1 : 0;
  const std::vector<Section> sections = binary.sections();
  std::vector<Relocation> relocations;
  for (const Section& section : sections) {
    require_below(section.follows, sections.size());
    binary.read_relocations(section, relocations);
    for (const Relocation& relocation : relocations) {
      require_below(relocation.section, sections.size());
      if (relocation.symbol != Relocation::kLocal) require_below(relocation.symbol, binary.symbols().size());
    }
  }
  binary.has_relocation(std::array<std::uint32_t, 1>{R_X86_64_32});
  for_each_gpu_container(binary, [](const std::vector<GpuCode>&) { return true; });
  return count;
}

}  // namespace

std::optional<std::size_t> count_symbols(std::string_view bytes) {
  try {
    if (!is_archive(bytes)) return query(*read_binary(bytes));
    const auto archive = read_archive(bytes, [](const std::string&) { return std::nullopt; });
    std::size_t count = 0;
    for (std::uint32_t position = 0; position < archive->index().size(); ++position) {
      archive->member_at(position);
    }
    for (const ArchiveMember* member : archive->members()) {
      if (!member->binary) return std::nullopt;
      count += query(*member->binary);
    }
    return count;
  } catch (const Damaged&) {
    return std::nullopt;
  }
}

}  // namespace tests
