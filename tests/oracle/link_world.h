// Random objects, archives and shared libraries over a few symbols, and random link lines that use them.
#pragma once

#include "tests/support/workspace.h"

namespace tests {

struct Binutils {
  std::string prefix;  ///< Of the cross tools' names.
  std::string assembler_flags;
  std::string emulation;
};

class LinkWorld {
 public:
  LinkWorld(std::uint32_t seed, Binutils tools);

  const Workspace& workspace() const { return workspace_; }
  /// The arguments of one more link.
  Strings next_line();
  /// All that the world is made from, for the report of a failure.
  const std::string& description() const { return description_; }

 private:
  enum class Role { Main, Object, Member, Library };

  std::string symbol();
  std::string references(int most, Role role);
  std::string make_object(const std::string& name, Role role);
  void make_archive(const std::string& name);
  void make_library(const std::string& name);
  void make_oddities();
  void add_library(Strings& line);
  void add_options(Strings& line);

  Dice dice_;
  Binutils tools_;
  Workspace workspace_;
  Strings mains_, objects_, archives_, libraries_, oddities_;
  std::string script_;
  std::string description_;
};

}  // namespace tests
