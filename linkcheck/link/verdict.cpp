#include "linkcheck/link/verdict.h"

#include <unordered_set>

#include "linkcheck/link/fixed_addresses.h"
#include "linkcheck/link/liveness.h"

namespace linkcheck {
namespace {

using Definition = LinkSymbol::Definition;
using Output = LinkerLine::Output;

/// In a program these calls are rewritten to need no function.
constexpr std::string_view kRelaxedAway = "__tls_get_addr ___tls_get_addr __tls_get_addr_opt";

class Verdict {
 public:
  Verdict(LinkResult& link, Resolver& resolver, bool links_device_code)
      : link_(link),
        line_(link.line),
        resolver_(resolver),
        liveness_(link, resolver),
        links_device_code_(links_device_code) {}

  void reach() {
    check_options();
    if (line_.output == Output::Object) return;
    keep_libraries();
    check_required_symbols();
    check_indirect_definitions();
    check_object_references();
    if (line_.libraries_must_resolve.value_or(!shared())) check_library_references();
    if (link_.linker.reports_hidden_from_library && !shared()) check_hidden_definitions();
    if (line_.output != Output::Program) link_.fixed_addresses = find_fixed_addresses(link_, liveness_);
  }

 private:
  bool shared() const { return line_.output == Output::SharedLibrary; }
  bool is_object(std::uint32_t contributor) const {
    return link_.contributors[contributor].binary->kind == BinaryKind::Object;
  }

