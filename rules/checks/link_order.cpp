#include <map>
#include <set>
#include "rules/checks/checks.h"
#include "rules/fixes/shared_fixes.h"

namespace rules {

const Rule kLinkOrder{
    "link-order",
    "The library that defines a symbol is on the line, but before the file that needs it.",
    "GNU ld and gold take from an archive only what is undefined when they reach it, and with --as-needed, "
    "the default on Debian and Ubuntu, ld treats shared libraries "
    "likewise. In a Make.<arch>, LINKFLAGS comes before the objects.",
    "Put each library after its users. Group only archives that need each other.",
    "Grouping or whole-archiving everything, which hides a second BLAS.",
    Rule::Symbols::Undefined};

namespace {

/// Positions on the line, and for each the positions that it takes symbols from.
using Needs = std::map<std::size_t, std::set<std::size_t>>;

/// Learnt from the same link with everything in one group, where order does not matter.
Needs find_needs(Replay& replay) {
  LinkerLine line = replay.link()->line;
  line.items.insert(line.items.begin(), {LinkItem::Kind::GroupStart});
  line.items.push_back({LinkItem::Kind::GroupEnd});
  const LinkResult link = replay.relink(std::move(line));
  Needs needs;
  for (const Contributor& user : link.contributors) {
    const LinkInput& input = link.inputs[user.input];
    for (const Symbol& symbol : input.indirect ? std::vector<Symbol>() : user.binary->symbols()) {
      const LinkInput* provider =
          symbol.state == SymbolState::Undefined && !symbol.weak ? link.provider_of(symbol.name) : nullptr;
      if (provider != nullptr && !provider->indirect && provider->position != input.position)
        needs[input.position - 1].insert(provider->position - 1);
    }
  }
  return needs;
}

bool leads_to(const Needs& needs, std::size_t from, std::size_t to, const std::set<std::size_t>& within) {
  std::vector<std::size_t> reached{from};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const auto found = needs.find(reached[next]);
    for (const std::size_t position : found != needs.end() ? found->second : std::set<std::size_t>()) {
      if (within.contains(position)) add_once(reached, position);
    }
  }
  return contains(reached, to);
}

/// The libraries to move, and the position that they must come after.
struct Move {
  std::set<std::size_t> libraries;
  std::size_t after = 0;
};

Move plan_move(const LinkResult& link, const Needs& needs, std::set<std::size_t> misplaced) {
  const auto order_matters = [&](std::size_t position) {
    return find_first(link.inputs, [&](const LinkInput& input) {
             return input.position == position && input.item.span &&
                    ((input.file->archive && !input.item.state.whole_archive) ||
                     (input.file->is_shared_library() && !input.read));
           }) != nullptr;
  };
  Move move{std::move(misplaced)};
  for (std::pair<std::size_t, std::size_t> before; before != std::pair(move.libraries.size(), move.after);) {
    before = {move.libraries.size(), move.after};
    for (const auto& [user, providers] : needs) {
      for (const std::size_t provider : providers) {
        if (move.libraries.contains(provider)) move.after = std::max(move.after, user);
        if (move.libraries.contains(user) && provider <= move.after && order_matters(provider))
          move.libraries.insert(provider);
      }
    }
  }
  return move;
}

/// Users before providers, otherwise as they were; archives that need each other come as one group.
std::vector<std::vector<std::size_t>> sort_libraries(const Needs& needs, std::set<std::size_t> left) {
  std::vector<std::vector<std::size_t>> groups;
  while (!left.empty()) {
    const std::size_t first = *std::find_if(left.begin(), left.end(), [&](std::size_t candidate) {
      return std::none_of(left.begin(), left.end(), [&](std::size_t other) {
        return leads_to(needs, other, candidate, left) && !leads_to(needs, candidate, other, left);
      });
    });
    std::vector<std::size_t>& group = groups.emplace_back();
    std::copy_if(left.begin(), left.end(), std::back_inserter(group),
                 [&](std::size_t other) { return leads_to(needs, other, first, left); });
    for (const std::size_t position : group) left.erase(position);
  }
  return groups;
}

/// Each library as it is written, so that variables stay variables.
std::string spell_libraries(Replay& replay, const std::vector<std::vector<std::size_t>>& groups) {
  const Editor& editor = replay.editor();
  Strings texts;
  for (const std::vector<std::size_t>& group : groups) {
    if (group.size() > 1) texts.push_back(editor.spell(for_linker(replay, {"--start-group"})));
    for (const std::size_t position : group) {
      const LinkItem& item = replay.link()->line.items[position];
      const bool forced_static = item.kind == LinkItem::Kind::Library && item.state.static_only &&
                                 !replay.link()->line.static_output && !item.name.starts_with(':');
      const std::string text = forced_static ? editor.spell({"-l:lib" + item.name + ".a"})
                                             : std::string(replay.subject().sources.text_of(item.span));
      if (texts.empty() || texts.back() != text) texts.push_back(text);
    }
    if (group.size() > 1) texts.push_back(editor.spell(for_linker(replay, {"--end-group"})));
  }
  return join(texts);
}

Fixes reorder(Replay& replay, const std::set<std::size_t>& misplaced) {
  const Editor& editor = replay.editor();
  const std::vector<LinkItem>& items = replay.link()->line.items;
  const Needs needs = find_needs(replay);
  const Move move = plan_move(*replay.link(), needs, misplaced);
  const std::string text = spell_libraries(replay, sort_libraries(needs, move.libraries));
  const Span anchor = items[move.after].span;
  Fix fix{.summary = sformat(
              "put `{}` after {}", text,
              !editor.is_among_libraries(anchor) ? "the objects" : "`" + items[move.after].spelling() + "`")};
  for (const std::size_t position : move.libraries) {
    if (position != move.after) fix.edits.push_back(editor.remove(items[position].span));
  }
  if (move.libraries.contains(move.after)) {
    fix.summary = sformat("write `{}`", text);
    fix.edits.push_back({anchor, text});
  } else if (editor.is_among_libraries(anchor)) {
    fix.edits.push_back(editor.insert_after(anchor, text));
  } else {
    fix.edits.push_back(editor.prepend_libraries(text));
  }
  return {fix};
}

}  // namespace

