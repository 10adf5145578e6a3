#include "linkcheck/image/start_script.h"

#include <optional>

namespace linkcheck {
namespace {

/// Linux starts no program with a longer variable.
constexpr std::size_t kLongestValue = 128 << 10;
constexpr int kDeepestNesting = 16;

/// None if only a shell could tell it.
using Value = std::optional<std::string>;

class StartScript {
 public:
  StartScript(std::string_view text, Root& root, Environment& environment)
      : rest_(text), root_(root), environment_(environment) {}

  void follow() {
    while (!rest_.empty()) {
      if (take("&&")) {
        short_circuited_ = !succeeded_;
      } else if (take("||")) {
        short_circuited_ = succeeded_;
      } else if (rest_[0] == '#') {
        skip_to('\n');
      } else if (kSeparators.contains(rest_[0])) {
        rest_.remove_prefix(1);
      } else if (!take("\\\n") && !take_keyword()) {
        take_command();
        short_circuited_ = false;
      }
    }
  }

 private:
  static constexpr std::string_view kSeparators = " \t\n;&|()";

  struct Block {
    bool runs = true;
    bool settled = false;  ///< A branch of it has been taken, or none can be.
  };

  bool take(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    if (found) rest_.remove_prefix(prefix.size());
    return found;
  }

  void skip_to(char end) { rest_.remove_prefix(std::min(rest_.find(end), rest_.size())); }

  std::string_view next_name() const {
    return {rest_.begin(), std::ranges::find_if_not(rest_, is_identifier_char)};
  }

  bool runs() const { return !short_circuited_ && (blocks_.empty() || blocks_.back().runs); }

  bool take_keyword() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kSeparators));
    const bool closes = word == "fi" || word == "done" || word == "esac" || word == "}";
    if (word == "if" || word == "{" || word == "for" || word == "while" || word == "until" ||
        word == "case") {
      const bool follows = runs() && (word == "if" || (word == "{" && !defines_function_));
      blocks_.push_back({.runs = follows, .settled = !follows});
      defines_function_ = short_circuited_ = false;
    } else if (!closes && word != "then" && word != "elif" && word != "else" && word != "do") {
      return false;
    } else if (!blocks_.empty() && closes) {
      blocks_.pop_back();
    } else if (!blocks_.empty()) {
      Block& block = blocks_.back();
      block.runs = !block.settled && (word != "then" || succeeded_);
      block.settled = block.settled || (word == "then" && block.runs);
    }
    rest_.remove_prefix(word.size());
    return true;
  }

  /// Takes one simple command. A plain assignment sees those before it on the line, and one after `export`
  /// does not.
  void take_command() {
    std::vector<Value> words;
    Environment exported;
    while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\t' || !kSeparators.contains(rest_[0]))) {
      if (take(" ") || take("\t") || take("\\\n")) continue;
      if (rest_[0] == '#') break;
      const std::string name(next_name());
      if ((words.empty() || words[0] == "export") && !name.empty() && take(name + '=')) {
        const Value value = take_word(0);
        if (value && runs()) (words.empty() ? environment_ : exported).set(name, *value);
      } else {
        words.push_back(take_word(0));
      }
    }
    for (const auto& [name, value] : exported.variables()) environment_.set(name, value);
    defines_function_ = rest_.starts_with('(') || (!words.empty() && words[0] == "function");
    if (defines_function_ && words.size() > 2 && words.back() == "{") blocks_.push_back({false, true});
    const bool negated = !words.empty() && words[0] == "!";
    if (runs()) succeeded_ = perform({words.begin() + (negated ? 1 : 0), words.end()}) != negated;
  }

  bool perform(const std::vector<Value>& values) {
    Strings words;
    for (const Value& value : values) {
      if (!value) return true;
      words.push_back(*value);
    }
    if (words.empty()) return true;
    if (words[0] == "unset") {
      for (const std::string& name : words) environment_.unset(name);
    }
    if (matches_any("test [[] [[][[]", words[0]))
      return test({words.begin() + 1, words.end() - (words[0] == "test" || words.size() == 1 ? 0 : 1)});
    return words[0] != "false";
  }

  bool test(Strings words) {
    const bool negated = words.size() > 1 && words[0] == "!";
    if (negated) words.erase(words.begin());
    const auto answer = [&](bool holds) { return holds != negated; };
    if (words.size() < 2) return answer(!words.empty() && !words[0].empty());
    if (words.size() == 3 && matches_any("= == !=", words[1]))
      return answer((words[0] == words[2]) == (words[1] != "!="));
    if (words.size() > 2) return true;
    if (matches_any("-z -n", words[0])) return answer(words[1].empty() == (words[0] == "-z"));
    return answer(words[1].starts_with('/') &&
                  (words[0] == "-d" ? root_.is_folder(words[1]) : root_.exists(words[1])));
  }

  /// What follows `$(` or a backtick.
  void skip_substitution(char opener) {
    for (int depth = 1; depth > 0 && !rest_.empty(); rest_.remove_prefix(1))
      depth += rest_[0] == (opener == '(' ? ')' : opener) ? -1 : rest_[0] == opener ? 1 : 0;
  }

  /// What follows a `$`: NAME, {NAME}, or {NAME-word} with any of -, + and =, each with a colon or without.
  Value take_variable(int depth) {
    if (take("(")) {
      skip_substitution('(');
      return std::nullopt;
    }
    const bool braced = take("{");
    const std::string name(next_name());
    take(name);
    if (!braced || take("}")) return name.empty() ? Value() : environment_.get(name);
    const bool is_set = take(":") ? !environment_.get(name).empty() : environment_.has(name);
    const char operation = take("-") ? '-' : take("+") ? '+' : take("=") ? '=' : '?';
    const Value word = depth < kDeepestNesting ? take_word(depth + 1) : Value();
    if (!take("}") || name.empty() || operation == '?') return std::nullopt;
    if (operation == '=' && !is_set && word && runs()) environment_.set(name, *word);
    if (operation == '+') return is_set ? word : "";
    return is_set ? environment_.get(name) : word;
  }

  Value take_word(int depth) {
    const std::string_view ends = depth > 0 ? "}" : kSeparators;
    std::string word;
    bool known = true;
    for (char quote = 0; !rest_.empty() && (quote != 0 || !ends.contains(rest_[0]));) {
      const char c = rest_[0];
      rest_.remove_prefix(1);
      if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
        quote = quote == 0 ? c : '\0';
      } else if (quote == '\'' || !std::string_view("$`\\").contains(c)) {
        word += c;
      } else if (c == '\\') {
        word += take_escaped(quote != 0);
      } else {
        if (c == '`') skip_substitution(c);
        const Value value = c == '$' ? take_variable(depth) : Value();
        known = known && value && word.size() <= kLongestValue;
        if (value && known) word += *value;
      }
    }
    return known && word.size() <= kLongestValue ? Value(word) : Value();
  }

  std::string take_escaped(bool quoted) {
    if (rest_.empty() || take("\n")) return {};
    if (quoted && !std::string_view("$`\\\"").contains(rest_[0])) return "\\";
    std::string character(1, rest_[0]);
    rest_.remove_prefix(1);
    return character;
  }

  std::string_view rest_;
  Root& root_;
  Environment& environment_;
  std::vector<Block> blocks_;
  bool succeeded_ = true;
  bool short_circuited_ = false;
  bool defines_function_ = false;
};

}  // namespace

void follow_start_script(std::string_view script, Root& root, Environment& environment) {
  StartScript(script, root, environment).follow();
}

}  // namespace linkcheck
