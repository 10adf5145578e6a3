// Compiles and links the bundled solver with the compilers, flags and libraries of a Make.<arch>.
#include <filesystem>

#include "linkcheck/subject/bundled_build.h"
#include "linkcheck/support/path.h"
#include "tool/builder/builders.h"
#include "tool/builder/inputs.h"
#include "tool/builder/source_files.h"

namespace tool {

namespace fs = std::filesystem;

BuiltFiles build_bundled_solver(BuildFolder& folder, const std::string& work, BundledBuild& build) {
  const std::string data = shared_data_folder();
  const std::string solver = data + "/hpl/";
  Strings sources = files_below(solver, "*.cpp *.cu");
  if (!build.gpu_compile())
    std::erase_if(sources, [&](const std::string& path) { return is_inside(path, solver + "cuda"); });
  // The slowest sources start first, so that the build does not end with one long compile on one processor.
  std::stable_sort(sources.begin(), sources.end(), [](const std::string& a, const std::string& b) {
    return std::pair(a.ends_with(".cu"), fs::file_size(a)) > std::pair(b.ends_with(".cu"), fs::file_size(b));
  });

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
  for (const std::string& source : sources) {
    const std::string name = source.substr(solver.size());
    const std::string object = replace_all(name, "/", "-") + ".o";
    const bool cuda = source.ends_with(".cu");
    const std::string& from = cuda ? plain_data : data;
    Strings words = cuda ? build.gpu_compile()->words() : build.cxx_words();
    words.insert(words.begin() + 1, "-I" + from);
    if (cuda || writes_dependency_files(build.probe()->driver.command)) words.emplace_back("-MD");
    append(words,
           {"-c", sformat("{}/hpl/{}", from, name), "-o", join_path(cuda ? plain_work : work, object)});
    objects.push_back(join_path(work, object));
    jobs.push_back({"compiling " + name, words, link.folder, link.environment});
  }
  folder.run_all(jobs);

  folder.run_all(
      {{"linking xhpl", build.link_words(objects, work + "/xhpl"), link.folder, link.environment}});

  BuiltFiles products{.program = work + "/xhpl"};
  for (const std::string& file : files_below(work, "*.d")) {
    for (const std::string& path : read_dependency_file(file)) {
      // nvcc's links are about to go, and the solver's own sources are in the fingerprint.
      if (!is_inside(path, plain.path())) products.files_read.insert(join_path(link.folder, path));
    }
  }
  return products;
}

}  // namespace tool
