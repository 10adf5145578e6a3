#include "rules/image/inspector.h"

#include <climits>

#include "linkcheck/elf/described_binary.h"
#include "linkcheck/image/selection.h"
#include "linkcheck/knowledge/libraries.h"
#include "linkcheck/support/path.h"
#include "rules/checks/checks.h"
#include "rules/examine/mend.h"
#include "rules/examine/unchecked.h"

namespace rules {
namespace {

std::string stem_of(std::string_view library) {
  const std::string name = base_name(library);
  return name.substr(0, name.find(".so"));
}

/// The shell's, since cross toolchains and firmware may outnumber the image's own files.
Target own_target(const Image& image) {
  const std::unique_ptr<Root> root = image.make_root();
  if (const Target shell = FileSet(*root).open("/bin/sh").target) return shell;
  std::map<const Processor*, std::size_t> counts;
  for (const ElfFile& file : image.elf_files) {
    if (const Processor* processor = processor_of(file.target)) ++counts[processor];
  }
  const auto most = std::max_element(counts.begin(), counts.end(),
                                     [](const auto& a, const auto& b) { return a.second < b.second; });
  return most != counts.end() ? most->first->target : Target();
}

/// i386 or x32.
bool is_32_bit_form_of(Target node, Target program) {
  return node == processor_named("x86_64")->target &&
         (program.machine == node.machine || program == processor_named("i386")->target);
}

std::size_t shared_prefix(std::string_view a, std::string_view b) {
  return static_cast<std::size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin());
}

bool is_program(const File& file) {
  return file.binary ? is_program(*file.binary, file.real_path) : !is_library_name(file.real_path);
}

/// A foreign file with no interpreter, outside the folders of programs, is firmware or GPU code.
bool is_for_host_processor(const File& file) {
  return (file.binary && !file.binary->dynamic.interpreter.empty()) ||
         matches_any("bin sbin", base_name(folder_of(file.real_path)));
}

}  // namespace

ImageSurvey::ImageSurvey(const Image& its_image, const ImagePolicy& its_policy, Options its_options)
    : image(its_image),
      policy(its_policy),
      options(std::move(its_options)),
      target(policy.target ? policy.target : own_target(image)) {
  options.folder = "/";
  options.sysroot = "/";  // So that this machine's GPU is not taken for the nodes'.
  if (options.cpu == &this_cpu()) options.cpu = nullptr;
  for (const ElfFile& file : image.elf_files) {
    if (is_library_name(file.path)) folders_by_stem[stem_of(file.path)].push_back(folder_of(file.path));
  }
}

Inspector::Inspector(const ImageSurvey& survey)
    : survey_(survey), machine_(survey.options), system_(survey.image.make_root()) {
  system_.under_nvidia_runtime = survey.image.under_nvidia_runtime;
}

Environment Inspector::environment_for(const std::string& path) const {
  Environment environment = survey_.image.environment;
  for (const ScopedEnvironment& scope : survey_.policy.environments) {
    if (!path_matches(scope.pattern, path)) continue;
    for (const std::string& assignment : scope.assignments) {
      const std::string name = assignment.substr(0, assignment.find('='));
      environment.assign(expand_token(assignment, name, environment.get(name)));
    }
  }
  return environment;
}

bool Inspector::is_provided(const LoadResult& process, const LibrarySearch& search) {
  const DynamicInfo& asker = process.objects[search.requester].binary->dynamic;
  Strings folders = split(asker.runpath.value_or(asker.rpath.value_or("")), ':');
  append(folders, process.request.environment.folders("LD_LIBRARY_PATH"));
  append(folders, process.profile->system_folders);
  folders.emplace_back();
  return !search.fatal &&
         find_first(survey_.policy.provided, [&](const std::string& pattern) {
           return std::any_of(folders.begin(), folders.end(), [&](const std::string& folder) {
             return path_matches(pattern, join_path(folder, search.name));
           });
         }) != nullptr;
}

bool Inspector::is_left_to_site(const LoadResult& process, const Finding& finding) {
  const Strings& patterns = survey_.policy.provided;
  if (patterns.empty()) return false;
  if (finding.rule == &kMpiLauncherMismatch) {
    return std::any_of(patterns.begin(), patterns.end(), [](const std::string& pattern) {
      return matches_any("mpirun* mpiexec* srun", base_name(pattern));
    });
  }
  // One finding may stand for several libraries of a folder.
  bool about_missing = false;
  for (const LibrarySearch& search : process.missing) {
    if (!contains(finding.culprits, search.name)) continue;
    if (!is_provided(process, search)) return false;
    about_missing = true;
  }
  return about_missing;
}

