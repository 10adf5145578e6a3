// GNU make's variables, evaluated with the origin of every word kept. Rules are recorded, never run.
// What is not modelled throws Error ("cannot evaluate"); it is never guessed.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/make/rule_set.h"
#include "linkcheck/support/environment.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/source.h"

namespace linkcheck {

/// What a replay puts in the place of the disk, where a build has yet to make some of the files.
struct MakeFiles {
  struct Text {
    std::string path;
    TracedText text;
  };
  /// Gets an absolute path, and the place that includes it. Returns nothing to have the file read as usual.
  std::function<std::optional<Text>(const std::string&, Span)> read;
  /// Returns a path free of links, or an empty one if there is no such file.
  std::function<std::string(const std::string&)> resolve;
};

struct MakeContext {
  std::string folder;
  Environment environment;
  Strings overrides;  ///< VAR=value, as on make's command line.
  /// Runs a `$(shell)` script and returns what it printed.
  std::function<std::string(const std::string&)> run_shell;
  PatternMatcher match = match_pattern;
  MakeFiles files;
};

struct MissingInclude : Error {
  MissingInclude(const std::string& message, std::string its_name)
      : Error(message), name(std::move(its_name)) {}
  std::string name;
};

/// In rising order of precedence.
enum class Origin { Default, Environment, File, CommandLine, Override, Automatic };

/// One `NAME = value` line that took effect.
struct Assignment {
  Span name;
  Span value;  ///< With any trailing blanks; empty, but in place, if there is no value.
};

struct Variable {
  TracedText value;
  bool recursive = true;
  Origin origin = Origin::File;
  std::vector<Assignment> assignments;  ///< The last `=` and each `+=` since.
};

/// One use of a variable, as it turned out.
struct Reference {
  std::string name;
  Span span;
  std::optional<Origin> origin;  ///< None if it was unset.
  std::string value;
  Span trailing_blanks;  ///< Where the blanks at the end of the value were written.
};

class Makefile {
 public:
  Makefile(Sources& sources, MakeContext context);

  void read(const std::string& name, Span included_at = {});

  TracedText expand(const TracedText& text);
  TracedText expand(std::string_view text) { return expand(TracedText(text)); }
  /// The expanded value, without the blanks round it.
  std::string value_of(std::string_view name);

  const Variable* find(std::string_view name) const;
  RuleSet& rules() { return rules_; }
  /// Where the rule that became the default goal is written; nowhere if that is not in the user's text.
  Span default_goal_span() const { return default_goal_span_; }
  /// The variables as they are for one target; none if the target has no variables of its own.
  std::optional<Makefile> scope_of(const std::string& target) const;
  /// The references expanded so far within `span`, and within the values of those, and so on.
  std::vector<const Reference*> references_under(Span span) const;
  /// A copy of the variables that works in another context, and so may outlive this one's.
  Makefile copy_for(MakeContext context) const;
  /// The environment that recipes run in.
  Environment recipe_environment();

  // For the parser and the functions.
  enum class Operator { Recursive, Simple, Append, IfUnset, Shell };
  void parse(const TracedText& text);
  void assign(const std::string& name, Operator how, const TracedText& value, Origin origin,
              Assignment where = {});
  void undefine(const std::string& name, Origin origin);
  void set_exported(const std::string& name, bool exported) { exported_[name] = exported; }
  void set_export_all(bool all) { export_all_ = all; }
  void include(const std::string& name, bool required, Span where);
  void add_rule(const Strings& targets, std::string_view after_colon, Span where);
  struct TargetVariable {
    Strings targets;
    std::string name;
    Operator how = Operator::Recursive;
    TracedText value;
    Origin origin = Origin::File;
    Assignment where;
  };
  void add_target_variable(TargetVariable variable) { target_variables_.push_back(std::move(variable)); }
  std::string real_path(const std::string& name) const;
  /// Expands `body` with temporary variables, as `foreach` and `call` do.
  TracedText expand_with(const std::map<std::string, TracedText>& locals, const TracedText& body);
  std::string run_shell(const std::string& script, Span where);
  Strings match(const std::string& pattern, Span where);
  /// Counts bytes, or steps that cost as much, before they are made. Throws Error past the limit.
  void spend(std::size_t work, Span where);
  const std::string& folder() const { return context_.folder; }
  [[noreturn]] void fail(Span where, std::string_view problem) const;

 private:
  std::string described(Span where, std::string_view problem) const;
  std::size_t expand_reference(const TracedText& text, std::size_t dollar, TracedText& output);
  TracedText expand_variable(const std::string& name, Span where);
  TracedText expand_named(const TracedText& body, Span where);

  Sources& sources_;
  MakeContext context_;
  std::map<std::string, Variable, std::less<>> variables_;
  std::map<std::string, bool> exported_;
  bool export_all_ = false;
  RuleSet rules_;
  std::vector<TargetVariable> target_variables_;
  Span default_goal_span_;
  std::string reading_;  ///< The path of the file that is being read.
  std::map<Span, Reference> references_;
  std::set<std::string> expanding_;
  int depth_ = 0;
  std::size_t work_ = 0;
};

/// The index of the parenthesis or brace that closes the one at `open`; npos if there is none.
std::size_t find_closer(std::string_view text, std::size_t open);

std::size_t trailing_backslashes(std::string_view text);

/// Text as it must be written in a make file to reach the shell unchanged.
std::string make_quote(std::string_view text);

}  // namespace linkcheck
