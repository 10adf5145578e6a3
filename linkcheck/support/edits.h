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

}  // namespace linkcheck
