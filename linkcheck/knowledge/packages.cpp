#include "linkcheck/knowledge/packages.h"

#include "linkcheck/shell/shell.h"

namespace linkcheck {
namespace {

using SystemKind = Distribution::Kind;

bool is_enterprise_linux(const Distribution& system) {
  return system.kind == SystemKind::RedHat && matches_any("[6-9] [6-9].* 1? 1?.*", system.release);
}

/// Each rebuild of Enterprise Linux has its own name for CodeReady Builder.
std::string builder_repository(const Distribution& system) {
  const long major = leading_number(system.release);
  if (system.id == "rhel") return sformat("codeready-builder-for-rhel-{}-$(arch)-rpms", major);
  if (system.id == "ol") return sformat("ol{}_codeready_builder", major);
  return major == 8 ? "powertools" : "crb";
}

std::string advice_to_install(std::string_view name, std::string_view packages, Repository repository,
                              const Distribution& system) {
  if (packages.empty()) return sformat("install {} or load its module", name);
  std::string advice = sformat("install {} with `{}`", name, install_command(system, packages, repository));
  if (repository == Repository::Vendor && system.kind != SystemKind::Debian)
    advice += ", from its maker's repository";
  if (repository == Repository::Epel && is_enterprise_linux(system)) advice += ", from EPEL";
  if (packages.ends_with("-Y")) advice += "; the name ends in the CUDA release, such as 12-8";
  return advice;
}

}  // namespace

Distribution Distribution::of(Root& root) {
  const std::string text = '\n' + root.read_text("/etc/os-release").value_or("") + '\n';
  const auto field = [&](std::string_view name) {
    std::string value(between(text, sformat("\n{}=", name), "\n"));
    std::erase_if(value, [](char c) { return c == '"' || c == '\''; });
    return value;
  };
  Distribution system{.id = field("ID"), .release = field("VERSION_ID")};
  for (const std::string& name : split_blanks(system.id + ' ' + field("ID_LIKE"))) {
    if (matches_any("debian ubuntu", name)) system.kind = Kind::Debian;
    if (matches_any("rhel centos fedora", name)) system.kind = Kind::RedHat;
    if (matches_any("suse sles* opensuse*", name)) system.kind = Kind::Suse;
  }
  return system;
}

std::string install_command(const Distribution& system, std::string_view packages, Repository repository) {
  if (system.kind == SystemKind::Suse) return sformat("zypper install {}", packages);
  if (system.kind != SystemKind::RedHat) return sformat("apt-get install {}", packages);
  if (is_enterprise_linux(system) && leading_number(system.release) < 8)
    return sformat("yum install {}", packages);
  if (is_enterprise_linux(system) && repository == Repository::Builder)
    return sformat("dnf --enablerepo={} install {}", builder_repository(system), packages);
  return sformat("dnf install {}", packages);
}

std::string_view packages_for(const Distribution& system, const PackageNames& names) {
  return system.kind == SystemKind::Debian   ? names.debian
         : system.kind == SystemKind::RedHat ? names.red_hat
         : system.kind == SystemKind::Suse   ? names.suse
                                             : "";
}

std::string advice_to_build(std::string_view name, const Supply& supply, const Distribution& system) {
  const PackageNames& names = supply.to_build;
  Strings ways;
  for (const auto& [packages, place] :
       {std::pair{names.debian, "Debian, Ubuntu"}, {names.red_hat, "Red Hat"}, {names.conda, "conda"}}) {
    if (!packages.empty()) ways.push_back(sformat("{} ({})", packages, place));
  }
  if (system.kind == SystemKind::Unknown && !ways.empty())
    return sformat("load the module for {}, or install {}", name, join(ways, " or "));
  return advice_to_install(name, packages_for(system, names), supply.repository, system);
}

std::string advice_to_run(std::string_view name, const Supply& supply, const Distribution& system,
                          const std::string& soname) {
  const std::size_t suffix = soname.find(".so.");
  const std::string version = suffix == std::string::npos ? "" : soname.substr(suffix + 4);
  std::string packages(packages_for(system, supply.to_run));
  if (packages.contains('#') && !matches_any("[0-9] [0-9][0-9] [0-9][0-9].[0-9]", version)) packages.clear();
  // CUDA 11's runtime is libcudart.so.11.0, and an RPM's name has only the first number.
  packages = replace_all(
      packages, "#", system.kind == SystemKind::Debian ? version : std::to_string(leading_number(version)));
  const bool has_rpm = system.kind != SystemKind::Debian && !packages_for(system, supply.to_build).empty();
  if (packages.empty() && has_rpm) packages = shell_quote(soname + "()(64bit)");
  // CodeReady Builder has only what is needed to build.
  return advice_to_install(
      name, packages, supply.repository == Repository::Builder ? Repository::Standard : supply.repository,
      system);
}

}  // namespace linkcheck
