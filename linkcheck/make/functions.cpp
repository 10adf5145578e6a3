#include "linkcheck/make/functions.h"

#include <array>

#include <set>

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using WordList = std::vector<TracedText>;
constexpr std::size_t kNone = std::string::npos;
/// Comparing this many bytes costs no more than expanding one.
constexpr std::size_t kBytesPerComparison = 16;

struct Call {
  Makefile& makefile;
  WordList arguments;
  Span where;

  const std::string& text(std::size_t index) const { return arguments[index].text(); }
  WordList words(std::size_t index) const { return arguments[index].words(); }
  /// Comes before work that grows with the product of two arguments.
  void spend(std::size_t times, std::size_t each) const { makefile.spend(times * each, where); }

  std::size_t number(std::size_t index, std::size_t least) const {
    const std::string_view digits = trim(text(index));
    const auto value = static_cast<std::size_t>(leading_number(digits));
    if (digits.empty() || !std::all_of(digits.begin(), digits.end(), is_digit) || value < least) {
      makefile.fail(where, sformat("`{}` is not a word number", digits));
    }
    return value;
  }
};

TracedText joined(const WordList& words) {
  TracedText result;
  for (const TracedText& word : words) {
    if (&word != words.data()) result.append(" ");
    result.append(word);
  }
  return result;
}

/// Replaces each word by what `change` returns for it, or drops it for nullopt.
template <typename Change>
TracedText map_words(const TracedText& text, Change change) {
  WordList result;
  for (const TracedText& word : text.words()) {
    const std::optional<std::string> changed = change(word.text());
    if (changed) result.push_back(*changed == word.text() ? word : TracedText(*changed));
  }
  return joined(result);
}

/// Text with at most one active `%`.
struct Pattern {
  explicit Pattern(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '%') {
        const std::size_t backslashes = trailing_backslashes(prefix);
        prefix.resize(prefix.size() - backslashes + backslashes / 2);
        if (backslashes % 2 == 0) {
          suffix = text.substr(at + 1);
          return;
        }
      }
      prefix += text[at];
    }
  }

  std::optional<std::string> stem_of(const std::string& word) const {
    if (!suffix) return word == prefix ? std::optional<std::string>("") : std::nullopt;
    const std::size_t fixed = prefix.size() + suffix->size();
    if (word.size() < fixed || !word.starts_with(prefix) || !word.ends_with(*suffix)) return std::nullopt;
    return word.substr(prefix.size(), word.size() - fixed);
  }

  std::string prefix;
  std::optional<std::string> suffix;
};

TracedText filter(const Call& call, bool keep_matches) {
  std::set<std::string> literals;
  std::vector<Pattern> patterns;
  for (const TracedText& word : call.words(0)) {
    if (Pattern pattern(word.text()); pattern.suffix) {
      patterns.push_back(std::move(pattern));
    } else {
      literals.insert(std::move(pattern.prefix));
    }
  }
  call.spend(patterns.size(), call.text(1).size() / kBytesPerComparison);
  return map_words(call.arguments[1], [&](const std::string& word) {
    const bool matches =
        literals.contains(word) || std::any_of(patterns.begin(), patterns.end(),
                                               [&](const Pattern& p) { return p.stem_of(word).has_value(); });
    return matches == keep_matches ? std::optional(word) : std::nullopt;
  });
}

TracedText subst(const Call& call) {
  const std::string& from = call.text(0);
  if (from.empty()) return TracedText(call.text(2) + call.text(1));
  const std::size_t count = (call.text(2).size() - replace_all(call.text(2), from, "").size()) / from.size();
  call.spend(count, call.text(1).size());
  return count > 0 ? TracedText(replace_all(call.text(2), from, call.text(1))) : call.arguments[2];
}

/// As map_words over the last argument, for a change that may make each word longer.
template <typename Change>
TracedText extend_words(const Call& call, Change change) {
  return map_words(call.arguments.back(), [&](const std::string& word) {
    std::string longer = change(word);
    call.spend(1, longer.size());
    return longer;
  });
}

