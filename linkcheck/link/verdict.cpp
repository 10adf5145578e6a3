#include "linkcheck/link/verdict.h"

#include <elf.h>

#include <array>
#include <unordered_set>

#include "linkcheck/elf/described_binary.h"
#include "linkcheck/link/liveness.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Definition = LinkSymbol::Definition;
using Kind = LinkerTraits::Kind;
using Output = LinkerLine::Output;

constexpr std::string_view kMadeByLinker =
    "_GLOBAL_OFFSET_TABLE_ _DYNAMIC _end end _edata edata _etext __etext etext __bss_start __ehdr_start "
    "__executable_start "
    "__init_array_* __fini_array_* __preinit_array_* __rela_iplt_* __rel_iplt_* _TLS_MODULE_BASE_ "
    "__GNU_EH_FRAME_HDR "
    "__tdata_start .TOC. _savegpr* _restgpr* _savefpr* _restfpr* _savevr_* _restvr_* __bss_start__ "
    "__bss_end__ _bss_end__ __end__";
/// In a program these calls are rewritten to need no function.
constexpr std::string_view kRelaxedAway = "__tls_get_addr ___tls_get_addr __tls_get_addr_opt";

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

class Verdict {
 public:
  Verdict(LinkResult& link, Resolver& resolver, bool links_device_code)
      : link_(link),
        line_(link.line),
        resolver_(resolver),
        liveness_(link, resolver),
        links_device_code_(links_device_code) {}

  void reach() {
    if (line_.output == Output::Object) return;
    keep_libraries();
    check_indirect_definitions();
    check_object_references();
    if (line_.libraries_must_resolve.value_or(!shared())) check_library_references();
    check_required_symbols();
    if (line_.output != Output::Program) check_fixed_addresses();
  }

 private:
  bool shared() const { return line_.output == Output::SharedLibrary; }
  bool is_object(std::uint32_t contributor) const {
    return link_.contributors[contributor].binary->kind == BinaryKind::Object;
  }

  bool is_supplied_by_linker(const LinkSymbol& symbol) const {
    if (matches_any(kMadeByLinker, symbol.name) || (!shared() && matches_any(kRelaxedAway, symbol.name)))
      return true;
    if (links_device_code_ && symbol.name.starts_with("__cudaRegisterLinkedBinary")) return true;
    if (!matches_any("__start_* __stop_*", symbol.name)) return false;
    const std::string_view section = symbol.name.substr(symbol.name.find('_', 2) + 1);
    return std::any_of(
        link_.contributors.begin(), link_.contributors.end(), [&](const Contributor& contributor) {
          const std::vector<Section> sections = contributor.binary->sections();
          return find_first(sections, [&](const Section& candidate) { return candidate.name == section; }) !=
                 nullptr;
        });
  }

  UndefinedSymbol* report(const LinkSymbol& symbol, std::uint32_t user) {
    if (!reported_.insert(&symbol).second) return nullptr;
    return &link_.undefined.emplace_back(
        UndefinedSymbol{std::string(symbol.name), std::string(symbol.version), user});
  }

  void keep_libraries() {
    if (link_.linker.kind != Kind::Lld) return;
    if (!line_.gc_sections) {
      for (const LinkSymbol& symbol : link_.symbols.all()) resolver_.keep_library_of(symbol);
      return;
    }
    for (std::uint32_t self = 0; self < link_.contributors.size(); ++self) {
      if (!is_object(self)) continue;
      liveness_.for_each_relocation(self, [&](const Section&, const Relocation&, const LinkSymbol* symbol) {
        if (symbol != nullptr) resolver_.keep_library_of(*symbol);
      });
    }
  }

  void check_indirect_definitions() {
    for (const LinkSymbol& symbol : link_.symbols.all()) {
      if (symbol.definition != Definition::Shared || !symbol.strong_in_object ||
          !link_.input_of(symbol.definer).indirect)
        continue;
      if (link_.input_of(symbol.definer).item.state.copy_needed) {
        resolver_.keep_library_of(symbol);
      } else if (UndefinedSymbol* undefined = report(symbol, symbol.first_object_user)) {
        undefined->indirect_definer = symbol.definer;
      }
    }
  }

