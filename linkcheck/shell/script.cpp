#include "linkcheck/shell/script.h"

#include <span>

#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr int kDeepestNesting = 100;
constexpr std::string_view kKeywords = "if then elif else fi for do done { } !";
/// What only a real shell can do. No program has these names, so they cannot be steps of their own.
constexpr std::string_view kShellOnly = "while until case . source eval exec command trap ulimit umask wait";
constexpr std::string_view kClosers = ") then elif else fi do done }";

/// An operator, a keyword, or the whole text of a simple command.
struct Token {
  std::string mark;  ///< Empty for a simple command.
  TracedText text;
};

/// The position after the character at `at`, or after the quotation or substitution that starts there.
std::size_t skip_unit(std::string_view text, std::size_t at) {
  if (text[at] == '\\') return std::min(at + 2, text.size());
  if (text[at] == '\'') return std::min(text.find('\'', at + 1), text.size() - 1) + 1;
  const bool substitution = text.substr(at, 2) == "$(";
  if (!substitution && text[at] != '"' && text[at] != '`') return at + 1;
  const char closer = substitution ? ')' : text[at];
  int depth = 1;
  for (at += substitution ? 2 : 1; at < text.size() && depth > 0; at += text[at] == '\\' ? 2 : 1)
    depth += static_cast<int>(substitution && text[at] == '(') - static_cast<int>(text[at] == closer);
  return std::min(at, text.size());
}

/// The length of a redirection at `at` that leaves no file behind; 0 if there is none.
std::size_t harmless_redirection(std::string_view text, std::size_t at) {
  for (const std::string_view form : {">/dev/null", "> /dev/null", ">&1", ">&2"}) {
    if (text.substr(at).starts_with(form)) return form.size();
  }
  return 0;
}

std::vector<Token> tokenise(const TracedText& line) {
  const std::string_view text = line.text();
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t\n;()"));
    std::size_t end = at + 1;
    if (rest[0] == ' ' || rest[0] == '\t' || rest.starts_with("\\\n")) {
      end = skip_unit(text, at);
    } else if (rest[0] == '#') {
      end = std::min(text.find('\n', at), text.size());
    } else if (rest.starts_with("&&") || rest.starts_with("||")) {
      tokens.push_back({std::string(rest.substr(0, 2))});
      end = at + 2;
    } else if (std::string_view(";\n()|&<>").contains(rest[0])) {
      tokens.push_back({std::string(1, rest[0] == '\n' ? ';' : rest[0])});
    } else if (matches_any(kKeywords, word) || matches_any(kShellOnly, word)) {
      tokens.push_back({std::string(word)});
      end = at + word.size();
    } else {
      for (end = at; end < text.size();) {
        const std::size_t redirection = text[end] == '>' ? harmless_redirection(text, end) : 0;
        if (redirection == 0 && (std::string_view(";\n()|&<>").contains(text.substr(end, 1)) ||
                                 (text[end] == '#' && is_blank(text[end - 1]))))
          break;
        end = redirection > 0 ? end + redirection : skip_unit(text, end);
      }
      tokens.push_back({{}, line.slice(at, end)});
    }
    at = end;
  }
  return tokens;
}

/// What a subshell gets a copy of.
struct State {
  Place place;
  Environment unexported;
  bool exits_on_error = false;
  bool has_exited = false;
  int status = 0;
};

/// Parses and runs at once. A part that is not `active` is only parsed.
class Interpreter {
 public:
  Interpreter(const TracedText& line, const ScriptHost& host)
      : line_(line), tokens_(tokenise(line)), host_(host) {}

  int run(const Place& place) {
    State state{place};
    list(state, true);
    if (next_ < tokens_.size()) fail();
    return state.status;
  }

 private:
  [[noreturn]] void fail() const {
    throw Error(sformat("the shell finds a syntax error in: {}", join(split_blanks(line_.text()))));
  }

  bool take(std::string_view mark) {
    const bool found = next_ < tokens_.size() && tokens_[next_].mark == mark;
    next_ += found ? 1 : 0;
    return found;
  }

  void expect(std::string_view mark) {
    if (!take(mark)) fail();
  }

