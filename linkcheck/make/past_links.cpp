#include "linkcheck/make/past_links.h"

#include <set>

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Definition = MakeDatabase::Definition;
using Rule = MakeDatabase::Rule;

void define(Makefile& scope, const Definition& definition) {
  scope.assign(definition.name, definition.how, TracedText(definition.value), definition.origin);
}

class GoalWalker {
 public:
  GoalWalker(const MakeDatabase& database, const MakeContext& context, FileSet& files)
      : database_(database), context_(context), files_(files) {}

  Strings walk() {
    Makefile globals(sources_, {.folder = context_.folder, .run_shell = context_.run_shell});
    for (const auto& [name, definition] : database_.variables) {
      if (name == ".RECIPEPREFIX") continue;  // It is always listed, and empty unless a make file sets it.
      globals.undefine(name, Origin::Automatic);
      define(globals, definition);
    }
    const std::string goals = globals.value_of("MAKECMDGOALS");
    for (const std::string& goal : split_blanks(goals.empty() ? globals.value_of(".DEFAULT_GOAL") : goals))
      visit(goal, globals);
    return std::move(lines_);
  }

 private:
  const File& open(const std::string& name) const { return files_.open(join_path(context_.folder, name)); }

  bool is_linked(const std::string& target, const Rule& rule) const {
    if (const File& made = open(target); made.binary || made.archive)
      return made.binary && made.binary->kind != BinaryKind::Object;
    return std::any_of(rule.prerequisites.begin(), rule.prerequisites.end(),
                       [&](const std::string& name) { return name.ends_with(".o") && open(name).binary; });
  }

  std::vector<Definition> own_variables(const std::string& target, const Rule& rule) const {
    std::vector<Definition> definitions;
    for (auto [pattern, definition] : database_.pattern_variables) {
      if (!matches_any(replace_all(pattern, "%", "?*"), target)) continue;
      // make prints `:=` for each of these, whatever was written.
      const Strings lines = split(open(definition.file).bytes, '\n');
      const auto index = static_cast<std::size_t>(definition.line - 1);
      const std::string written = index < lines.size() ? lines[index] : "";
      definition.how = written.contains("+=")   ? Makefile::Operator::Append
                       : written.contains("?=") ? Makefile::Operator::IfUnset
                                                : Makefile::Operator::Recursive;
      definitions.push_back(std::move(definition));
    }
    append(definitions, rule.variables);
    return definitions;
  }

  /// `inherited` holds the variables of the targets that led here.
  void visit(const std::string& target, const Makefile& inherited) {
    const auto found = database_.rules.find(target);
    if (found == database_.rules.end() || !visited_.insert(target).second) return;
    const Rule& rule = found->second;
    const std::vector<Definition> own = own_variables(target, rule);
    std::optional<Makefile> scope;
    for (const Definition& definition : own) {
      if (!definition.is_private) define(scope ? *scope : scope.emplace(inherited), definition);
    }
    for (const Strings* names : {&rule.prerequisites, &rule.order_only}) {
      for (const std::string& name : *names) visit(name, scope ? *scope : inherited);
    }
    if (rule.recipe.empty() || !is_linked(target, rule)) return;
    scope.emplace(inherited);
    for (const Definition& definition : own) define(*scope, definition);
    for (const TracedText& line : rule.recipe)
      add_lines(scope->expand_with(automatic_variables(target, rule), line).text());
  }

  /// A variable may expand to several lines, each with its own prefixes.
  void add_lines(const std::string& text) {
    for (const std::string& line : split(replace_all(text, "\\\n", " "), '\n'))
      lines_.push_back(line.substr(std::min(line.find_first_not_of(" \t@+-"), line.size())));
  }

  const MakeDatabase& database_;
  const MakeContext& context_;
  FileSet& files_;
  Sources sources_;
  std::set<std::string> visited_;
  Strings lines_;
};

}  // namespace

Strings recipes_of_linked_targets(const MakeDatabase& database, const MakeContext& context, FileSet& files) {
  return GoalWalker(database, context, files).walk();
}

}  // namespace linkcheck