  /// Symbol tables alone over-report, so relocations are read, but only if some symbol is in doubt.
  void check_object_references() {
    const bool all_must_resolve = line_.objects_must_resolve.value_or(!shared());
    std::unordered_set<const LinkSymbol*> doubtful;
    for (const LinkSymbol& symbol : link_.symbols.all()) {
      const bool strong = symbol.strong_in_object || (symbol.wanted && symbol.first_object_user != kNobody);
      if (!symbol.defined() && strong && (all_must_resolve || symbol.hidden) &&
          !is_supplied_by_linker(symbol))
        doubtful.insert(&symbol);
    }
    for (std::uint32_t self = 0; self < link_.contributors.size() && !doubtful.empty(); ++self) {
      const Binary& binary = *link_.contributors[self].binary;
      const auto in_doubt = [&](const Symbol& symbol) {
        return symbol.state == SymbolState::Undefined && doubtful.contains(resolver_.entry_for(symbol));
      };
      if (!is_object(self) || std::none_of(binary.symbols().begin(), binary.symbols().end(), in_doubt))
        continue;
      liveness_.for_each_relocation(self, [&](const Section&, const Relocation&, const LinkSymbol* symbol) {
        if (doubtful.erase(symbol) == 0) return;
        report(*symbol, self);
        if (binary.lto != Binary::Lto::None) {
          add_once(link_.unknown,
                   "link-time optimisation may remove the code that refers to an undefined symbol");
        }
      });
    }
  }

  /// gold and lld do not read a library's dependencies, so they judge it only if all are on the line.
  bool is_judged(std::uint32_t library) const {
    if (link_.linker.reads_dependencies) return true;
    const LinkInput& input = link_.input_of(library);
    if (link_.linker.kind == Kind::Gold && matches_any("/lib/* /usr/lib/*", input.file->real_path))
      return false;
    const Strings& needed = input.file->binary->dynamic.needed;
    return std::all_of(needed.begin(), needed.end(), [&](const std::string& name) {
      return find_first(link_.inputs, [&](const LinkInput& other) {
               return other.file->is_shared_library() && other.needed_name() == name;
             }) != nullptr;
    });
  }

  void check_library_references() {
    for (std::uint32_t self = 0; self < link_.contributors.size(); ++self) {
      if (is_object(self) || !link_.contributors[self].binary->has_section_headers || !is_judged(self))
        continue;
      for (const Symbol& reference : link_.contributors[self].binary->symbols()) {
        if (!reference.weak)
          check_library_reference(*link_.symbols.find(reference.name, reference.version), self);
      }
    }
  }

  void check_library_reference(const LinkSymbol& symbol, std::uint32_t library) {
    const Kind linker = link_.linker.kind;
    if (linker == Kind::Bfd && symbol.defined_in_output() && symbol.hidden &&
        !is_exported_by_a_library(symbol)) {
      if (UndefinedSymbol* undefined = report(symbol, library)) undefined->hidden_in_output = true;
    }
    if (symbol.defined() || !symbol.wanted || is_supplied_by_linker(symbol)) return;
    // If an object refers to it too, the object's relocations decide.
    if (linker == Kind::Bfd && symbol.first_object_user != kNobody) return;
    if (linker == Kind::Gold && (symbol.first_library_user != library || symbol.strong_in_object)) return;
    report(symbol, library);
  }

  bool is_exported_by_a_library(const LinkSymbol& symbol) const {
    const Lookup lookup(symbol.name);
    return std::any_of(link_.contributors.begin(), link_.contributors.end(),
                       [&](const Contributor& c) { return c.binary->find_export(lookup).has_value(); });
  }

  void check_required_symbols() {
    for (const std::string& name : line_.required_symbols) {
      const LinkSymbol& symbol = *link_.symbols.find(name);
      if (!symbol.defined() && !is_supplied_by_linker(symbol)) report(symbol, kNobody);
    }
  }

  const RelocationLimit* limit_on(std::uint32_t type) const {
    return find_first(kRelocationLimits, [&](const RelocationLimit& limit) {
      return limit.type == type && limit.machine == link_.target.machine &&
             (shared() || !limit.only_if_preemptible);
    });
  }