/// Without a `%`, make replaces whole words and leaves the blanks between them as they are.
TracedText patsubst(const Call& call) {
  const Pattern pattern(call.text(0));
  if (pattern.suffix) {
    return substitute_pattern(call.makefile, call.text(0), call.text(1), call.arguments[2], call.where);
  }
  const Pattern to(call.text(1));
  const std::string replacement = to.prefix + (to.suffix ? "%" + *to.suffix : "");
  const std::string& text = call.text(2);
  if (pattern.prefix.empty()) {
    return text.empty() || is_blank(text.back()) ? TracedText(text + replacement) : call.arguments[2];
  }
  TracedText result;
  std::size_t done = 0;
  for (std::size_t at = find_text(text, pattern.prefix); at != kNone;) {
    const std::size_t end = at + pattern.prefix.size();
    if ((at == 0 || is_blank(text[at - 1])) && (end == text.size() || is_blank(text[end]))) {
      result.append(call.arguments[2].slice(std::exchange(done, end), at));
      call.spend(1, replacement.size());
      result.append(replacement);
    }
    at = find_text(text, pattern.prefix, end);
  }
  result.append(call.arguments[2].slice(done));
  return result;
}

TracedText sort(const Call& call) {
  WordList words = call.words(0);
  std::stable_sort(words.begin(), words.end(),
                   [](const auto& a, const auto& b) { return a.text() < b.text(); });
  words.erase(std::unique(words.begin(), words.end(),
                          [](const auto& a, const auto& b) { return a.text() == b.text(); }),
              words.end());
  return joined(words);
}

/// Words `first` to `last`, counted from 1, with the blanks between them as they are.
TracedText word_range(const TracedText& text, std::size_t first, std::size_t last) {
  std::size_t begin = kNone;
  std::size_t end = 0;
  for (std::size_t number = 1; number <= last; ++number) {
    const std::size_t start = text.text().find_first_not_of(kBlanks, end);
    if (start == kNone) break;
    if (number == first) begin = start;
    end = std::min(text.text().find_first_of(kBlanks, start), text.size());
  }
  return text.slice(begin, end);
}

std::size_t suffix_start(const std::string& word) {
  const std::size_t last = word.find_last_of("./");
  return last != kNone && word[last] == '.' ? last : kNone;
}

TracedText join_lists(const Call& call) {
  WordList left = call.words(0);
  const WordList right = call.words(1);
  left.resize(std::max(left.size(), right.size()));
  for (std::size_t i = 0; i < right.size(); ++i) left[i] = TracedText(left[i].text() + right[i].text());
  return joined(left);
}

TracedText wildcard(const Call& call) {
  Strings paths;
  for (const TracedText& word : call.words(0)) append(paths, call.makefile.match(word.text(), call.where));
  return TracedText(join(paths));
}

TracedText real_path(const Call& call) {
  return map_words(call.arguments[0], [&](const std::string& word) {
    call.spend(1, call.makefile.folder().size());
    const std::string path = call.makefile.real_path(word);
    return path.empty() ? std::nullopt : std::optional(path);
  });
}

TracedText if_function(const Call& call) {
  const std::size_t branch = call.makefile.expand(call.arguments[0].trimmed()).empty() ? 2 : 1;
  return branch < call.arguments.size() ? call.makefile.expand(call.arguments[branch]) : TracedText();
}

TracedText expand_until(const Call& call, bool stop_at_empty) {
  TracedText value;
  for (const TracedText& argument : call.arguments) {
    value = call.makefile.expand(argument.trimmed());
    if (value.empty() == stop_at_empty) break;
  }
  return value;
}

TracedText foreach_function(const Call& call) {
  const std::string name(trim(call.makefile.expand(call.arguments[0]).text()));
  WordList results;
  for (const TracedText& word : call.makefile.expand(call.arguments[1]).words()) {
    results.push_back(call.makefile.expand_with({{name, word}}, call.arguments[2]));
  }
  return joined(results);
}

