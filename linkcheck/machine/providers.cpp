#include "linkcheck/machine/providers.h"

#include "linkcheck/elf/constant_function.h"
#include "linkcheck/link/linker_script.h"
#include "linkcheck/support/path.h"

namespace linkcheck {

std::optional<InstalledLibrary> Providers::in_folder(const std::string& folder,
                                                     const std::string& name) const {
  for (const char* suffix : {".so", ".a"}) {
    if (static_only_ && suffix == std::string_view(".so")) continue;
    const std::string path =
        join_path(folder, name.starts_with(':') ? name.substr(1) : "lib" + name + suffix);
    const File& file = files_.open(path);
    const bool script = file.kind == File::Kind::Other && parse_linker_script(file.bytes, {}).has_value();
    if (script || ((file.archive || file.is_shared_library()) && file.content_target() == target_))
      return InstalledLibrary{name, path, &file};
  }
  return std::nullopt;
}

bool Providers::defines(const File& file, std::string_view symbol) const {
  if (file.kind != File::Kind::Other) return file.defines(symbol);
  const std::vector<LinkItem> items = parse_linker_script(file.bytes, {}).value_or(LinkerScript()).items;
  return std::any_of(items.begin(), items.end(), [&](const LinkItem& item) {
    return item.kind == LinkItem::Kind::File &&
           files_.open(join_path(folder_of(file.real_path), item.name)).defines(symbol);
  });
}

std::vector<InstalledLibrary> Providers::named(const std::string& name) const {
  std::vector<InstalledLibrary> copies;
  for (const std::string& folder : folders_) {
    const std::optional<InstalledLibrary> library = in_folder(folder, name);
    if (library && find_first(copies, [&](const InstalledLibrary& copy) {
                     return copy.file == library->file;
                   }) == nullptr) {
      copies.push_back(*library);
    }
  }
  return copies;
}

std::optional<Provider> Providers::set_in_folder(const Family& family, const std::string& folder,
                                                 const Strings& names) const {
  Provider provider{&family, {}};
  for (const std::string& name : names) {
    const std::optional<InstalledLibrary> library = in_folder(folder, name);
    const bool compilers_own = !provider.libraries.empty() && name == "gomp";
    if (!library && !compilers_own) return std::nullopt;
    provider.libraries.push_back(compilers_own ? InstalledLibrary{name, {}, nullptr} : *library);
  }
  // libblas.so and libmpi.so may be anyone's.
  const Family* actual = family_of_file(*provider.libraries[0].file, provider.path());
  return actual == &family || actual == nullptr ? std::optional(provider) : std::nullopt;
}

std::vector<Provider> Providers::of_family(const Family& family, const Strings& symbols) const {
  std::vector<Provider> found;
  for (const std::string& folder : folders_) {
    const std::ptrdiff_t first_in_folder = std::ssize(found);
    for (const std::string& set : family.link_sets.empty() ? Strings() : split(family.link_sets, '|')) {
      const std::optional<Provider> provider = set_in_folder(family, folder, split_blanks(set));
      if (!provider) continue;
      const auto supplied = [&](const std::string& symbol) {
        return find_first(provider->libraries, [&](const InstalledLibrary& library) {
                 return library.file != nullptr && defines(*library.file, symbol);
               }) != nullptr;
      };
      const auto same = [&](const Provider& other) {
        return std::equal(
            other.libraries.begin(), other.libraries.end(), provider->libraries.begin(),
            provider->libraries.end(),
            [](const InstalledLibrary& a, const InstalledLibrary& b) { return a.file == b.file; });
      };
      if (std::all_of(symbols.begin(), symbols.end(), supplied) &&
          std::none_of(found.begin(), found.end(), same)) {
        found.push_back(*provider);
      }
    }
    // On the RHEL family libopenblas is the serial build, and the threaded ones lie beside it.
    std::stable_partition(found.begin() + first_in_folder, found.end(), [](const Provider& provider) {
      return std::ranges::none_of(provider.libraries, [](const InstalledLibrary& library) {
        return library.file != nullptr && is_serial_blas(*library.file);
      });
    });
  }
  return found;
}

std::vector<Provider> Providers::of_role(Role role, const Strings& symbols) const {
  std::vector<Provider> found;
  for (const Family& family : families()) {
    if (family.role == role) append(found, of_family(family, symbols));
  }
  const auto rank = [&](const Provider& provider) {
    return std::pair(provider.family->id == "reference",
                     std::find(folders_.begin(), folders_.end(), folder_of(provider.path())));
  };
  std::stable_sort(found.begin(), found.end(),
                   [&](const Provider& a, const Provider& b) { return rank(a) < rank(b); });
  return found;
}

std::vector<Provider> Providers::of_any_name(const std::string& symbol) const {
  for (const std::string& folder : folders_) {
    for (const std::string& file_name : files_.root().list(folder)) {
      if (!matches_any("lib*.so lib*.a", file_name)) continue;
      const std::optional<InstalledLibrary> library =
          in_folder(folder, file_name.substr(3, file_name.rfind('.') - 3));
      if (library && defines(*library->file, symbol))
        return {{family_of_file(*library->file, library->path), {*library}}};
    }
  }
  return {};
}

bool is_serial_blas(const File& file) {
  // OpenBLAS has its thread server only in a threaded build.
  if (file.defines("openblas_get_config") || file.defines("openblas_get_config64_")) {
    return file.archive ? !file.defines("exec_blas")
                        : !file.binary->imports_any("pthread_create GOMP_parallel* __kmpc_fork_call");
  }
  if (const std::optional<int> openmp = constant_returned_by(file, "bli_info_get_enable_openmp"))
    return openmp == 0 && constant_returned_by(file, "bli_info_get_enable_pthreads") == 0;
  const std::string name = base_name(file.real_path);
  const Family* family = family_of_name(name);
  return family != nullptr && matches_any(family->serial_files, name);
}

bool has_wide_integers(const File& file, std::string_view path) {
  if (const std::optional<int> bits = constant_returned_by(file, "bli_info_get_blas_int_type_size"))
    return bits == 64;
  // AOCL gives both builds the same names, in lib_LP64 and lib_ILP64.
  if (base_name(folder_of(file.real_path)).ends_with("ILP64")) return true;
  for (const std::string& name :
       {base_name(path), base_name(file.real_path), file.binary ? file.binary->dynamic.soname : ""}) {
    if (matches_any("*ilp64* libarmpl_int64* lib*blas64* libopenblas[op]64* libblis64* liblapack64* "
                    "libessl*6464* libopenblas*64_*",
                    name))
      return true;
  }
  // OpenBLAS built with INTERFACE64=1 keeps its usual name, but says so in the text of openblas_get_config.
  if (file.archive) {
    const ArchiveMember* member = file.archive->member_defining("openblas_get_config");
    return member != nullptr && member->binary &&
           (member->binary->section_bytes(".rodata.str1.8").contains("USE64BITINT") ||
            member->binary->section_bytes(".rodata").contains("USE64BITINT"));
  }
  return file.defines("openblas_get_config") && file.binary->section_bytes(".rodata").contains("USE64BITINT");
}

}  // namespace linkcheck
