#include "linkcheck/machine/cuda_toolkit.h"

#include "linkcheck/machine/folders.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

/// The NVIDIA HPC SDK has nvcc in compilers/, the toolkit in cuda/ or cuda/RELEASE/, and cuBLAS likewise in
/// math_libs/. Any of those three, or the folder above them, stands for the toolkit.
std::string toolkit_home(Root& root, const std::string& folder) {
  const std::string top = matches_any("compilers math_libs", base_name(folder)) ? folder_of(folder) : folder;
  return root.is_folder(top + "/math_libs") ? top + "/cuda" : folder;
}

void find_separate_cublas(Root& root, CudaToolkit& toolkit) {
  if (root.exists(toolkit.lib + "/libcublas.so")) return;
  const std::string above = folder_of(toolkit.home);
  for (const std::string& prefix :
       {sformat("{}/math_libs/{}", above, toolkit.release),
        sformat("{}/math_libs/{}", folder_of(above), toolkit.release), above + "/math_libs"}) {
    if (!root.exists(prefix + "/lib64/libcublas.so")) continue;
    toolkit.blas_include = prefix + "/include";
    toolkit.blas_lib = prefix + "/lib64";
    return;
  }
}

std::optional<CudaToolkit> toolkit_at(Machine& machine, const std::string& home, Target target) {
  Strings folders = library_folders_of(home, target);
  if (const Processor* processor = processor_of(target))
    folders.push_back(sformat("{}/lib/{}", home, processor->triplet));
  const std::string* lib = find_first(folders, [&](const std::string& folder) {
    return machine.files().open(folder + "/libcudart.so").target == target;
  });
  if (lib == nullptr || *lib == home) return std::nullopt;
  Strings includes{folder_of(*lib) + "/include", home + "/include"};
  append(includes, glob_under(machine.root(), home, "/targets/*/include"));
  const std::string* include = find_first(includes, [&](const std::string& folder) {
    return machine.root().exists(folder + "/cuda_runtime_api.h");
  });
  if (include == nullptr) return std::nullopt;

  CudaToolkit toolkit{
      .home = home, .include = *include, .lib = *lib, .release = cuda_release_in(machine.files(), *include)};
  find_separate_cublas(machine.root(), toolkit);
  toolkit.newest_gcc = leading_number(
      between(machine.files().open(*include + "/crt/host_config.h").bytes, "#if __GNUC__ > ", "\n"));
  if (machine.root().exists(*lib + "/stubs/libcuda.so")) toolkit.stubs = *lib + "/stubs";
  // A sysroot's nvcc is for the other processor.
  const bool own_nvcc = target == host_target() && machine.root().exists(home + "/bin/nvcc");
  toolkit.nvcc =
      own_nvcc ? home + "/bin/nvcc" : find_program("nvcc", machine.options.environment).value_or("");
  return toolkit;
}

}  // namespace

Strings CudaToolkit::include_flags() const {
  Strings flags = includes();
  for (std::string& flag : flags) flag.insert(0, "-I");
  return flags;
}

std::string cuda_release_in(FileSet& files, const std::string& include_folder) {
  const std::string_view header = files.open(include_folder + "/cuda_runtime_api.h").bytes;
  const long version = leading_number(trim(between(header, "#define CUDART_VERSION", "\n")));
  return version == 0 ? "" : sformat("{}.{}", version / 1000, version % 1000 / 10);
}

std::vector<CudaToolkit> find_cuda_toolkits(Machine& machine, const std::string& sysroot, Target target,
                                            const Strings& hints) {
  const Options& options = machine.options;
  Strings homes;
  for (const std::string& hint : options.cuda.empty() ? hints : Strings{options.cuda}) {
    // As deep as targets/x86_64-linux/lib/stubs. /usr holds every path, and so is no hint.
    std::string folder = tidy_path(hint);
    for (int level = 0; level < 5 && folder.size() > 1; ++level, folder = folder_of(folder)) {
      if ((folder != "/usr" && folder != "/usr/local" && !folder.contains("/targets/")) ||
          folder == options.cuda) {
        homes.push_back(folder);
      }
    }
  }
  if (options.cuda.empty()) {
    for (const char* name : {"CUDA_HOME", "CUDA_PATH", "NVHPC_ROOT"})
      append(homes, options.environment.folders(name));
    if (const auto nvcc = find_program("nvcc", options.environment))
      homes.push_back(folder_of(folder_of(machine.root().resolve(*nvcc).path)));
    append(homes, install_prefixes(machine.root(), options, sysroot));
  }
  std::vector<CudaToolkit> toolkits;
  Strings seen;
  for (const std::string& home : homes) {
    std::optional<CudaToolkit> toolkit = toolkit_at(machine, toolkit_home(machine.root(), home), target);
    if (!toolkit || contains(seen, machine.root().resolve(toolkit->lib).path)) continue;
    seen.push_back(machine.root().resolve(toolkit->lib).path);
    toolkits.push_back(std::move(*toolkit));
  }
  return toolkits;
}

}  // namespace linkcheck
