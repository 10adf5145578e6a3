// What the rules offer. Each rule has the file of its name in this folder, with its text, checks and fixes.
#pragma once

#include <algorithm>

#include "linkcheck/replay/missing_libraries.h"
#include "linkcheck/replay/replay.h"
#include "linkcheck/support/path.h"
#include "rules/finding.h"
#include "rules/waiver.h"

namespace rules {

// Checks that look for a fault by themselves. rules/examine/order.cpp says when each runs.
void check_arch(Replay& replay, Findings& findings);
void check_bare_words(Replay& replay, Findings& findings);
void check_blas_integers(Replay& replay, Findings& findings);
void check_blas_speed(Replay& replay, Findings& findings);
void check_characters(Replay& replay, Findings& findings);
void check_cuda_headers(Replay& replay, Findings& findings);
void check_driver_flags(Replay& replay, Findings& findings);
void check_driver_version(Replay& replay, Findings& findings);
void check_duplicates(Replay& replay, Findings& findings);
void check_execute_permission(Replay& replay, Findings& findings);
void check_fixed_addresses(Replay& replay, Findings& findings);
void check_foreign_toolkit(Replay& replay, Findings& findings);
void check_nvcc_host_compiler(Replay& replay, Findings& findings);
void check_foreign_wrappers(Replay& replay, Findings& findings);
void check_gpu_code(Replay& replay, Findings& findings);
void check_gpu_shim(Replay& replay, Findings& findings);

void check_interpreter(Replay& replay, Findings& findings);
void check_launcher(Replay& replay, Findings& findings);
void check_leftovers(Replay& replay, Findings& findings);
void check_library_path(Replay& replay, Findings& findings);
void check_linker_options(Replay& replay, Findings& findings);
void check_mpi_calls(Replay& replay, Findings& findings);
void check_mpi_mixture(Replay& replay, Findings& findings);
void check_opened_libraries(Replay& replay, Findings& findings);
void check_openmp(Replay& replay, Findings& findings);
void check_output_folder(Replay& replay, Findings& findings);
void check_precision_probe(Replay& replay, Findings& findings);
void check_processor(Replay& replay, Findings& findings);
void check_settings_take_effect(Replay& replay, Findings& findings);
void check_sonames(Replay& replay, Findings& findings);
void check_symbol_versions(Replay& replay, Findings& findings);
void check_tools(Replay& replay, Findings& findings);
void check_topdir(Replay& replay, Findings& findings);

// Causes of undefined symbols. Each takes the symbols that it can explain out of the list.
using Unexplained = std::vector<UndefinedSymbol>;
void explain_by_device_link(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_empty_file(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_link_order(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_missing_library(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_missing_object(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_other_install(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_own_archive(Replay& replay, Unexplained& symbols, Findings& findings);
void explain_by_spelling(Replay& replay, Unexplained& symbols, Findings& findings);

// Inputs of a link that are missing or unusable. The caller fills in the span, the files and the subject.
Finding missing_file(Replay& replay, const InputProblem& problem);
Finding library_not_found(Replay& replay, const InputProblem& problem);
void blame_unset_variable(const Reference& variable, Finding& finding);
Finding damaged_input(const LinkResult& link, const InputProblem& problem, const std::string& path);
Finding foreign_input(Replay& replay, const InputProblem& problem, const std::string& path, Target found);
void blame_host_path(Finding& foreign_input);
/// Whether the path is in the sysroot, and an absolute link on the way leads out of it.
bool escapes_sysroot(Replay& replay, const std::string& path);
Finding link_out_of_sysroot(Replay& replay, const InputProblem& problem, const std::string& path);
Finding shared_library_in_static_link(const InputProblem& problem);

// Libraries that the loader misses. The caller fills in the span and the subject.
Finding not_installed(Replay& replay, const MissingLibrary& library);
Finding left_to_driver(const MissingLibrary& library);
Finding not_on_loader_path(Replay& replay, const MissingLibrary& library);
Finding no_link_to_soname(const MissingLibrary& library);
Finding stale_loader_cache(Replay& replay, const MissingLibrary& library);
Finding stale_soname(const MissingLibrary& library);
Finding damaged_library(const MissingLibrary& library);
Finding only_foreign_copy(const MissingLibrary& library, Target wanted);

// Libraries that load, and are the wrong ones.
bool is_misnamed(const LoadedObject& object);
/// Reports each dependency of a loaded object that came from elsewhere although a different copy lies beside
/// that object. Returns whether this accounts for its `unresolved` symbols.
bool explain_by_twins(Replay& replay, std::size_t index, const Strings& unresolved, Findings& findings);
Finding unresolved_symbols(Replay& replay, std::size_t object, const Strings& symbols);
Finding stub_libcuda(const LibrarySearch& libcuda);
Finding forced_compat_libcuda(const std::string& version, const std::string& driver);

// Steps of a build that fail.
bool is_missing(Replay& replay, const BuildTool& tool);
Finding make_fails(Replay& replay, const MakeFault& fault);
Finding missing_in_makefile(Replay& replay, const MakeFault& fault);
Finding no_output_folder(Replay& replay, const std::string& variable, const std::string& path);
Finding missing_header(Replay& replay, const FailedCompile& failed);
Finding compile_error(Replay& replay, const FailedCompile& failed);
Finding removed_mpi_calls(Replay& replay, const Strings& names);
Finding removed_cuda_calls(Replay& replay, const Strings& names);
Finding library_not_found_by(Replay& replay, const SideLink& link, const InputProblem& problem);
Finding side_link_fails(const SideLink& link);

// Faults that leave nothing to replay.
Finding damaged_program(const std::string& name, const File& file);
Finding foreign_to_this_machine(const std::string& name, Target found);
Finding foreign_to_nodes(const File& file, Target node);
Finding carriage_return_in(const std::string& script, const std::string& required);
/// `wanted` is the program that was required as `name`, or an interpreter that it needs.
Finding required_but_missing(const std::string& name, const std::string& wanted, const std::string& problem);
Findings check_access_for_others(Root& root, const LoadResult& process);
Finding no_compiler_at_all(Machine& machine);
Finding no_cross_compiler(Machine& machine, const std::string& cc);
Finding no_sysroot_for(const Processor& processor);
/// This is only a note, since one waiver file serves every command and every image of a project.
Finding unused_waiver(const Waiver& waiver);

// Helpers for writing a rule.

/// Removes the symbols that pass the test, and returns them.
template <typename Test>
Unexplained claim(Unexplained& symbols, Test test) {
  const auto claimed = std::stable_partition(symbols.begin(), symbols.end(),
                                             [&](const UndefinedSymbol& symbol) { return !test(symbol); });
  Unexplained taken(claimed, symbols.end());
  symbols.erase(claimed, symbols.end());
  return taken;
}

Strings names_of(const Unexplained& symbols);
/// What a message calls the code that needs the symbol: "HPL", "the solver" or "main.o".
std::string user_name(Replay& replay, const UndefinedSymbol& symbol);
/// The word that brought in the library which needs the symbol; none if an object needs it.
Span library_that_needs(const LinkResult& link, const UndefinedSymbol& symbol);
/// Adds a note if a variable behind the word is unset.
void note_unset_variable(Replay& replay, Span word, Finding& finding);
/// The rule for a file that is built for another target.
const Rule* rule_for_mismatch(Target found, Target wanted);

}  // namespace rules