  void list(State& state, bool active, bool is_condition = false) {
    if (++depth_ > kDeepestNesting) fail();
    while (next_ < tokens_.size() &&
           (tokens_[next_].mark.empty() || !matches_any(kClosers, tokens_[next_].mark))) {
      if (take(";")) continue;
      command(state, active);
      for (bool on_success = false; (on_success = take("&&")) || take("||");)
        command(state, active && (state.status == 0) == on_success);
      if (active && !is_condition && state.exits_on_error && state.status != 0) state.has_exited = true;
    }
    --depth_;
  }

  void command(State& state, bool active) {
    active = active && !state.has_exited;
    const bool negated = take("!");
    if (take("(")) {
      State subshell = state;
      list(subshell, active);
      expect(")");
      state.status = subshell.status;
    } else if (take("{")) {
      list(state, active);
      expect("}");
    } else if (take("if")) {
      conditional(state, active);
    } else if (take("for")) {
      loop(state, active);
    } else {
      expect("");
      if (active) state.status = simple_command(words_of(tokens_[next_ - 1], state), state);
    }
    if (active && negated) state.status = static_cast<int>(state.status == 0);
  }

  void conditional(State& state, bool active) {
    do {
      list(state, active, true);
      const bool holds = active && state.status == 0;
      if (active) state.status = 0;
      expect("then");
      list(state, holds);
      active = active && !holds;
    } while (take("elif"));
    if (take("else")) list(state, active);
    expect("fi");
  }

  void loop(State& state, bool active) {
    expect("");
    const Strings head = active ? texts_of(words_of(tokens_[next_ - 1], state)) : Strings();
    while (take(";")) continue;
    expect("do");
    const std::size_t body = next_;
    list(state, false);
    // The head is `NAME in WORD...`.
    for (std::size_t index = 2; index < head.size(); ++index) {
      state.unexported.set(head[0], head[index]);
      next_ = body;
      list(state, true);
    }
    expect("done");
  }

  Words words_of(const Token& token, const State& state) const {
    ShellContext context{.folder = state.place.folder, .match = host_.match};
    if (token.text.text().contains('$') || token.text.text().contains('`') ||
        token.text.text().contains('~')) {
      context.environment = state.place.environment;
      for (const auto& [name, value] : state.unexported.variables()) context.environment.set(name, value);
    }
    context.substitute = [&](const std::string& script) {
      return host_.substitute(script, {context.folder, context.environment});
    };
    const std::vector<Words> commands = split_commands(token.text, context);
    return commands.empty() ? Words() : commands[0];
  }

  int simple_command(const Words& words, State& state) const {
    const Strings texts = texts_of(words);
    if (std::ranges::all_of(texts,
                            [](const std::string& text) { return matches_any("[A-Za-z_]*=*", text); })) {
      for (const std::string& text : texts) state.unexported.assign(text);
    } else if (texts[0] == "export") {
      for (const std::string& text : texts) {
        if (text.contains('=')) state.place.environment.assign(text);
      }
    } else if (texts[0] == "unset") {
      for (const std::string& name : std::span(texts).subspan(1)) {
        state.place.environment.unset(name);
        state.unexported.unset(name);
      }
    } else if (texts[0] == "set") {
      state.exits_on_error = state.exits_on_error || matches_any("-*e*", texts.back());
    } else if (texts[0] == "exit") {
      state.has_exited = true;
      return texts.size() > 1 ? static_cast<int>(leading_number(texts[1])) : state.status;
    } else if (texts[0] == "cd" && texts.size() > 1) {
      const std::string folder = host_.enter(join_path(state.place.folder, texts[1]));
      if (folder.empty()) return 1;
      state.place.folder = folder;
    } else {
      return host_.run(words, state.place);
    }
    return 0;
  }

  const TracedText& line_;
  std::vector<Token> tokens_;
  const ScriptHost& host_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

bool is_plain_script(const TracedText& line) {
  return std::ranges::none_of(tokenise(line), [](const Token& token) {
    return matches_any("| & < >", token.mark) || matches_any(kShellOnly, token.mark);
  });
}

int run_script(const TracedText& line, const Place& place, const ScriptHost& host) {
  return Interpreter(line, host).run(place);
}

}  // namespace linkcheck
