#include "linkcheck/machine/folders.h"

#include <set>

#include "linkcheck/knowledge/libraries.h"
#include "linkcheck/load/loader_config.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr std::string_view kPrefixVariables =
    "CUDA_HOME CUDA_PATH CUDA_ROOT CONDA_PREFIX MPI_HOME MPI_ROOT MPI_DIR BLAS_ROOT";
constexpr std::string_view kUsualPrefixes =
    "/usr/local/cuda /usr/local/cuda-* /opt/* /opt/intel/mkl /opt/intel/oneapi/*/latest "
    "/opt/nvidia/hpc_sdk/*/*/cuda /opt/nvidia/hpc_sdk/*/*/math_libs /usr/lib64/mpi/*/*";
/// Distributions keep rival builds of one library in folders of their own.
constexpr std::string_view kPrivateFolders =
    "openblas* blis* blas blas64 lapack atlas mpich* openmpi* mvapich*";

/// The NVIDIA HPC SDK keeps each of these in a prefix of its own.
Strings hpc_sdk_parts(const std::string& top) {
  return {top + "/cuda", top + "/math_libs", top + "/comm_libs/nccl"};
}

Strings chosen_prefixes(const Options& options) {
  Strings prefixes = options.search;
  for (const std::string& choice : {options.blas, options.mpi, options.cuda}) {
    // The choice may be a prefix, or a file in its bin or lib folder.
    if (choice.starts_with('/')) append(prefixes, {choice, folder_of(choice), folder_of(folder_of(choice))});
  }
  if (!options.cuda.empty()) append(prefixes, hpc_sdk_parts(options.cuda));
  return prefixes;
}

Strings environment_prefixes(const Environment& environment) {
  Strings prefixes;
  for (const Family& family : families()) {
    for (const std::string& name : split_blanks(family.variables))
      append(prefixes, environment.folders(name));
  }
  for (const std::string& name : split_blanks(kPrefixVariables)) append(prefixes, environment.folders(name));
  for (const std::string& top : environment.folders("NVHPC_ROOT")) append(prefixes, hpc_sdk_parts(top));
  append(prefixes, environment.folders("CMAKE_PREFIX_PATH"));
  for (const std::string& folder : environment.folders("PKG_CONFIG_PATH"))
    prefixes.push_back(folder_of(folder_of(tidy_path(folder))));
  return prefixes;
}

Strings system_folders(Root& root, const std::string& sysroot, Target target) {
  const Processor* processor = processor_of(target);
  const std::string triplet(processor != nullptr ? processor->triplet : "");
  Strings folders{"/usr/local/lib",
                  "/usr/local/lib64",
                  "/usr/lib/" + triplet,
                  "/lib/" + triplet,
                  "/usr/lib64",
                  "/lib64",
                  "/usr/lib",
                  "/lib"};
  append(folders, configured_library_folders(root, sysroot));
  for (std::string& folder : folders) folder = sysroot + folder;
  for (const std::string& parent : {sysroot + "/usr/lib/" + triplet, sysroot + "/usr/lib64"}) {
    for (const std::string& name : root.list(parent)) {
      if (matches_any(kPrivateFolders, name))
        append(folders, {join_path(parent, name), join_path(parent, name + "/lib")});
    }
  }
  return folders;
}

Strings usual_prefixes(Root& root, const std::string& sysroot) {
  Strings prefixes;
  for (const std::string& pattern : split_blanks(kUsualPrefixes))
    append(prefixes, glob_under(root, sysroot, pattern));
  return prefixes;
}

Strings deliberate_prefixes(const Options& options, const std::string& sysroot) {
  Strings prefixes = chosen_prefixes(options);
  if (sysroot.empty()) append(prefixes, environment_prefixes(options.environment));
  return prefixes;
}

}  // namespace

Strings library_folders_of(const std::string& prefix, Target target) {
  Strings folders{prefix};
  const Processor* processor = processor_of(target);
  const std::string cuda_target =
      sformat("targets/{}-linux/lib", processor == nullptr           ? ""
                                      : processor->name == "aarch64" ? "sbsa"
                                                                     : processor->name);
  for (const std::string& name :
       Strings{"lib64", "lib", "lib_LP64", "lib_ILP64", "lib/intel64", "lib/release", cuda_target,
               "lib64/stubs", "lib/stubs", cuda_target + "/stubs"}) {
    folders.push_back(join_path(prefix, name));
  }
  return folders;
}

Strings install_prefixes(Root& root, const Options& options, const std::string& sysroot) {
  Strings prefixes = deliberate_prefixes(options, sysroot);
  append(prefixes, {sysroot + "/usr/local", sysroot + "/usr"});
  append(prefixes, usual_prefixes(root, sysroot));
  return prefixes;
}

Strings library_folders(Root& root, const Options& options, const std::string& sysroot, Target target,
                        Strings first) {
  Strings candidates = std::move(first);
  for (const std::string& prefix : deliberate_prefixes(options, sysroot))
    append(candidates, library_folders_of(prefix, target));
  if (sysroot.empty()) {
    for (const char* name : {"LD_LIBRARY_PATH", "LIBRARY_PATH"})
      append(candidates, options.environment.folders(name));
  }
  append(candidates, system_folders(root, sysroot, target));
  for (const std::string& prefix : usual_prefixes(root, sysroot))
    append(candidates, library_folders_of(prefix, target));

  Strings folders;
  std::set<std::string> seen;
  for (const std::string& candidate : candidates) {
    const std::string path = join_path(options.folder, candidate);
    const Resolved found = root.resolve(path);
    // Dots may stand for links, so a path that has any is given as resolved.
    if (found.entry.type == FileType::Folder && seen.insert(found.path).second)
      folders.push_back(path.contains("..") ? found.path : tidy_path(path));
  }
  return folders;
}

}  // namespace linkcheck
