// One symptom, such as an undefined symbol, can have several causes. Each of these checks decides which rule
// applies, and has that rule make the finding.
#pragma once

#include "linkcheck/replay/replay.h"
#include "rules/finding.h"

namespace rules {

void triage_make_faults(Replay& replay, Findings& findings);
void triage_failed_compiles(Replay& replay, Findings& findings);
void triage_side_links(Replay& replay, Findings& findings);
void triage_absent_inputs(Replay& replay, Findings& findings);
void triage_unusable_inputs(Replay& replay, Findings& findings);
void triage_undefined_symbols(Replay& replay, Findings& findings);
void triage_missing_libraries(Replay& replay, Findings& findings);
void triage_unresolved_symbols(Replay& replay, Findings& findings);
void triage_libcuda(Replay& replay, Findings& findings);

}  // namespace rules