  bool is_supplied_by_linker(const LinkSymbol& symbol) const {
    if (is_made_by_linker(symbol.name) || (!shared() && matches_any(kRelaxedAway, symbol.name))) return true;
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
    if (link_.linker.drops_libraries_at_once || link_.linker.keeps_library_on_binding) return;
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

  /// GNU ld keeps the first user of an undefined symbol. After -u that is nobody, and it lets the fault pass.
  bool has_user_to_blame(const LinkSymbol& symbol) const {
    if (!symbol.forced || symbol.once_common) return true;
    const std::string_view version =
        link_.contributors[symbol.definer].binary->find_export(Lookup(symbol.name))->version;
    const LinkSymbol* versioned = version.empty() ? nullptr : link_.symbols.find(symbol.name, version);
    return versioned != nullptr && versioned->first_library_user < symbol.definer;
  }

  void check_indirect_definitions() {
    for (const LinkSymbol& symbol : link_.symbols.all()) {
      if (symbol.definition != Definition::Shared || !symbol.strong_in_object ||
          !link_.input_of(symbol.definer).indirect) {
        continue;
      }
      if (link_.input_of(symbol.definer).item.state.copy_needed) {
        resolver_.keep_library_of(symbol);
      } else if (has_user_to_blame(symbol)) {
        if (UndefinedSymbol* undefined = report(symbol, symbol.first_object_user)) {
          undefined->indirect_definer = symbol.definer;
        }
      }
    }
  }

  /// Symbol tables alone over-report, so relocations are read, but only if some symbol is in doubt.
  void check_object_references() {
    const bool all_must_resolve = line_.objects_must_resolve.value_or(!shared());
    std::unordered_set<const LinkSymbol*> doubtful;
    for (const LinkSymbol& symbol : link_.symbols.all()) {
      const bool must_resolve = all_must_resolve || symbol.hidden || !symbol.version.empty();
      const bool lacking = symbol.defined() ? symbol.hidden && !symbol.defined_in_output() : symbol.wanted;
      if (!lacking || !symbol.used_by_object() || !must_resolve || is_supplied_by_linker(symbol)) continue;
      if (symbol.hidden && link_.linker.hidden_must_be_defined && !line_.gc_sections) {
        report(symbol, symbol.first_object_user);
      } else {
        doubtful.insert(&symbol);
      }
    }
    for (std::uint32_t self = 0; self < link_.contributors.size() && !doubtful.empty(); ++self) {
      const Binary& binary = *link_.contributors[self].binary;
      const auto in_doubt = [&](const Symbol& symbol) {
        return doubtful.contains(resolver_.entry_for(symbol));
      };
      if (!is_object(self) || std::none_of(binary.symbols().begin(), binary.symbols().end(), in_doubt)) {
        continue;
      }
      liveness_.for_each_relocation(self, [&](const Section&, const Relocation&, const LinkSymbol* symbol) {
        if (doubtful.erase(symbol) == 0) return;
        report(*symbol, self);
        note_doubts(*symbol, binary);
      });
    }
  }

  /// The ways in which a real link may succeed although this symbol seems undefined.
  void note_doubts(const LinkSymbol& symbol, const Binary& user) {
    if (user.lto != Binary::Lto::None) {
      add_once(link_.unknown,
               "link-time optimisation may remove the code that refers to an undefined symbol");
    }
    if (line_.gc_sections && !user.section_bytes(".opd").empty()) {
      add_once(link_.unknown, "--gc-sections is not followed through ppc64's function descriptors");
    }
    const std::string versioned = sformat("{}@{}", symbol.name, symbol.version);
    const auto offers_version = [&](const LinkInput& input) {
      if (!input.file->archive) return false;
      const ArchiveMember* member = input.file->archive->member_defining(symbol.name);
      if (member == nullptr || !member->binary) return input.file->defines(versioned);
      return find_first(member->binary->symbols(), [&](const Symbol& other) {
               return other.state == SymbolState::Defined && other.name == symbol.name &&
                      other.version == symbol.version;
             }) != nullptr;
    };
    if (!symbol.version.empty() && std::any_of(link_.inputs.begin(), link_.inputs.end(), offers_version)) {
      add_once(link_.unknown, "archives are not searched for one version of a symbol");
    }
  }

  /// A linker that does not read a library's dependencies judges it only if all of them are on the line.
  bool is_judged(std::uint32_t library) const {
    if (link_.linker.reads_dependencies) return true;
    const LinkInput& input = link_.input_of(library);
    const bool of_system = matches_any(sformat("{0}/lib* {0}/usr/lib*", line_.sysroot), input.path);
    return !(link_.linker.judges_first_user_only && of_system) && has_dependencies_on_line(input);
  }

  bool has_dependencies_on_line(const LinkInput& library) const {
    const Strings& needed = library.file->binary->dynamic.needed;
    return std::all_of(needed.begin(), needed.end(), [&](const std::string& name) {
      return find_first(link_.inputs, [&](const LinkInput& other) {
               return other.file->is_shared_library() && other.needed_name() == name;
             }) != nullptr;
    });
  }

  void check_hidden_definitions() {
    for (const LinkSymbol& symbol : link_.symbols.all()) {
      if (!symbol.hidden || !symbol.defined_in_output() || !symbol.strong_in_library ||
          resolver_.is_defined_by_a_library(symbol)) {
        continue;
      }
      const bool looks =
          link_.linker.checks_every_hidden_definition
              ? liveness_.keeps(symbol)
              : line_.libraries_must_resolve.value_or(true) && is_judged(symbol.first_library_user);
      if (!looks) continue;
      if (UndefinedSymbol* undefined = report(symbol, symbol.first_library_user)) {
        undefined->hidden_in_output = true;
      }
    }
  }

  void check_library_references() {
    for (std::uint32_t self = 0; self < link_.contributors.size(); ++self) {
      if (is_object(self) || !link_.contributors[self].binary->has_section_headers || !is_judged(self)) {
        continue;
      }
      for (const Symbol& reference : link_.contributors[self].binary->symbols()) {
        if (!reference.weak) check_library_reference(*resolver_.entry_for_import(reference), self);
      }
    }
  }

  void check_library_reference(const LinkSymbol& symbol, std::uint32_t library) {
    const LinkerTraits& linker = link_.linker;
    if (symbol.defined() || !symbol.wanted || is_supplied_by_linker(symbol)) return;
    if (linker.object_relocations_decide && (symbol.used_by_object() || symbol.forced) &&
        !line_.gc_sections) {
      return;
    }
    if (!symbol.strong_in_object && !symbol.forced && link_.input_of(symbol.first_library_user).indirect &&
        has_first_version(symbol)) {
      return;
    }
    if (linker.judges_first_user_only && (symbol.first_library_user != library || symbol.strong_in_object)) {
      return;
    }
    report(symbol, library);
  }

  /// GNU ld knows that the loader lets a plain reference take a library's oldest version.
  bool has_first_version(const LinkSymbol& symbol) const {
    const Lookup lookup(symbol.name, {}, Lookup::By::Loader);
    const Binary* user = link_.contributors[symbol.first_library_user].binary;
    return symbol.version.empty() &&
           std::any_of(link_.contributors.begin(), link_.contributors.end(), [&](const Contributor& other) {
             return other.binary != user && link_.inputs[other.input].needed &&
                    other.binary->find_export(lookup);
           });
  }

  void check_options() {
    const LinkerTraits& linker = link_.linker;
    // gold accepts --copy-dt-needed-entries as long as there is nothing to copy.
    const bool has_work = std::any_of(link_.inputs.begin(), link_.inputs.end(), [&](const LinkInput& input) {
      return !line_.copy_needed_options.empty() && input.file->is_shared_library() &&
             !has_dependencies_on_line(input);
    });
    if (!linker.knows_copy_needed || (has_work && !linker.reads_dependencies)) {
      append(link_.unsupported_options, line_.copy_needed_options);
    }
    if (linker.static_is_global && line_.static_option && (shared() || line_.output == Output::PieProgram)) {
      link_.unsupported_options.push_back(*line_.static_option);
    }
  }

  void check_required_symbols() {
    for (const std::string& name : line_.required_symbols) {
      const LinkSymbol& symbol = *link_.symbols.find(name);
      if (!symbol.defined() && !is_supplied_by_linker(symbol)) report(symbol, kNobody);
    }
    for (const auto& [alias, target] : line_.aliases) {
      const LinkSymbol& symbol = *link_.symbols.find(resolver_.aliased_name(target));
      if (!symbol.defined_in_output() && !is_supplied_by_linker(symbol)) report(symbol, kNobody);
    }
  }

  LinkResult& link_;
  const LinkerLine& line_;
  Resolver& resolver_;
  Liveness liveness_;
  bool links_device_code_;
  std::unordered_set<const LinkSymbol*> reported_;
};

}  // namespace

void reach_verdict(LinkResult& link, Resolver& resolver, bool links_device_code) {
  Verdict(link, resolver, links_device_code).reach();
}

}  // namespace linkcheck
