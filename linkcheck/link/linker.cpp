#include "linkcheck/link/linker.h"

#include <filesystem>

#include "linkcheck/elf/file_set.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Kind = LinkerTraits::Kind;

using Rescan = LinkerTraits::Rescan;

constexpr LinkerTraits kBfd{.kind = Kind::Bfd,
                            .name = "GNU ld",
                            .skips_incompatible = true,
                            .forgives_broken_files = true,
                            .needs_archive_index = true,
                            .scripts_see_working_folder = true,
                            .scripts_allow_commas = true,
                            .leading_static_is_global = true,
                            .reads_gcc_lto = true,
                            .rescan = Rescan::OnNewStrongReference,
                            .nests_groups = true,
                            .libraries_strengthen = true,
                            .strikes_out_index_entries = true,
                            .common_extracts = true,
                            .library_replaces_common = true,
                            .drops_libraries_at_once = true,
                            .unbound_hidden_stays_wanted = true,
                            .reads_dependencies = true,
                            .hidden_must_be_defined = true,
                            .reports_hidden_from_library = true,
                            .checks_every_hidden_definition = true,
                            .object_relocations_decide = true,
                            .assignments_are_roots = false,
                            .static_exports_nothing = true,
                            .reads_ld_run_path = true,
                            .knows_copy_needed = true};

constexpr LinkerTraits kGold{.kind = Kind::Gold,
                             .name = "gold",
                             .skips_incompatible = true,
                             .judges_archive_by_need = true,
                             .first_file_sets_target = true,
                             .needs_archive_index = true,
                             .needs_section_headers = true,
                             .scripts_allow_commas = true,
                             .scripts_allow_insert = false,
                             .records_script_names = true,
                             .static_is_global = true,
                             .reads_gcc_lto = true,
                             .rescan = Rescan::OnNewObjectReference,
                             .forces_members_only = true,
                             .assigns_last = true,
                             .gc_follows_replaced_definition = true,
                             .strikes_out_index_entries = true,
                             .wraps_every_version = true,
                             .wraps_assignments = false,
                             .keeps_library_on_binding = true,
                             .keeps_library_that_asked = true,
                             .rebinds_from_unneeded_library = true,
                             .ignores_library_use_of_hidden = true,
                             .binds_hidden_to_library = true,
                             .judges_first_user_only = true,
                             .gc_keeps_hidden_for_libraries = true,
                             .marks_exports_as_read = true,
                             .checks_aarch64_pages = false,
                             .reads_ld_run_path = true,
                             .knows_copy_needed = true};

constexpr LinkerTraits kLld{.kind = Kind::Lld,
                            .name = "lld",
                            .forgives_broken_files = true,
                            .scripts_see_working_folder = true,
                            .reads_llvm_lto = true,
                            .remembers_archives = true,
                            .first_object_weakens = true,
                            .applies_options_last = true,
                            .wraps_resolved_symbols = true,
                            .binds_while_reading_library = true};

/// Starting lld takes longer than a whole replay, so the name of its LLVM library is tried first.
long lld_release(Toolchain& toolchain, const std::string& program, const Command& context) {
  FolderRoot host;
  FileSet files(host);
  if (const File& file = files.open(program); file.binary) {
    for (const std::string& name : file.binary->dynamic.needed) {
      if (matches_any("libLLVM-[0-9]* libLLVM.so.[0-9]*", name)) {
        return leading_number(name.substr(name.find_first_of("123456789")));
      }
    }
  }
  const std::string& printed = toolchain.ask({program, "--version"}, context).output;
  return leading_number(between(printed, "LLD ", "."));
}

/// Releases 14 and 19 are tested. One that is not known is taken for a new one.
void apply_lld_release(LinkerTraits& traits, long release) {
  const auto since = [&](long first) { return release == 0 || release >= first; };
  traits.common_extracts = traits.accepts_fixed_globals = !since(15);
  traits.opens_unwanted_members = since(15);
  traits.reports_hidden_from_library = since(18);
}

