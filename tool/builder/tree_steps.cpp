#include "tool/builder/tree_steps.h"

#include "linkcheck/support/path.h"

namespace tool {

using namespace linkcheck;

namespace {

/// The simple commands of a recipe. `$(MAKE)` comes back as `make`, and any other variable as its name too.
std::vector<Strings> commands_of(std::string recipe) {
  for (std::string name; !(name = between(recipe, "$(", ")")).empty();)
    recipe = replace_all(recipe, "$(" + name + ")", to_lower(name));
  recipe.erase(0, recipe.find_first_not_of(" \t@+-"));
  std::replace_if(recipe.begin(), recipe.end(), [](char c) { return has_text("&|()", {&c, 1}); }, ';');
  std::vector<Strings> commands;
  for (const std::string& command : split(recipe, ';')) {
    Strings words = split_blanks(command);
    if (!words.empty() && matches_any("do then else", words[0])) words.erase(words.begin());
    if (!words.empty()) commands.push_back(std::move(words));
  }
  return commands;
}

bool is_stock_command(Root& root, const std::string& top, const Strings& leaves, const Strings& words) {
  const auto is_made = [&](const std::string& word) {
    const std::string folder = tidy_path(replace_all(replace_all(word, "topdir/", ""), "/arch", ""));
    return folder == "src/cuda" || contains(leaves, folder) || !root.is_folder(join_path(top, folder));
  };
  if (matches_any("cd make", words[0])) return std::all_of(words.begin() + 1, words.end(), is_made);
  if (matches_any("cp ln_s ln", words[0])) return matches_any("*Makefile *Make.inc", words.back());
  const bool writes = has_text(join(words), ">");
  return !writes && matches_any("mkdir rm echo for done if fi exit true #*", words[0]);
}

}  // namespace

Strings sources_of(Root& root, const std::string& top) {
  Strings folders{top + "/makes"};
  for (const char* half : {"src", "testing"}) {
    for (const std::string& name : root.list(join_path(top, half)))
      folders.push_back(sformat("{}/{}/{}", top, half, name));
  }
  Strings paths;
  for (const std::string& folder : folders) {
    if (!root.is_folder(folder)) continue;
    for (const std::string& name : root.list(folder)) {
      const std::string path = join_path(folder, name);
      const bool product = has_text(name, ".so") ||
                           (name.ends_with(".o") && root.exists(path.substr(0, path.size() - 1) + "c"));
      if (root.is_file(path) && !product) paths.push_back(path);
    }
  }
  return paths;
}

Strings leaves_of(Root& root, const std::string& top) {
  Strings leaves;
  for (const char* half : {"src", "testing"}) {
    for (const std::string& name : root.list(join_path(top, half))) {
      if (root.is_file(sformat("{}/makes/Make.{}", top, name)) && !matches_any("cuda test gesv units", name))
        leaves.push_back(join_path(half, name));
    }
  }
  std::stable_partition(leaves.begin(), leaves.end(),
                        [](const std::string& leaf) { return leaf != "testing/ptest"; });
  return leaves;
}

Strings steps_left_out(Root& root, const std::string& top) {
  const Strings leaves = leaves_of(root, top);
  const Strings called = split_blanks(root.read_text(top + "/Makefile").value_or(""));
  const std::string text = replace_all(root.read_text(top + "/Make.top").value_or(""), "\r\n", "\n");
  Strings sentences;
  bool builds = false;  // Whether the Makefile calls the present rule, other than to clean.
  for (const std::string& line : split(replace_all(text, "\\\n", " "), '\n')) {
    if (!line.starts_with('\t')) {
      const std::string target(trim(line.substr(0, line.find(':'))));
      if (has_text(line, ":") && !line.starts_with('#'))
        builds = contains(called, target) && !has_text(target, "clean");
      continue;
    }
    const std::vector<Strings> commands = commands_of(line);
    const auto is_stock = [&](const Strings& words) { return is_stock_command(root, top, leaves, words); };
    if (!builds || trim(line).starts_with('#') || std::all_of(commands.begin(), commands.end(), is_stock))
      continue;
    sentences.push_back(sformat(
        "this step of Make.top was not taken: `{}`; for a build with it, use `hpl-doctor fix` and then make",
        join(split_blanks(line))));
  }
  return sentences;
}

}  // namespace tool
