// Compiles and links the bundled solver with the compilers, flags and libraries of a Make.<arch>.
#include <filesystem>

#include "linkcheck/subject/bundled_build.h"
#include "linkcheck/support/path.h"
#include "tool/builder/builders.h"
#include "tool/builder/inputs.h"
#include "tool/builder/source_files.h"

namespace tool {

namespace fs = std::filesystem;

namespace {

/// What one compiler is given: a source, or a folder of them.
struct Unit {
  std::string name;
  std::string includes;  ///< For a folder, the text of a source that includes all of its own.
  std::uintmax_t size = 0;
};

/// Whole folders take half the work of single sources, but cannot keep many processors busy.
std::vector<Unit> units_of_solver(const std::string& data, bool with_gpu, int processors) {
  constexpr int kMostProcessorsForFolders = 4;
  const std::string solver = data + "/hpl/";
  std::vector<Unit> units;
  for (const std::string& source : files_below(solver, "*.cpp *.cu")) {
    const std::string name = source.substr(solver.size());
    const bool for_gpu = name.starts_with("cuda/");
    if (for_gpu && !with_gpu) continue;
    if (for_gpu || !name.contains('/') || processors > kMostProcessorsForFolders) {
      units.push_back({.name = name, .size = fs::file_size(source)});
      continue;
    }
    Unit* unit = find_first(units, [&](const Unit& other) { return other.name == folder_of(name); });
    if (unit == nullptr) unit = &units.emplace_back(Unit{.name = folder_of(name)});
    unit->includes += sformat("#include <hpl/{}>\n", name);
    unit->size += fs::file_size(source);
  }
  // The slowest start first, so that the build does not end with one long compile on one processor.
  std::ranges::stable_sort(units, std::greater(),
                           [](const Unit& unit) { return std::pair(unit.name.ends_with(".cu"), unit.size); });
  return units;
}

}  // namespace

BuiltFiles build_bundled_solver(BuildFolder& folder, const std::string& work, BundledBuild& build) {
  const std::string data = shared_data_folder();
  const std::optional<Command> nvcc = build.gpu_compile();
  const Strings cxx = build.cxx_words();
  const std::vector<Unit> units = units_of_solver(data, nvcc.has_value(), folder.jobs());

  // nvcc hands its paths to a shell with little quoting, and splits them at commas, so it gets links
  // with plain names.
  const ScratchFolder plain;
  const std::string plain_data = plain.path() + "/source";
  const std::string plain_work = plain.path() + "/objects";
  fs::create_symlink(data, plain_data);
  fs::create_symlink(work, plain_work);

  const Command& link = *build.link();
  std::vector<Job> jobs;
  Strings objects;
  for (const Unit& unit : units) {
    const std::string object = replace_all(unit.name, "/", "-") + ".o";
    const bool cuda = unit.name.ends_with(".cu");
    const std::string& from = cuda ? plain_data : data;
    Strings words = cuda ? nvcc->words() : cxx;
    words.insert(words.begin() + 1, "-I" + from);
    if (cuda || writes_dependency_files(build.probe()->driver.command)) words.emplace_back("-MD");
    const std::string source =
        unit.includes.empty() ? sformat("{}/hpl/{}", from, unit.name) : join_path(work, unit.name + ".cpp");
    if (!unit.includes.empty()) write_file(source, unit.includes);
    append(words, {"-c", source, "-o", join_path(cuda ? plain_work : work, object)});
    objects.push_back(join_path(work, object));
    jobs.push_back({"compiling " + unit.name, words, link.folder, link.environment});
  }
  folder.run_all(jobs);

  folder.run_all(
      {{"linking xhpl", build.link_words(objects, work + "/xhpl"), link.folder, link.environment}});

  BuiltFiles products{.program = work + "/xhpl"};
  for (const std::string& file : files_below(work, "*.d")) {
    for (const std::string& path : read_dependency_file(file)) {
      // nvcc's links are about to go, and the solver's own sources are in the fingerprint.
      if (!is_inside(path, plain.path()) && !is_inside(path, work))
        products.files_read.insert(join_path(link.folder, path));
    }
  }
  return products;
}

}  // namespace tool
