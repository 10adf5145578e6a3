#include <filesystem>

#include "linkcheck/support/path.h"
#include "rules/subject/bundled_build.h"
#include "tool/build/builders.h"
#include "tool/build/source_files.h"

namespace tool {

namespace fs = std::filesystem;

void build_bundled_solver(Workshop& workshop, const std::string& work, BundledBuild& build) {
  const std::string data = shared_data_folder();
  const std::string solver = data + "/hpl/";
  Strings sources = files_below(solver, "*.cpp *.cu");
  if (!build.uses_gpu())
    std::erase_if(sources, [&](const std::string& path) { return is_inside(path, solver + "cuda"); });
  // The slowest first, so that no processor is left alone with one at the end.
  std::stable_sort(sources.begin(), sources.end(), [](const std::string& a, const std::string& b) {
    return std::pair(a.ends_with(".cu"), fs::file_size(a)) > std::pair(b.ends_with(".cu"), fs::file_size(b));
  });

  // nvcc hands its paths to a shell with little quoting, and splits them at commas.
  const ScratchFolder plain;
  const std::string plain_data = plain.path() + "/source";
  const std::string plain_work = plain.path() + "/objects";
  fs::create_symlink(data, plain_data);
  fs::create_symlink(work, plain_work);

  const Command& link = build.link();
  std::vector<Job> jobs;
  Strings objects;
  for (const std::string& source : sources) {
    const std::string name = source.substr(solver.size());
    const std::string object = replace_all(name, "/", "-") + ".o";
    const bool cuda = source.ends_with(".cu");
    const std::string& from = cuda ? plain_data : data;
    Strings words = cuda ? build.nvcc().words() : build.cxx_words();
    words.insert(words.begin() + 1, "-I" + from);
    append(words,
           {"-c", sformat("{}/hpl/{}", from, name), "-o", join_path(cuda ? plain_work : work, object)});
    objects.push_back(join_path(work, object));
    jobs.push_back({"compiling " + name, words, link.folder, link.environment});
  }
  workshop.run_all(jobs);

  workshop.run_all(
      {{"linking xhpl", build.link_words(objects, work + "/xhpl"), link.folder, link.environment}});
  workshop.install(work + "/xhpl", "xhpl");
}

}  // namespace tool