  /// A quick look that settles most objects without working out which of their sections are kept.
  bool has_limited_relocation(const Binary& object, std::vector<Relocation>& relocations) const {
    for (const Section& section : object.sections()) {
      if (!section.allocated) continue;
      object.read_relocations(section, relocations);
      if (std::any_of(relocations.begin(), relocations.end(),
                      [&](const Relocation& r) { return limit_on(r.type) != nullptr; }))
        return true;
    }
    return false;
  }

  void check_fixed_addresses() {
    std::vector<Relocation> relocations;
    for (std::uint32_t self = 0; self < link_.contributors.size(); ++self) {
      if (!has_limited_relocation(*link_.contributors[self].binary, relocations)) continue;
      bool found = false;
      liveness_.for_each_relocation(
          self, [&](const Section&, const Relocation& relocation, const LinkSymbol* symbol) {
            const RelocationLimit* limit = limit_on(relocation.type);
            if (found || limit == nullptr || (symbol != nullptr ? symbol->absolute : relocation.section == 0))
              return;
            const bool preemptible =
                symbol != nullptr && symbol->preemptible && !(line_.symbolic && symbol->defined_in_output());
            if (limit->only_if_preemptible && (!preemptible || is_supplied_by_linker(*symbol))) return;
            link_.fixed_addresses.push_back(
                {self, std::string(limit->name), symbol != nullptr ? std::string(symbol->name) : ""});
            found = true;
          });
    }
  }

  LinkResult& link_;
  const LinkerLine& line_;
  Resolver& resolver_;
  Liveness liveness_;
  bool links_device_code_;
  std::unordered_set<const LinkSymbol*> reported_;
};

void add_import(const LinkResult& link, const LinkSymbol& symbol, DescribedBinary& output) {
  const LinkInput& library = link.input_of(symbol.definer);
  const std::string_view version =
      library.file->binary->find_export(Lookup(symbol.name, symbol.version)).value_or(Symbol()).version;
  output.add({.name = symbol.name,
              .version = library.needed ? version : "",
              .weak = !symbol.strong_in_object,
              .function = symbol.function});
  std::vector<VersionNeed>& needs = output.dynamic.version_needs;
  if (version.empty() || !library.needed) return;
  const std::string name = library.needed_name();
  if (find_first(needs, [&](const VersionNeed& need) {
        return need.version == version && need.library == name;
      }) == nullptr) {
    needs.push_back({name, std::string(version)});
  }
}

}  // namespace

void reach_verdict(LinkResult& link, Resolver& resolver, bool links_device_code) {
  Verdict(link, resolver, links_device_code).reach();
}

std::shared_ptr<const Binary> predict_output(const LinkResult& link, const Linker& linker,
                                             const Environment& environment) {
  const LinkerLine& line = link.line;
  const bool library = line.output == Output::SharedLibrary;
  auto output = std::make_shared<DescribedBinary>(library ? BinaryKind::SharedLibrary : BinaryKind::Program,
                                                  link.target);
  DynamicInfo& info = output->dynamic;
  info.soname = line.soname;
  info.no_default_folders = line.no_default_folders;
  for (const LinkInput& input : link.inputs) {
    if (input.needed) add_once(info.needed, input.needed_name());
  }
  if (!library && !info.needed.empty()) info.interpreter = line.interpreter;

  Strings run_paths;
  for (const Word& folder : line.run_paths) add_once(run_paths, folder.text);
  if (run_paths.empty() && link.linker.kind != Kind::Lld) run_paths = environment.folders("LD_RUN_PATH");
  if (!run_paths.empty())
    ((line.new_dtags ? *line.new_dtags : linker.writes_runpath()) ? info.runpath : info.rpath) =
        join(run_paths, ":");

  for (const LinkSymbol& symbol : link.symbols.all()) {
    const bool exported = library || line.export_dynamic || symbol.first_library_user != kNobody;
    if (symbol.defined_in_output() && exported && !symbol.hidden) output->define(symbol.name);
    if (symbol.definition == Definition::Shared && symbol.first_object_user != kNobody)
      add_import(link, symbol, *output);
  }
  return output;
}

}  // namespace linkcheck
