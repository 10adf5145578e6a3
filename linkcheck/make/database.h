// The database that `make -p` prints as it ends: its variables and rules, with implicit rules resolved.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "linkcheck/make/makefile.h"

namespace linkcheck {

struct MakeDatabase {
  struct Definition {
    std::string name;
    Makefile::Operator how = Makefile::Operator::Recursive;
    std::string value;
    Origin origin = Origin::File;
    bool is_private = false;  ///< A target's prerequisites do not inherit it.
    std::string file;         ///< Empty if no make file sets it.
    int line = 0;
  };
  struct Rule : MakeRule {
    std::vector<Definition> variables;
  };

  /// `lines` are those between the database's first and last.
  static MakeDatabase parse(const Strings& lines);

  std::map<std::string, Definition> variables;
  std::vector<std::pair<std::string, Definition>> pattern_variables;
  std::map<std::string, Rule> rules;
};

}  // namespace linkcheck