Findings Inspector::examine_process(Subject subject, Inspection& inspection) {
  Replay replay(machine_, std::move(subject));
  const LoadResult& process = *replay.load();
  Strings wanted;
  for (const MissingVersion& missing : process.missing_versions)
    add_once(wanted, process.objects[missing.library].name);
  for (const LibrarySearch& search : process.missing) {
    add_once(wanted, search.name);
    if (search.fatal) inspection.libraries.push_back(search.fatal->file->real_path);
  }
  // Only these folders, or each fault would cost a search of the whole image.
  system_.library_folders.clear();
  for (const std::string& name : wanted) {
    const auto known = survey_.folders_by_stem.find(stem_of(name));
    if (known != survey_.folders_by_stem.end()) append(system_.library_folders, known->second);
  }
  // Of several installs, the nearest is the one that was meant.
  std::stable_sort(system_.library_folders.begin(), system_.library_folders.end(),
                   [&](const std::string& a, const std::string& b) {
                     return shared_prefix(a, inspection.path) > shared_prefix(b, inspection.path);
                   });
  for (std::size_t index = 1; index < process.objects.size(); ++index)
    inspection.libraries.push_back(process.objects[index].file->real_path);
  inspection.unknown = process.unknown;

  Findings findings = examine(replay);
  if (inspection.is_program) append(findings, check_access_for_others(*system_.root, process));
  if (inspection.is_program &&
      std::none_of(process.missing.begin(), process.missing.end(),
                   [&](const LibrarySearch& search) { return is_provided(process, search); })) {
    inspection.unchecked = find_unchecked(replay, findings);
  }
  // The image itself sets LD_LIBRARY_PATH, on every node; and a file that cannot be executed is not meant to
  // be.
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.cause == Cause::OnlyOnLibraryPath || finding.cause == Cause::NotExecutable ||
           is_left_to_site(process, finding);
  });
  return findings;
}

Inspection Inspector::inspect(const std::string& path, bool required) {
  const File& file = system_.files.open(path);
  Inspection inspection{
      .path = file.real_path,
      .is_program = required || (is_program(file) && system_.root->resolve(path).entry.is_executable())};
  if (file.target && file.target != survey_.target &&
      !(inspection.is_program && is_32_bit_form_of(survey_.target, file.target))) {
    if (required || (inspection.is_program && is_for_host_processor(file)))
      inspection.findings.push_back(foreign_to_nodes(file, survey_.target));
  } else if (!file.binary) {
    inspection.findings.push_back(damaged_program(file.real_path, file));
  } else if (!file.binary->debug_only && !belongs_to_driver(file.binary->dynamic.soname)) {
    inspection.findings = examine_process(Subject::program(path, system_, environment_for(path)), inspection);
  }
  // The rules leave a library's undefined symbols to the program that loads it.
  const auto is_for_host = [](const Finding& finding) { return finding.cause == Cause::LeftToHostProgram; };
  if (!is_program(file)) std::erase_if(inspection.findings, is_for_host);
  for (Finding& finding : inspection.findings) {
    if (is_for_host(finding)) finding.severity = Severity::Error;
    if (finding.cause == Cause::UnknownLibrary)
      finding.advice = "install it; if the site mounts it in, say so with `--provided` or `--bind`";
    finding.location.file = inspection.path;
  }
  for (Finding& doubt : inspection.unchecked) doubt.location.file = inspection.path;
  return inspection;
}

std::string Inspector::find_on_path(const std::string& name, const Environment& environment) {
  if (name.contains('/')) return join_path("/", name);
  for (const std::string& folder : environment.folders("PATH")) {
    const Resolved found = system_.root->resolve(join_path(join_path("/", folder), name));
    if (found.entry.type == FileType::File && found.entry.is_executable()) return found.path;
  }
  return {};
}

Inspection Inspector::inspect_required(const std::string& name) {
  constexpr int kDeepestScript = 5;  // As in Linux.
  std::string wanted = name;
  std::string problem = "its interpreters go round in a circle";
  for (int depth = 0; depth < kDeepestScript; ++depth) {
    const std::string path = find_on_path(wanted, environment_for(name));
    const File& file = path.empty() ? FileSet::missing() : system_.files.open(path);
    const bool executable = file.exists() && system_.root->resolve(path).entry.is_executable();
    if (file.binary && file.binary->kind != BinaryKind::Object && !file.binary->debug_only &&
        (executable || !is_program(file))) {
      return inspect(file.real_path, true);
    }
    const std::string_view first_line = between(file.bytes.substr(0, NAME_MAX), "#!", "\n");
    if (executable && file.bytes.starts_with("#!") && first_line.ends_with('\r')) {
      return {.path = name, .is_program = true, .findings = {carriage_return_in(path, name)}};
    }
    const Strings words = split_blanks(first_line);
    if (!executable || !file.bytes.starts_with("#!") || words.empty()) {
      problem = path.empty()                   ? "it is not on PATH"
                : file.exists() && !executable ? "it is not executable"
                : file.problem.empty()         ? "it is not a program"
                                               : file.problem;
      break;
    }
    const bool through_env = base_name(words[0]) == "env" && system_.root->exists(words[0]);
    const auto command = std::find_if(words.begin() + 1, words.end(),
                                      [](const std::string& word) { return !matches_any("-* *=*", word); });
    wanted = through_env && command != words.end() ? *command : words[0];
  }
  return {.path = name, .is_program = true, .findings = {required_but_missing(name, wanted, problem)}};
}

Findings Inspector::inspect_driver_path() {
  DescribedBinary program(BinaryKind::Program, survey_.target);
  program.dynamic.needed = {"libcuda.so.1"};
  Subject subject = Subject::program("/program", system_, environment_for(""));
  subject.binary = &program;
  Inspection unused;
  Findings findings = examine_process(std::move(subject), unused);
  std::erase_if(findings, [](const Finding& finding) {
    return finding.rule != &kCudaStubAtRuntime && finding.rule != &kCudaCompatForced;
  });
  for (Finding& finding : findings) finding.location.file = finding.main_file();
  return findings;
}

}  // namespace rules
