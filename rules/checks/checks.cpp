#include "rules/checks/checks.h"

namespace rules {

Strings names_of(const Unexplained& symbols) {
  Strings names;
  for (const UndefinedSymbol& symbol : symbols) names.push_back(symbol.name);
  return names;
}

std::string user_name(Replay& replay, const UndefinedSymbol& symbol) {
  const LinkResult& link = *replay.link();
  if (symbol.user == kNobody || replay.build().own_code().empty()) return link.name_of(symbol.user);
  const File& file = *link.input_of(symbol.user).file;
  const bool own = (file.planned && !file.is_shared_library()) ||
                   matches_any("libhpl.a HPL_*.o", base_name(file.real_path));
  return own ? replay.build().own_code() : link.name_of(symbol.user);
}

Span library_that_needs(const LinkResult& link, const UndefinedSymbol& symbol) {
  if (symbol.user == kNobody) return {};
  const LinkInput& input = link.input_of(symbol.user);
  return input.file->archive || input.file->is_shared_library() ? input.item.span : Span();
}

void note_unset_variable(Replay& replay, Span word, Finding& finding) {
  if (const Reference* variable = replay.editor().environment_behind(word);
      variable != nullptr && !variable->origin)
    finding.notes.push_back(variable->name + " is not set; is a `module load` missing?");
}

}  // namespace rules
