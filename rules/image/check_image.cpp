// Every program is examined with the libraries that it loads. The libraries that remain are plugins, or are
// there for programs to come; each is examined as if a program had opened it, and judged more mildly.
#include "rules/image/check_image.h"

#include <unordered_map>
#include <unordered_set>

#include "linkcheck/image/selection.h"
#include "linkcheck/support/parallel.h"
#include "linkcheck/support/path.h"
#include "rules/image/inspector.h"

namespace rules {
namespace {

using Paths = std::unordered_set<std::string>;
using Progress = std::function<void(const std::string&)>;

/// An inspector for each thread. Each is replaced now and then, since it keeps every file mapped.
class Crew {
 public:
  Crew(const ImageSurvey& survey, const Progress& progress) : survey_(survey), progress_(progress) {}

  Inspector& inspector(std::size_t worker = 0) {
    constexpr std::size_t kFilesAtOnce = 128;
    Member& member = members_[worker];
    if (member.uses++ % kFilesAtOnce == 0) member.inspector.emplace(survey_);
    return *member.inspector;
  }

  std::vector<Inspection> inspect(const Strings& paths, std::string_view what) {
    std::vector<Inspection> inspections(paths.size());
    in_parallel(paths.size(), [&](std::size_t index, std::size_t worker) {
      if (worker == 0) progress_(sformat("checking {}: {} of {}", what, index, paths.size()));
      inspections[index] = inspector(worker).inspect(paths[index]);
    });
    return inspections;
  }

 private:
  struct Member {
    std::optional<Inspector> inspector;
    std::size_t uses = 0;
  };

  const ImageSurvey& survey_;
  const Progress& progress_;
  std::vector<Member> members_ = std::vector<Member>(worker_count());
};

Strings paths_where(const Image& image, const std::function<bool(const std::string&)>& test) {
  Strings paths;
  for (const ElfFile& file : image.elf_files) {
    if (test(file.path)) paths.push_back(file.path);
  }
  return paths;
}

/// A library that another file loads may count on that file's run path, so its own inspection is dropped.
/// Of two that load each other, both stay.
void drop_loaded_libraries(std::vector<Inspection>& inspections) {
  std::unordered_map<std::string_view, const Inspection*> suspects;
  for (const Inspection& library : inspections) {
    if (!library.is_program && !library.findings.empty()) suspects[library.path] = &library;
  }
  Paths covered;
  for (const Inspection& user : inspections) {
    for (const std::string& path : user.libraries) {
      const auto suspect = suspects.find(path);
      if (suspect != suspects.end() && !contains(suspect->second->libraries, user.path)) covered.insert(path);
    }
  }
  for (Inspection& library : inspections) {
    if (covered.contains(library.path)) library.findings.clear();
  }
}

/// Whatever opens a plugin has most likely loaded a library that others load, or that lies beside the plugin.
bool host_supplies(const Finding& finding, const std::string& plugin, const Paths& loaded, Root& root) {
  return finding.rule == &kNotOnLoaderPath &&
         std::ranges::all_of(finding.copies, [&](const std::string& copy) {
           const std::string path = root.resolve(copy).path;
           return loaded.contains(path) || is_inside(path, folder_of(plugin));
         });
}

/// MPI and its transports ship a component for every kind of hardware, and pass over those that do not load.
bool is_switched_off(const Inspection& plugin) {
  return matches_any("openmpi pmix ucx ucc libfabric", base_name(folder_of(plugin.path))) &&
         std::any_of(plugin.findings.begin(), plugin.findings.end(), [](const Finding& finding) {
           return finding.rule == &kMissingAtLoad && finding.severity == Severity::Error;
         });
}

void judge_as_plugin(Inspection& plugin, const Paths& loaded, Root& root) {
  std::erase_if(plugin.findings,
                [&](const Finding& finding) { return host_supplies(finding, plugin.path, loaded, root); });
  const bool switched_off = is_switched_off(plugin);
  for (Finding& finding : plugin.findings) {
    if (switched_off) finding.severity = Severity::Note;
    if (finding.stage == Stage::Load) finding.severity = std::min(finding.severity, Severity::Warning);
  }
}

void add_libraries(const std::vector<Inspection>& inspections, Paths& loaded) {
  for (const Inspection& inspection : inspections)
    loaded.insert(inspection.libraries.begin(), inspection.libraries.end());
}

}  // namespace

ImageReport check_image(const Image& image, const ImagePolicy& policy, const Options& options,
                        const Progress& progress) {
  const ImageSurvey survey(image, policy, options);
  Crew crew(survey, progress);
  std::vector<Inspection> inspections = crew.inspect(
      paths_where(image, [](const std::string& path) { return !is_library_name(path); }), "programs");
  for (const std::string& name : policy.required)
    inspections.push_back(crew.inspector().inspect_required(name));

  Paths loaded;
  add_libraries(inspections, loaded);
  const auto is_left = [&](const std::string& path) {
    return is_library_name(path) && !loaded.contains(path);
  };
  append(inspections, crew.inspect(paths_where(image, is_left), "libraries"));
  add_libraries(inspections, loaded);
  drop_loaded_libraries(inspections);

  Report report{.unknown = image.unknown};
  const std::unique_ptr<Root> root = image.make_root();
  for (Inspection& inspection : inspections) {
    if (!inspection.is_program) judge_as_plugin(inspection, loaded, *root);
    append(report.findings, std::move(inspection.findings));
    append(report.unchecked, std::move(inspection.unchecked));
    for (const std::string& reason : inspection.unknown) add_once(report.unknown, reason);
  }
  for (Finding& finding : crew.inspector().inspect_driver_path()) {
    const auto same = [&](const Finding& other) {
      return other.rule == finding.rule && other.files == finding.files;
    };
    if (std::none_of(report.findings.begin(), report.findings.end(), same))
      report.findings.push_back(std::move(finding));
  }
  return {std::move(report), survey.target};
}

}  // namespace rules
