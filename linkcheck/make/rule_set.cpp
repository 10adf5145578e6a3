#include "linkcheck/make/rule_set.h"

#include <array>

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

struct BuiltInRule {
  std::string_view target;
  std::string_view suffix;  ///< Of the prerequisite.
  std::string_view recipe;
};

/// Those of make's built-in rules that makefiles commonly count on, in make's order.
constexpr auto kBuiltInRules = std::to_array<BuiltInRule>({
    {"%.o", ".c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c -o $@ $<"},
    {"%.o", ".cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c -o $@ $<"},
    {"%.o", ".cpp", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c -o $@ $<"},
    {"%.o", ".f", "$(FC) $(FFLAGS) $(TARGET_ARCH) -c -o $@ $<"},
    {"%", ".o", "$(CC) $(LDFLAGS) $(TARGET_ARCH) $^ $(LOADLIBES) $(LDLIBS) -o $@"},
    {"%", ".c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH) $^ $(LOADLIBES) $(LDLIBS) -o $@"},
    {"%", ".cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH) $^ $(LOADLIBES) $(LDLIBS) -o $@"},
    {"%", ".cpp", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH) $^ $(LOADLIBES) $(LDLIBS) -o $@"},
});

MakeRule with_stem(MakeRule rule, const std::string& stem, const std::string& folder = {}) {
  for (Strings* names : {&rule.prerequisites, &rule.order_only}) {
    for (std::string& name : *names) {
      if (const std::size_t at = name.find('%'); at != std::string::npos)
        name = folder + name.replace(at, 1, stem);
    }
  }
  rule.stem = folder + stem;
  return rule;
}

/// The prerequisites of the rule that has the recipe come first, since `$<` is the first of them.
void merge(MakeRule& whole, const MakeRule& part, bool double_colon) {
  const bool takes_over = !part.recipe.empty() && !double_colon;
  whole.prerequisites.insert(takes_over ? whole.prerequisites.begin() : whole.prerequisites.end(),
                             part.prerequisites.begin(), part.prerequisites.end());
  append(whole.order_only, part.order_only);
  if (part.recipe.empty()) return;
  if (takes_over) whole.recipe.clear();
  append(whole.recipe, part.recipe);
  whole.stem = part.stem;
  whole.file = part.file;
}

}  // namespace

std::optional<std::string> stem_in(std::string_view name, std::string_view pattern) {
  const std::size_t at = pattern.find('%');
  if (at == std::string_view::npos) return name == pattern ? std::optional<std::string>("") : std::nullopt;
  if (name.size() < pattern.size() || !name.starts_with(pattern.substr(0, at)) ||
      !name.ends_with(pattern.substr(at + 1)))
    return std::nullopt;
  return std::string(name.substr(at, name.size() - pattern.size() + 1));
}

std::map<std::string, TracedText> automatic_variables(const std::string& target, const MakeRule& rule) {
  Strings distinct;
  for (const std::string& prerequisite : rule.prerequisites) add_once(distinct, prerequisite);
  const std::string first = distinct.empty() ? "" : distinct[0];
  std::map<std::string, TracedText> variables{{"^", TracedText(join(distinct))},
                                              {"?", TracedText(join(distinct))},
                                              {"+", TracedText(join(rule.prerequisites))},
                                              {"|", TracedText(join(rule.order_only))}};
  for (const auto& [name, value] :
       {std::pair<std::string, std::string>{"@", target}, {"<", first}, {"*", rule.stem}}) {
    variables[name] = TracedText(value);
    variables[name + "D"] = TracedText(folder_of(value));
    variables[name + "F"] = TracedText(base_name(value));
  }
  return variables;
}

