// Linux distributions, and the words in which each is told to install something.
#pragma once

#include <string>
#include <string_view>

#include "linkcheck/fs/root.h"

namespace linkcheck {

struct Distribution {
  enum class Kind { Unknown, Debian, RedHat, Suse };

  /// Reads the os-release file.
  static Distribution of(Root& root);

  Kind kind = Kind::Unknown;
  std::string id;       ///< Such as "rocky".
  std::string release;  ///< Such as "9.4".
};

/// A list is empty if we know of no package. In a name, `#` stands for the number in a library's soname, and
/// X-Y for a CUDA release.
struct PackageNames {
  std::string_view debian, red_hat, suse, conda;
};

/// Where the RPM packages are kept. Enterprise Linux has many development packages only in CodeReady Builder.
enum class Repository { Standard, Builder, Epel, Vendor };

/// The ways in which a site may come by a library or a tool.
struct Supply {
  std::string_view modules;  ///< The usual names of its modules, in lower case.
  PackageNames to_build;
  /// If no RPM is named, one is asked for by the soname that it provides.
  PackageNames to_run;
  Repository repository = Repository::Standard;
};

/// "apt-get install g++ make", or the same for another known system.
std::string install_command(const Distribution& system, std::string_view packages,
                            Repository repository = Repository::Standard);
/// The names for this system; empty if it is of no known kind.
std::string_view packages_for(const Distribution& system, const PackageNames& names);

/// How to get the headers and libraries of `name`, or the tool of that name.
std::string advice_to_build(std::string_view name, const Supply& supply, const Distribution& system);
/// How to get the library `soname`, and what else a program needs of `name` when it runs.
std::string advice_to_run(std::string_view name, const Supply& supply, const Distribution& system,
                          const std::string& soname);

}  // namespace linkcheck
