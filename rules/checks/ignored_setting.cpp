#include "linkcheck/machine/folders.h"
#include "linkcheck/machine/mpi_install.h"
#include "linkcheck/replay/blas_in_use.h"
#include "linkcheck/replay/mpi_in_use.h"
#include "rules/checks/checks.h"
#include "rules/fixes/shared_fixes.h"
#include "rules/fixes/stack_choice.h"

namespace rules {

const Rule kIgnoredSetting{
    "ignored-setting", "A setting has no effect, and another library or meaning takes its place.",
    "LAdir and MPdir matter only where LAlib and MPlib use them. A library that is linked from one "
    "folder is loaded from another unless there is a run path. gcc reads "
    "`-openmp` as `-o penmp`, and `-I` or `-L` given a file as an empty folder.",
    "Write what was meant: the `-L` and run path for the named folder, or `-fopenmp`.",
    "Taking a clean build as proof that the named library is in use."};

namespace {

Finding warning(std::string message, Span span, std::string subject) {
  return {.rule = &kIgnoredSetting,
          .severity = Severity::Warning,
          .message = std::move(message),
          .span = span,
          .subject = std::move(subject)};
}

void check_flags(Replay& replay, Findings& findings) {
  const Editor& editor = replay.editor();
  const bool gcc_like = dialect_of(replay.driver()->driver.command.tool.text) == Dialect::Gcc &&
                        !matches_any("icx icpx", base_name(replay.driver()->driver.command.tool.text));
  for (const Argument* flag : replay.arguments(gcc_like ? "-openmp" : "")) {
    findings.push_back(
        warning("this compiler reads `-openmp` as `-o penmp`, so OpenMP stays off", flag->span, flag->text));
    findings.back().candidates =
        offer({{.summary = "write `-fopenmp`", .edits = {editor.replace(flag->span, {"-fopenmp"})}}});
  }
  for (const Argument* flag : replay.arguments("-[IL]*.a -[IL]*.so")) {
    const std::string path = flag->text.substr(2);
    const Resolved found = replay.machine().root().resolve(join_path(replay.command()->folder, path));
    if (found.entry.type == FileType::Folder) continue;
    findings.push_back(
        warning(sformat("`{}` takes a folder, so {} is not linked", flag->text.substr(0, 2), base_name(path)),
                flag->span, flag->text));
    const Fix as_input{.summary = "name the file by itself",
                       .edits = {editor.replace(flag->span, {path})},
                       .brings_libraries = true};
    const Fix removal{.summary = "remove it", .edits = {editor.remove(flag->span)}};
    findings.back().candidates = offer(found && replay.link() != nullptr && !replay.link()->undefined.empty()
                                           ? Fixes{as_input, removal}
                                           : Fixes{removal});
  }
}

/// A library that the user's -L supplies to the link, while the loader takes another of that name.
void check_loaded_copies(Replay& replay, Findings& findings) {
  for (const LinkInput& input : replay.link()->inputs) {
    const LoadedObject* loaded =
        input.needed && input.item.span ? replay.load()->named(input.needed_name()) : nullptr;
    if (loaded == nullptr || loaded->file == nullptr ||
        replay.sysroot() + loaded->file->real_path == input.file->real_path) {
      continue;
    }
    const bool system_copy =
        matches_any("/usr/lib* /lib*", input.path) && !input.file->real_path.contains("/blas/");
    if (system_copy || !replay.sysroot().empty() || belongs_to_driver(loaded->name) ||
        loaded->file->bytes.size() == input.file->bytes.size()) {
      continue;
    }
    Finding finding =
        warning(sformat("{} is linked, but {} is what gets loaded", input.path, loaded->file->real_path),
                input.item.span, loaded->name);
    finding.stage = Stage::Load;
    finding.files = {input.path, loaded->path};
    finding.advice = "link with a run path to its folder";
    finding.blame = input.item.span;
    finding.candidates = [&replay, name = loaded->name, folder = folder_of(input.file->real_path)] {
      return run_path_fixes(replay, name, folder);
    };
    findings.push_back(std::move(finding));
  }
}

/// LAdir or MPdir holds a library of the kind, and another is linked.
void check_folder_variable(Replay& replay, Role role, const File* in_use, Findings& findings) {
  const std::string variable =
      replay.editor().variable_for(role == Role::Blas ? Setting::BlasFolder : Setting::MpiFolder);
  const std::string value = replay.editor().value_of(variable);
  const Resolved folder = replay.machine().root().resolve(join_path(replay.command()->folder, value));
  if (value.empty() || !folder || in_use == nullptr || is_inside(in_use->real_path, folder.path) ||
      !replay.sysroot().empty()) {
    return;
  }
  const std::vector<Provider> named =
      Providers(replay.files(), library_folders_of(folder.path, replay.link()->target), replay.link()->target)
          .of_role(role, {});
  const auto supplies_it = [&](const Provider& provider) { return provider.libraries[0].file == in_use; };
  if (named.empty() || std::any_of(named.begin(), named.end(), supplies_it)) return;
  Finding finding =
      warning(sformat("{} names {}, but {} is what gets linked", variable, value, in_use->real_path),
              replay.editor().value_span(variable), variable);
  finding.files = {named[0].path(), in_use->real_path};
  finding.advice = sformat("link {}, or empty {}", named[0].path(), variable);
  if (role == Role::Blas) {
    finding.candidates = [&replay, path = named[0].path()] {
      return blas_replacements(replay, blas_calls(replay), folder_of(path));
    };
  }
  findings.push_back(std::move(finding));
}

/// Whether --mpi names one install, and the wrapper is another's.
bool uses_another_wrapper(Replay& replay) {
  const std::string& wrapper = replay.compiler().wrapper;
  if (wrapper.empty() || !replay.options().mpi.starts_with('/')) return false;
  const std::vector<MpiInstall> installs = find_mpi_installs(replay.machine(), {}, host_target());
  return !installs.empty() && folder_of(installs[0].wrapper) != folder_of(wrapper);
}

/// --cc, --blas and --mpi choose the stack even if the file's own works.
void check_options(Replay& replay, const std::optional<BlasLibrary>& blas, Findings& findings) {
  const Options& options = replay.options();
  const bool blas_differs =
      blas && (options.blas.starts_with('/')
                   ? !is_inside(blas->file->real_path, replay.machine().root().resolve(options.blas).path) &&
                         !is_inside(blas->path, options.blas)
                   : blas->family != chosen_family(replay, Role::Blas));
  if (!options.blas.empty() && blas_differs) {
    findings.push_back(warning(sformat("--blas asks for {}, but {} is linked", options.blas, blas->path),
                               blas->span, "--blas"));
    findings.back().advice = "none such was found; name its folder with `--blas DIR`";
    findings.back().candidates = [&replay] { return blas_replacements(replay, blas_calls(replay)); };
  }
  const std::vector<MpiLibrary> mpi = options.mpi.empty() ? std::vector<MpiLibrary>() : mpi_libraries(replay);
  if (!mpi.empty() && (mpi[0].family != chosen_family(replay, Role::Mpi) || uses_another_wrapper(replay))) {
    findings.push_back(warning(sformat("--mpi asks for {}, but {} is linked", options.mpi, mpi[0].path),
                               mpi[0].span, "--mpi"));
    findings.back().advice = "none such was found; name its wrapper with `--mpi PATH`";
    findings.back().candidates = [&replay] { return mpi_replacements(replay); };
  }
  const Word& cc = replay.build().tools().front().command.tool;
  if (!options.cc.empty() && cc.text != options.cc) {
    findings.push_back(
        warning(sformat("--cc asks for {}, but the compiler is {}", options.cc, cc.text), cc.span, "--cc"));
    findings.back().candidates = offer({{.summary = sformat("use `{}`", options.cc),
                                         .edits = {replay.editor().replace(cc.span, {options.cc})}}});
  }
}

}  // namespace

void check_settings_take_effect(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  check_flags(replay, findings);
  if (replay.load() == nullptr) return;
  check_loaded_copies(replay, findings);
  const std::optional<BlasLibrary> blas = host_blas(replay);
  check_options(replay, blas, findings);

  const auto linked_file = [&](const std::string& symbol) {
    return replay.link()->provider_of(symbol) != nullptr ? replay.link()->provider_of(symbol)->file : nullptr;
  };
  const Strings calls = blas_calls(replay);
  const std::string* plain_call =
      find_first(calls, [](const std::string& symbol) { return blas_routine_of(symbol) == "idamax"; });
  if (replay.options().blas.empty() && plain_call != nullptr)
    check_folder_variable(replay, Role::Blas, linked_file(*plain_call), findings);
  if (replay.options().mpi.empty())
    check_folder_variable(replay, Role::Mpi, linked_file("MPI_Finalize"), findings);
}

}  // namespace rules
