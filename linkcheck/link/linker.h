// The linkers as one table of differences. Each column is held to the real program by tests/oracle.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "linkcheck/driver/toolchain.h"
#include "linkcheck/elf/binary.h"

namespace linkcheck {

struct LinkerTraits {
  enum class Kind { Bfd, Gold, Lld };
  /// What makes the linker go round a group again.
  enum class Rescan { OnNewStrongReference, OnNewObjectReference, Never };

  Kind kind;
  std::string_view name;

  // Finding files.
  /// -l passes over a file for another processor.
  bool skips_incompatible = false;
  /// An archive is incompatible only if the first member wanted from it is; otherwise its first one decides.
  bool judges_archive_by_need = false;
  /// An archive for another target is an error even if nothing is wanted from it.
  bool opens_unwanted_members = false;
  /// The first file that it happens to open sets the target, whatever -m says.
  bool first_file_sets_target = false;
  /// -l passes over a dangling link, and an empty file counts as an empty script.
  bool forgives_broken_files = false;
  bool needs_archive_index = false;
  bool needs_section_headers = false;
  /// A script's relative names are also tried in the working folder.
  bool scripts_see_working_folder = false;
  bool scripts_allow_commas = false;
  bool scripts_allow_insert = true;
  /// A library with no soname is listed as a script names it, not as it was found.
  bool records_script_names = false;
  /// -static holds for the whole line, and -Bstatic only guides -l.
  bool static_is_global = false;
  /// On x86, -Bstatic before the first input makes the whole program static, whatever follows.
  bool leading_static_is_global = false;
  bool reads_gcc_lto = false;
  bool reads_llvm_lto = false;

  // Resolving symbols.
  /// An archive also serves references that come after it, each at once.
  bool remembers_archives = false;
  Rescan rescan = Rescan::Never;
  /// A script's GROUP inside another group is repeated on its own too.
  bool nests_groups = false;
  /// A library's strong reference outweighs an earlier weak one.
  bool libraries_strengthen = false;
  /// The first object's weak reference outweighs a library's strong one.
  bool first_object_weakens = false;
  /// -u only decides which archive members are taken.
  bool forces_members_only = false;
  /// --defsym only keeps archive members out until all input is read, and takes effect then.
  bool assigns_last = false;
  /// --gc-sections still follows a symbol to the definition that --defsym has replaced.
  bool gc_follows_replaced_definition = false;
  /// An index entry that is passed while its symbol is defined is never looked at again, even if the symbol
  /// later turns common.
  bool strikes_out_index_entries = false;
  /// A common symbol pulls in an archive member that initialises it.
  bool common_extracts = false;
  /// A library's initialised variable replaces a common symbol.
  bool library_replaces_common = false;
  /// --defsym and the entry point take effect only after all input is read.
  bool applies_options_last = false;
  /// --wrap redirects symbols once they are resolved, and not references as they are read.
  bool wraps_resolved_symbols = false;
  /// --wrap also catches a reference to one version of the name.
  bool wraps_every_version = false;
  /// --wrap also catches what --defsym refers to.
  bool wraps_assignments = true;

  // Shared libraries.
  /// An --as-needed library that nothing needs yet is dropped on the spot, not at the end.
  bool drops_libraries_at_once = false;
  /// A library is needed from when a symbol binds to it, even if an object defines that symbol later.
  bool keeps_library_on_binding = false;
  /// The library that first asked for a symbol is needed once an object's reference makes it strong.
  bool keeps_library_that_asked = false;
  /// A later library takes over a weak reference from one that is not needed so far.
  bool rebinds_from_unneeded_library = false;
  /// The members that a library's references bring in already see the part of it that has been read.
  bool binds_while_reading_library = false;
  /// A library's reference to a symbol that an object has made hidden is ignored.
  bool ignores_library_use_of_hidden = false;
  /// A symbol that loses a library's definition by turning hidden is wanted again if it has ever been used.
  bool unbound_hidden_stays_wanted = false;
  /// A library's definition captures even a hidden reference, which it cannot serve.
  bool binds_hidden_to_library = false;
  /// Libraries' own dependencies are searched for and read.
  bool reads_dependencies = false;
  /// A library's undefined symbol is an error only if it is the first to use it, and is no system library.
  bool judges_first_user_only = false;

  // The verdict.
  /// An undefined hidden symbol is an error even if no relocation uses it.
  bool hidden_must_be_defined = false;
  /// It is an error that a library needs a symbol which the program hides.
  bool reports_hidden_from_library = false;
  /// That is checked for every kept definition, and not only where the library's other references are judged.
  bool checks_every_hidden_definition = false;
  /// If an object refers to a symbol too, its relocations alone decide whether the symbol is missed.
  bool object_relocations_decide = false;
  /// --gc-sections keeps even a hidden definition if a library mentions its name.
  bool gc_keeps_hidden_for_libraries = false;
  /// --gc-sections keeps a definition that was exported when it was read, even if another replaces it.
  bool marks_exports_as_read = false;
  /// --gc-sections keeps what --defsym refers to, even if nothing uses the new name.
  bool assignments_are_roots = true;
  /// --export-dynamic keeps nothing in a program that has no dynamic section.
  bool static_exports_nothing = false;
  /// In a PIE, a 32-bit absolute address of a global symbol passes.
  bool accepts_fixed_globals = false;
  /// In a shared library, adrp cannot reach a symbol that another module may supply.
  bool checks_aarch64_pages = true;
  bool reads_ld_run_path = false;
  bool knows_copy_needed = false;
};

struct Linker {
  LinkerTraits traits;
  /// Set for a linker that is replayed by another's rules.
  std::string caveat;
  /// The folders that it searches unasked. Called only when they are needed, since it may start a process.
  std::function<Strings(Target)> built_in_folders;
  /// Whether -rpath writes DT_RUNPATH by default; distributions differ.
  std::function<bool()> writes_runpath;
  /// Whether -l passes over a file for this other target. Each build of gold knows only a few.
  std::function<bool(Target)> can_skip = [](Target) { return true; };
  /// Whether it has never heard of an option, such as one that another site's linker adds.
  std::function<bool(const std::string&)> refuses = [](const std::string&) { return false; };
};

/// Whether linkers define a symbol of this name when something refers to it.
bool is_made_by_linker(std::string_view name);

/// `program` is a path, or just a name if the linker is not installed.
Linker identify_linker(Toolchain& toolchain, const std::string& program, const Environment& environment);

}  // namespace linkcheck