TracedText call_variable(const Call& call);

TracedText origin(const Call& call) {
  constexpr std::array kNames{"default", "environment", "file", "command line", "override", "automatic"};
  const Variable* variable = call.makefile.find(call.text(0));
  return TracedText(variable == nullptr ? "undefined"
                                        : kNames.at(static_cast<std::size_t>(variable->origin)));
}

TracedText flavor(const Call& call) {
  const Variable* variable = call.makefile.find(call.text(0));
  return TracedText(variable == nullptr ? "undefined" : variable->recursive ? "recursive" : "simple");
}

TracedText value(const Call& call) {
  const Variable* variable = call.makefile.find(call.text(0));
  return variable == nullptr ? TracedText() : variable->value;
}

TracedText eval(const Call& call) {
  call.makefile.parse(TracedText(call.text(0)));
  return {};
}

[[noreturn]] TracedText error(const Call& call) {
  call.makefile.fail(call.where, "make would stop here: " + call.text(0));
}

struct Function {
  std::string_view name;
  std::size_t least_arguments;
  std::size_t most_arguments;  ///< Further commas belong to the last one.
  TracedText (*apply)(const Call&);
  bool expands_arguments = true;
};

using Text = std::optional<std::string>;
using Name = const std::string&;
constexpr std::size_t kAny = SIZE_MAX;

const std::array<Function, 39> kFunctions{{
    {"subst", 3, 3, subst},
    {"patsubst", 3, 3, patsubst},
    {"strip", 1, 1, [](const Call& c) { return joined(c.words(0)); }},
    {"findstring", 2, 2,
     [](const Call& c) { return find_text(c.text(1), c.text(0)) != kNone ? c.arguments[0] : TracedText(); }},
    {"filter", 2, 2, [](const Call& c) { return filter(c, true); }},
    {"filter-out", 2, 2, [](const Call& c) { return filter(c, false); }},
    {"sort", 1, 1, sort},
    {"word", 2, 2, [](const Call& c) { return word_range(c.arguments[1], c.number(0, 1), c.number(0, 1)); }},
    {"wordlist", 3, 3,
     [](const Call& c) { return word_range(c.arguments[2], c.number(0, 1), c.number(1, 0)); }},
    {"words", 1, 1, [](const Call& c) { return TracedText(std::to_string(c.words(0).size())); }},
    {"firstword", 1, 1, [](const Call& c) { return word_range(c.arguments[0], 1, 1); }},
    {"lastword", 1, 1, [](const Call& c) { return c.words(0).empty() ? TracedText() : c.words(0).back(); }},
    {"dir", 1, 1,
     [](const Call& c) {
       return map_words(c.arguments[0],
                        [](Name w) { return w.contains('/') ? w.substr(0, w.rfind('/') + 1) : "./"; });
     }},
    {"notdir", 1, 1, [](const Call& c) { return map_words(c.arguments[0], base_name); }},
    {"suffix", 1, 1,
     [](const Call& c) {
       return map_words(c.arguments[0],
                        [](Name w) { return suffix_start(w) == kNone ? Text() : w.substr(suffix_start(w)); });
     }},
    {"basename", 1, 1,
     [](const Call& c) {
       return map_words(c.arguments[0], [](Name w) { return w.substr(0, suffix_start(w)); });
     }},
    {"addsuffix", 2, 2, [](const Call& c) { return extend_words(c, [&](Name w) { return w + c.text(0); }); }},
    {"addprefix", 2, 2, [](const Call& c) { return extend_words(c, [&](Name w) { return c.text(0) + w; }); }},
    {"join", 2, 2, join_lists},
    {"wildcard", 1, 1, wildcard},
    {"realpath", 1, 1, real_path},
    {"abspath", 1, 1,
     [](const Call& c) {
       return extend_words(c, [&](Name w) { return tidy_path(join_path(c.makefile.folder(), w)); });
     }},
    {"if", 2, 3, if_function, false},
    {"or", 1, kAny, [](const Call& c) { return expand_until(c, false); }, false},
    {"and", 1, kAny, [](const Call& c) { return expand_until(c, true); }, false},
    {"foreach", 3, 3, foreach_function, false},
    {"call", 1, kAny, call_variable},
    {"value", 1, 1, value},
    {"origin", 1, 1, origin},
    {"flavor", 1, 1, flavor},
    {"eval", 1, 1, eval},
    {"shell", 1, 1, [](const Call& c) { return TracedText(c.makefile.run_shell(c.text(0), c.where)); }},
    {"error", 1, 1, error},
    {"warning", 1, 1, [](const Call&) { return TracedText(); }},
    {"info", 1, 1, [](const Call&) { return TracedText(); }},
    {"file", 0, 0, nullptr},
    {"guile", 0, 0, nullptr},
    {"let", 0, 0, nullptr},
    {"intcmp", 0, 0, nullptr},
}};

