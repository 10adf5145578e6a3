#include <filesystem>

#include "linkcheck/support/path.h"
#include "rules/subject/bundled_build.h"
#include "tool/build/builders.h"

namespace tool {

namespace fs = std::filesystem;

Strings files_below(const std::string& folder, std::string_view patterns) {
  Strings paths;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (matches_any(patterns, entry.path().filename().string()) && entry.is_regular_file())
      paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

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

  const Command& link = build.link();
  std::vector<Job> jobs;
  Strings objects;
  for (const std::string& source : sources) {
    const std::string name = source.substr(solver.size());
    objects.push_back(sformat("{}/{}.o", work, replace_all(name, "/", "-")));
    Strings words = source.ends_with(".cu") ? build.nvcc().words() : build.cxx_words();
    words.insert(words.begin() + 1, "-I" + data);
    append(words, {"-c", source, "-o", objects.back()});
    jobs.push_back({"compiling " + name, words, link.folder, link.environment});
  }
  workshop.run_all(jobs);

  workshop.run_all(
      {{"linking xhpl", build.link_words(objects, work + "/xhpl"), link.folder, link.environment}});
  workshop.install(work + "/xhpl", "xhpl");
}

}  // namespace tool