void RuleSet::add(const Strings& targets, std::string_view after_colon, const std::string& file) {
  Written rule;
  rule.file = file;
  rule.targets = targets;
  rule.double_colon = after_colon.starts_with(':');
  after_colon.remove_prefix(rule.double_colon ? 1 : 0);
  if (const std::size_t colon = after_colon.find(':'); colon != std::string_view::npos) {
    rule.pattern = trim(after_colon.substr(0, colon));
    after_colon.remove_prefix(colon + 1);
  }
  const Strings halves = split(std::string(after_colon) + '|', '|');
  rule.prerequisites = split_blanks(halves[0]);
  rule.order_only = split_blanks(halves[1]);
  // A suffix rule such as `.c.o:` is the pattern rule `%.o: %.c`.
  if (const Strings suffixes = split(join(targets), '.');
      suffixes.size() == 3 && matches_any(".[!./]*.[!/]", join(targets)) && rule.prerequisites.empty()) {
    rule.targets = {"%." + suffixes[2]};
    rule.prerequisites = {"%." + suffixes[1]};
  }
  if (join(rule.targets).contains('%')) implicit_.push_back(written_.size());
  for (const std::string& target : rule.targets) by_target_.emplace(target, written_.size());
  written_.push_back(std::move(rule));
}

void RuleSet::add_search_path(const Strings& words) {
  for (std::size_t index = 1; index < words.size(); ++index) {
    for (const std::string& folder : split(words[index], ':')) search_paths_.emplace_back(words[0], folder);
  }
}

bool RuleSet::is_phony(const std::string& target) const {
  const auto [first, last] = by_target_.equal_range(".PHONY");
  return std::any_of(
      first, last, [&](const auto& entry) { return contains(written_[entry.second].prerequisites, target); });
}

std::optional<MakeRule> RuleSet::implicit_rule_for(const std::string& target, const FileTest& exists) const {
  const auto applies = [&](const MakeRule& rule) {
    return std::ranges::all_of(rule.prerequisites, [&](const std::string& name) {
      return exists(name) || by_target_.contains(name);
    });
  };
  for (const std::size_t index : implicit_) {
    for (const std::string& pattern : written_[index].targets) {
      // A pattern with no slash is matched against the name alone.
      const std::string folder = pattern.contains('/') ? "" : target.substr(0, target.rfind('/') + 1);
      const std::optional<std::string> stem = stem_in(target.substr(folder.size()), pattern);
      if (!stem || written_[index].recipe.empty()) continue;
      if (MakeRule rule = with_stem(written_[index], *stem, folder); applies(rule)) return rule;
    }
  }
  for (const auto& [pattern, suffix, recipe] : kBuiltInRules) {
    const std::optional<std::string> stem = stem_in(target, pattern);
    MakeRule rule{.prerequisites = {stem.value_or("") + std::string(suffix)},
                  .stem = stem.value_or(""),
                  .recipe = {TracedText(recipe)}};
    if (stem && applies(rule)) return rule;
  }
  return std::nullopt;
}

std::optional<MakeRule> RuleSet::rule_for(const std::string& target, const FileTest& exists) const {
  MakeRule whole;
  const auto [first, last] = by_target_.equal_range(target);
  for (auto entry = first; entry != last; ++entry) {
    const Written& rule = written_[entry->second];
    // Without a pattern, `$*` is the target less its suffix.
    merge(whole, with_stem(rule, stem_in(target, rule.pattern).value_or(target.substr(0, target.rfind('.')))),
          rule.double_colon);
  }
  const auto ought_to_exist = [&](const std::string& name) {
    return contains(whole.prerequisites, name) || exists(name);
  };
  const std::optional<MakeRule> implicit =
      whole.recipe.empty() && !is_phony(target) ? implicit_rule_for(target, ought_to_exist) : std::nullopt;
  if (implicit) merge(whole, *implicit, false);
  return implicit || first != last || is_phony(target) ? std::optional(whole) : std::nullopt;
}

std::string RuleSet::locate(const std::string& name, const Strings& folders, const FileTest& exists) const {
  if ((search_paths_.empty() && folders.empty()) || exists(name)) return name;
  for (const auto& [pattern, folder] : search_paths_) {
    if (stem_in(name, pattern) && exists(join_path(folder, name))) return join_path(folder, name);
  }
  const std::string* folder =
      find_first(folders, [&](const std::string& one) { return exists(join_path(one, name)); });
  return folder != nullptr ? join_path(*folder, name) : name;
}

Strings RuleSet::recipes() const {
  Strings lines;
  for (const Written& rule : written_) {
    for (const TracedText& line : rule.recipe) lines.push_back(line.text());
  }
  return lines;
}

}  // namespace linkcheck
