// The rules of a make file, and make's way of choosing the one for a target.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "linkcheck/support/source.h"

namespace linkcheck {

struct MakeRule {
  Strings prerequisites;
  Strings order_only;
  std::string stem;
  std::vector<TracedText> recipe;  ///< Its lines, not yet expanded.
  std::string file;                ///< The make file that holds the recipe.
};

/// `$@`, `$<` and the others, as they are in the target's recipe.
std::map<std::string, TracedText> automatic_variables(const std::string& target, const MakeRule& rule);

class RuleSet {
 public:
  using FileTest = std::function<bool(const std::string&)>;

  /// Takes a rule's expanded first line, as the parts before and after its first colon.
  void add(const Strings& targets, std::string_view after_colon, const std::string& file);
  /// Adds a line to the recipe of the last rule.
  void add_recipe(TracedText line) { written_.back().recipe.push_back(std::move(line)); }
  /// A `vpath` directive: a pattern, and then folders.
  void add_search_path(const Strings& words);

  bool is_phony(const std::string& target) const;
  /// All that is written about the target, completed by the first implicit rule that applies. None if no rule
  /// names it or can make it.
  std::optional<MakeRule> rule_for(const std::string& target, const FileTest& exists) const;
  /// The name under which a prerequisite is found, given the folders of VPATH.
  std::string locate(const std::string& name, const Strings& folders, const FileTest& exists) const;
  /// The recipe lines of all rules.
  Strings recipes() const;

 private:
  struct Written : MakeRule {
    Strings targets;
    std::string pattern;  ///< Of a static pattern rule.
    bool double_colon = false;
  };

  std::optional<MakeRule> implicit_rule_for(const std::string& target, const FileTest& exists) const;

  std::vector<Written> written_;
  std::multimap<std::string, std::size_t> by_target_;
  std::vector<std::size_t> implicit_;
  std::vector<std::pair<std::string, std::string>> search_paths_;
};

/// What the `%` of a pattern stands for in a name; none if the name does not match.
std::optional<std::string> stem_in(std::string_view name, std::string_view pattern);

}  // namespace linkcheck
