// Installed libraries that could supply a set of symbols.
#pragma once

#include <string>
#include <vector>

#include "linkcheck/knowledge/libraries.h"

namespace linkcheck {

struct InstalledLibrary {
  std::string name;  ///< What follows -l.
  std::string path;  ///< Empty for a runtime that is left to the compiler to find.
  const File* file = nullptr;
};

/// One library, or several that work only together.
struct Provider {
  const Family* family = nullptr;
  std::vector<InstalledLibrary> libraries;

  const std::string& path() const { return libraries.front().path; }
};

class Providers {
 public:
  /// `folders` is in order of preference.
  Providers(FileSet& files, Strings folders, Target target, bool static_only = false)
      : files_(files), folders_(std::move(folders)), target_(target), static_only_(static_only) {}

  const Strings& folders() const { return folders_; }

  /// Every usable copy of lib<name>.
  std::vector<InstalledLibrary> named(const std::string& name) const;
  /// Each install of the family that defines all the symbols.
  std::vector<Provider> of_family(const Family& family, const Strings& symbols) const;
  /// The same for every family of a role. Tuned libraries come before the reference.
  std::vector<Provider> of_role(Role role, const Strings& symbols) const;
  /// The first library of any name that defines the symbol. This may open every library there is.
  std::vector<Provider> of_any_name(const std::string& symbol) const;

  /// Looks through a linker script, such as libm.so.
  bool defines(const File& file, std::string_view symbol) const;

 private:
  std::optional<InstalledLibrary> in_folder(const std::string& folder, const std::string& name) const;
  std::optional<Provider> set_in_folder(const Family& family, const std::string& folder,
                                        const Strings& names) const;

  FileSet& files_;
  Strings folders_;
  Target target_;
  bool static_only_;
};

/// Whether the library is a BLAS, or a layer of one, that computes on one core whatever it is told.
bool is_serial_blas(const File& file);
/// Whether the library takes 64-bit integers. Its symbols cannot tell.
bool has_wide_integers(const File& file, std::string_view path);

}  // namespace linkcheck