void explain_by_link_order(Replay& replay, Unexplained& symbols, Findings& findings) {
  const LinkResult& link = *replay.link();
  std::vector<const LinkInput*> providers;
  const Unexplained claimed = claim(symbols, [&](const UndefinedSymbol& symbol) {
    const LinkInput* provider = find_first(link.inputs, [&](const LinkInput& input) {
      const bool passed_over = input.file->archive || (input.file->is_shared_library() && !input.read);
      const bool earlier = symbol.user != kNobody && input.position < link.input_of(symbol.user).position;
      return passed_over && earlier && !input.indirect && !symbol.hidden_in_output &&
             input.file->defines(symbol.name);
    });
    if (provider != nullptr) add_once(providers, provider);
    return provider != nullptr;
  });
  if (claimed.empty()) return;

  Finding finding{.rule = &kLinkOrder,
                  .span = providers[0]->item.span,
                  .label = "nothing needs it yet",
                  .advice = "put each library after the files that need it",
                  .symbols = names_of(claimed)};
  Strings spellings;
  std::set<std::size_t> misplaced;
  for (const LinkInput* provider : providers) {
    add_once(spellings, "`" + link.line.items[provider->position].spelling() + "`");
    finding.files.push_back(provider->path);
    misplaced.insert(provider->position);
  }
  finding.message =
      sformat("{} {} before {}, which needs {}", some_of(spellings), spellings.size() == 1 ? "comes" : "come",
              user_name(replay, claimed[0]), spellings.size() == 1 ? "it" : "them");
  if (!providers[0]->file->archive) {
    finding.notes.emplace_back(
        "this driver passes --as-needed, so ld drops a shared library that nothing needs yet");
  }
  finding.candidates = [&replay, misplaced] { return reorder(replay, misplaced); };
  findings.push_back(std::move(finding));
}

}  // namespace rules
