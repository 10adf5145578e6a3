// Sets of edits to the user's text, and how positions move under them.
#pragma once

#include <optional>
#include <vector>

#include "linkcheck/support/source.h"

namespace linkcheck {

/// The edits in the form that Sources::apply() takes: sorted, with overlapping removals merged. None if they
/// cannot all be made, because one has no span or two would write different text in one place.
std::optional<std::vector<Edit>> normalised(std::vector<Edit> edits);

struct EarlierSpan {
  Span span;
  /// The later span starts in text that an edit wrote. `span` then starts where the replaced text did.
  bool was_written = false;
};

/// Where a span of the edited text lay before these normalised edits were made.
EarlierSpan before_edits(Span span, const std::vector<Edit>& edits);

/// A change to a line of a tree's sources or makefiles. `fix` prints it, and `build` applies it to its copy.
struct SourceEdit {
  std::string file;
  int line = 0;
  std::string from;
  std::string to;
};

/// The text of `file` after those of the edits that concern it.
std::string with_source_edits(std::string_view text, const std::string& file,
                              const std::vector<SourceEdit>& edits);

}  // namespace linkcheck