const Function* function_named(std::string_view name) {
  return find_first(kFunctions, [&](const Function& function) { return function.name == name; });
}

TracedText call_variable(const Call& call) {
  const std::string name(trim(call.text(0)));
  if (function_named(name) != nullptr) {
    call.makefile.fail(call.where, "`call` of a built-in function is not supported");
  }
  const Variable* variable = call.makefile.find(name);
  if (variable == nullptr) return {};
  const TracedText body = variable->value;
  if (!variable->recursive) return TracedText(body);
  std::map<std::string, TracedText> locals{{"0", TracedText(name)}};
  for (std::size_t i = 1; i < call.arguments.size(); ++i) locals[std::to_string(i)] = call.arguments[i];
  // An outer call's further arguments must not show through.
  for (std::size_t i = call.arguments.size(); call.makefile.find(std::to_string(i)) != nullptr; ++i) {
    locals[std::to_string(i)] = {};
  }
  return call.makefile.expand_with(locals, body);
}

WordList split_arguments(const TracedText& text, char opener, std::size_t most) {
  WordList arguments;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size() && arguments.size() + 1 < most; ++at) {
    if (text[at] == opener) {
      at = std::min(find_closer(text.text(), at), text.size());
    } else if (text[at] == ',') {
      arguments.push_back(text.slice(start, at));
      start = at + 1;
    }
  }
  arguments.push_back(text.slice(start));
  return arguments;
}

}  // namespace

TracedText substitute_pattern(Makefile& makefile, std::string_view pattern, std::string_view replacement,
                              const TracedText& words, Span where) {
  const Pattern from(pattern);
  const Pattern to(replacement);
  makefile.spend(words.size(), where);
  return map_words(words, [&](const std::string& word) -> Text {
    const std::optional<std::string> stem = from.stem_of(word);
    if (!stem) return word;
    makefile.spend(replacement.size(), where);
    if (!to.suffix) return to.prefix.empty() ? Text() : to.prefix;
    return to.prefix + *stem + *to.suffix;
  });
}

std::optional<TracedText> call_function(Makefile& makefile, const TracedText& body, char opener, Span where) {
  const std::size_t name_end = body.text().find_first_of(kBlanks);
  const Function* function =
      name_end == kNone ? nullptr : function_named(std::string_view(body.text()).substr(0, name_end));
  if (function == nullptr) return std::nullopt;
  if (function->apply == nullptr) {
    makefile.fail(where, sformat("the function `{}` is not supported", function->name));
  }

  Call call{makefile, split_arguments(body.slice(name_end).trimmed_left(), opener, function->most_arguments),
            where};
  if (call.arguments.size() < function->least_arguments) {
    makefile.fail(where, sformat("too few arguments to `{}`", function->name));
  }
  if (function->expands_arguments) {
    for (TracedText& argument : call.arguments) argument = makefile.expand(argument);
  }
  return function->apply(call);
}

}  // namespace linkcheck