Strings script_folders(Toolchain& toolchain, const std::string& program, const Command& context,
                       Target target) {
  Strings question{program, "--verbose"};
  if (const Processor* processor = processor_of(target)) {
    append(question, {"-m", split(processor->emulations, ' ')[0]});
  }
  Strings folders;
  for (const std::string& part : split(toolchain.ask(question, context).output, ';')) {
    if (const std::string_view folder = between(part, "SEARCH_DIR(\"", "\")"); !folder.empty()) {
      folders.emplace_back(folder);
    }
  }
  return folders;
}

Strings gold_folders(Target target) {
  const Processor* processor = processor_of(target);
  const std::string triplet(processor != nullptr ? processor->triplet : "");
  return {"=/lib/" + triplet, "=/usr/lib/" + triplet, "=/lib", "=/usr/lib"};
}

/// No option prints this default, so an empty library is linked and looked at. It gets a dynamic section
/// only if there is an ELF input, which the linker makes first.
bool links_with_runpath(Toolchain& toolchain, const std::string& program, const Command& context) {
  const std::string library = toolchain.scratch_path(program, "empty.so");
  const std::string object = toolchain.scratch_path(program, "empty.o");
  toolchain.ask({program, "-r", "-o", object, "/dev/null"}, context);
  toolchain.ask({program, "-shared", "-rpath", "/", "-o", library, object}, context);
  FolderRoot host;
  FileSet files(host);
  const File& file = files.open(library);
  return !file.binary || !file.binary->dynamic.rpath;
}

}  // namespace

bool is_made_by_linker(std::string_view name) {
  return matches_any(
      "_GLOBAL_OFFSET_TABLE_ _DYNAMIC _end end _edata edata _etext __etext etext __bss_start __ehdr_start "
      "__executable_start __init_array_* __fini_array_* __preinit_array_* __rela_iplt_* __rel_iplt_* "
      "_TLS_MODULE_BASE_ __GNU_EH_FRAME_HDR __tdata_start .TOC. _savegpr* _restgpr* _savefpr* _restfpr* "
      "_savevr_* _restvr_* __bss_start__ __bss_end__ _bss_end__ __end__",
      name);
}

Linker identify_linker(Toolchain& toolchain, const std::string& program, const Environment& environment) {
  std::error_code absent;
  const std::string real_name = std::filesystem::canonical(program, absent).filename();
  const std::string name = absent ? base_name(program) : real_name;
  const Command context = Command::context({}, environment);
  Linker linker{kLld, {}, [](Target) { return Strings(); }, [] { return true; }};
  linker.refuses = [=, &toolchain](const std::string& option) {
    const std::string& errors = toolchain.ask_compiler({program, option, "--version"}, context).errors;
    return errors.contains(option) &&
           matches_any("*unrecognized?option* *unknown?option* *unknown?argument*", errors);
  };
  if (name.contains("mold")) {
    linker.traits.name = "mold";
    linker.traits.skips_incompatible = linker.traits.reads_gcc_lto = true;
    linker.caveat =
        "mold is replayed by lld's rules, from which it differs where several inputs define a symbol";
  } else if (name.contains("lld")) {
    apply_lld_release(linker.traits, absent ? 0 : lld_release(toolchain, program, context));
  } else if (name.contains("gold")) {
    linker.traits = kGold;
    linker.built_in_folders = gold_folders;
    linker.can_skip = [=, &toolchain](Target target) {
      const Processor* processor = processor_of(target);
      const std::string& help = toolchain.ask({program, "--help"}, context).output;
      return processor != nullptr &&
             matches_any(between(help, "supported targets:", "\n"), processor->formats);
    };
  } else {
    linker.traits = kBfd;
    linker.built_in_folders = [=, &toolchain](Target target) {
      return script_folders(toolchain, program, context, target);
    };
    linker.writes_runpath = [=, &toolchain] { return links_with_runpath(toolchain, program, context); };
  }
  return linker;
}

}  // namespace linkcheck
