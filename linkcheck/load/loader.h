// Replays glibc's ld.so and musl's loader: which file each library name leads to, and whether every symbol
// and version is there.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "linkcheck/load/loader_config.h"
#include "linkcheck/support/environment.h"

namespace linkcheck {

enum class FoundBy { Program, Interpreter, Path, Rpath, LibraryPath, Runpath, Cache, SystemFolder };
std::string_view describe(FoundBy how);

struct RejectedFile {
  std::string path;
  const File* file = nullptr;
  std::string reason;
};

/// The outcome of looking for one library name.
struct LibrarySearch {
  std::string name;
  std::size_t requester = 0;
  std::string path;
  const File* file = nullptr;  ///< Null if the search failed.
  FoundBy found_by = FoundBy::Program;
  std::string path_entry;  ///< The run path or LD_LIBRARY_PATH entry that led to it, as written.
  std::vector<RejectedFile> skipped;
  /// A file that ends the search and the program, even if a good copy comes later.
  std::optional<RejectedFile> fatal;
};

struct LoadedObject : LibrarySearch {
  const Binary* binary = nullptr;
  Strings names;  ///< All that it has been asked for by.
};

struct MissingVersion {
  std::size_t user = 0;
  std::size_t library = 0;
  std::string version;
};

struct UnresolvedSymbol {
  std::size_t user = 0;
  std::string name;
  std::string version;
};

struct LoadRequest {
  std::string path;
  const Binary* binary = nullptr;
  std::string folder;
  Environment environment;
  const Cpu* cpu = &this_cpu();  ///< It chooses the glibc-hwcaps folders. Null stands for any current node.
};

struct LoadResult {
  LoadRequest request;
  const LoaderProfile* profile = nullptr;
  std::vector<LoadedObject> objects;  ///< In lookup order; the first is the program.
  /// The objects before this one are the program and the preloaded libraries. It is 0 until those are loaded.
  std::size_t first_needed = 0;
  std::vector<LibrarySearch> missing;
  std::vector<MissingVersion> missing_versions;
  std::vector<UnresolvedSymbol> unresolved;
  std::string interpreter_problem;
  Strings unknown;

  bool succeeds() const {
    return missing.empty() && missing_versions.empty() && unresolved.empty() && interpreter_problem.empty();
  }
  const LoadedObject* named(std::string_view name) const;
  /// The object whose definition wins.
  const LoadedObject* provider_of(std::string_view symbol) const;
};

class Loader {
 public:
  explicit Loader(FileSet& files);

  FileSet& files() const { return files_; }
  const LoaderCache& cache() const { return cache_; }

  /// Carries on past every fault. The result points into this object and its files.
  LoadResult load(const LoadRequest& request);
  /// What `dlopen(name)` would find if one of the loaded objects called it.
  LibrarySearch search(const LoadResult& process, std::size_t requester, const std::string& name);

 private:
  std::string interpreter_path(const LoadRequest& request);
  const File& open_interpreter(LoadResult& result);
  void search_as_musl(const LoadResult& process, LibrarySearch& search);
  void load_library(LoadResult& result, std::size_t requester, const std::string& name,
                    const LoadedObject& interpreter);
  Strings preloads(const LoadResult& process) const;
  bool try_file(const LoadResult& process, const std::string& path, LibrarySearch& search);
  bool try_folders(const LoadResult& process, const Strings& entries, std::size_t owner, FoundBy how,
                   LibrarySearch& search);
  const Strings& existing_subfolders(const LoaderProfile& profile, const std::string& folder);

  FileSet& files_;
  LoaderCache cache_;
  std::string preload_file_;
  std::map<std::tuple<const File*, const Processor*, const Cpu*>, LoaderProfile> profiles_;
  std::map<std::pair<const LoaderProfile*, std::string>, Strings> subfolders_;
};

}  // namespace linkcheck
