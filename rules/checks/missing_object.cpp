#include "linkcheck/subject/c_source.h"
#include "rules/checks/checks.h"

namespace rules {

const Rule kMissingObject{
    "missing-object",
    "An object or source file beside the build defines the symbols, and is not on the line.",
    "A Fortran module has an object as well as a .mod file. A module named `cublas` gives the "
    "symbol `cublas_` (PGI, NVHPC), `__cublas_MOD_*` (gfortran) or `cublas_mp_*` "
    "(Intel), which look like a library's.",
    "Add the object, or its source.",
    "Adding or reordering -lcublas: the symbol is not cuBLAS's.",
    Rule::Symbols::Undefined};

namespace {

/// The symbols that a source file will define, as far as its text tells.
class SourceDefinitions {
 public:
  SourceDefinitions(std::string_view text, bool fortran) : fortran_(fortran) {
    std::vector<Preprocessed::Line> code;
    for (const std::string& line : split(text, '\n')) {
      const Strings words = split_blanks(replace_all(to_lower(line), "(", " "));
      if (words.size() > 1 && matches_any("module subroutine", words[0]) && words[1] != "procedure")
        units_.push_back(words[1]);
      if (!trim(line).starts_with('#')) code.push_back({0, line.substr(0, line.find("//"))});
    }
    if (!fortran) units_ = outline(code).definitions;
  }

  bool defines(const std::string& symbol) const {
    const std::string plain = demangle(symbol);
    return contains(units_, fortran_ ? fortran_module_of(symbol) : plain.substr(0, plain.find('(')));
  }

 private:
  bool fortran_;
  Strings units_;
};

/// The objects beside the build that are not on the line, then the sources.
Strings nearby_files(Replay& replay) {
  const Command& command = *replay.command();
  Strings folders{""};
  Strings on_line;
  for (const Argument& argument : command.arguments) {
    const bool own = argument.kind == Argument::Kind::Source || argument.text.ends_with(".o");
    if (own && argument.text.contains('/')) add_once(folders, folder_of(argument.text));
    if (matches_any("-[IJ]*", argument.text)) add_once(folders, argument.text.substr(2));
    if (own) {
      on_line.push_back(
          tidy_path(join_path(command.folder, argument.text.substr(0, argument.text.rfind('.')))));
    }
  }
  std::sort(on_line.begin(), on_line.end());
  Strings files;
  for (const std::string_view patterns : {"*.o", "*.c *.cc *.cpp *.cu *.cuf *.[fF] *.[fF][09][0358]"}) {
    for (const std::string& folder : folders) {
      for (const std::string& name : replay.files().root().list(join_path(command.folder, folder))) {
        const std::string path = join_path(folder, name);
        const std::string stem = tidy_path(join_path(command.folder, path.substr(0, path.rfind('.'))));
        if (matches_any(patterns, name) && !std::binary_search(on_line.begin(), on_line.end(), stem))
          files.push_back(path);
      }
    }
  }
  return files;
}

Edit add_before_users(Replay& replay, const std::string& path) {
  const Editor& editor = replay.editor();
  // A module's source must be compiled before the sources that use it, and every object must come before the
  // libraries.
  const Argument* first = find_first(replay.command()->arguments, [](const Argument& argument) {
    return argument.kind != Argument::Kind::Option && argument.span;
  });
  return first != nullptr ? editor.insert_before(first->span, editor.spell({path})) : Edit();
}

Finding finding_for(Replay& replay, const Unexplained& claimed, std::string message) {
  const LinkResult& link = *replay.link();
  Finding finding{.rule = &kMissingObject,
                  .message = std::move(message),
                  .span = claimed[0].user == kNobody ? Span() : link.input_of(claimed[0].user).item.span,
                  .symbols = names_of(claimed)};
  const std::string module = fortran_module_of(claimed[0].name);
  if (replay.command()->has("-l" + module)) {
    finding.notes.push_back(
        sformat("this is a symbol of your Fortran module `{0}`, and has nothing to do with `-l{0}`", module));
  }
  return finding;
}

/// With no file to prove it, the symbol's shape may still tell.
void explain_by_shape(Replay& replay, Unexplained& symbols, Findings& findings) {
  const Unexplained claimed = claim(symbols, [&](const UndefinedSymbol& symbol) {
    const std::string module = fortran_module_of(symbol.name);
    if (module.empty() || owner_of_symbol(symbol.name).known() || module.starts_with("mpi")) return false;
    return replay.command()->has("-l" + module) ||
           replay.files().root().exists(join_path(replay.command()->folder, module + ".mod"));
  });
  if (claimed.empty()) return;
  const std::string module = fortran_module_of(claimed[0].name);
  findings.push_back(finding_for(
      replay, claimed, sformat("the object of the Fortran module `{}` is not on the link line", module)));
  findings.back().advice = sformat("add the object that was compiled with {0}.mod, usually {0}.o", module);
}

}  // namespace

void explain_by_missing_object(Replay& replay, Unexplained& symbols, Findings& findings) {
  // A build that compiles its own sources also says which objects it has.
  if (symbols.empty() || !replay.build().compiles().empty()) return;
  for (const std::string& path : nearby_files(replay)) {
    const File& file = replay.files().open(join_path(replay.command()->folder, path));
    const bool object = path.ends_with(".o");
    if (symbols.empty() || (object && file.target != replay.link()->target)) continue;
    const SourceDefinitions source(object ? "" : file.bytes, is_fortran_source(path));
    const auto defines = [&](const std::string& name) {
      return object ? file.defines(name) : source.defines(name);
    };
    const bool another_program = defines("main") && replay.link()->provider_of("main") != nullptr;
    // A stub of a well-known routine beside the build is not what was meant.
    const Unexplained claimed = claim(symbols, [&](const UndefinedSymbol& symbol) {
      const SymbolOwner owner = owner_of_symbol(symbol.name);
      return !another_program &&
             (!owner.known() || (owner.family != nullptr && owner.family->files.empty())) &&
             defines(symbol.name);
    });
    if (claimed.empty()) continue;
    Finding finding = finding_for(replay, claimed,
                                  sformat("{} defines {} that {} needs, but is not on the link line", path,
                                          counted(claimed.size(), "symbol"), user_name(replay, claimed[0])));
    finding.files = {path};
    finding.subject = path;
    finding.advice = "compile it and add its object";
    finding.candidates = offer({{.summary = sformat("add `{}`", replay.editor().spell({path})),
                                 .edits = {add_before_users(replay, path)}}});
    findings.push_back(std::move(finding));
  }
  explain_by_shape(replay, symbols, findings);
}

}  // namespace rules
