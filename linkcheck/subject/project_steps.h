// A project with any number of links. Its sources are compiled one by one, with their own flags.
#pragma once

#include <functional>
#include <span>

#include "linkcheck/make/step.h"
#include "linkcheck/subject/subject.h"

namespace linkcheck {

/// Adds what a step other than a link makes to the subject's planned files. Throws Error if a source does
/// not compile.
void plan_step(Machine& machine, const MakeStep& step, Subject& planned);

/// Gets a link and its command as a subject, with the files of the earlier steps planned. Returns what the
/// link makes.
using LinkVisitor = std::function<std::shared_ptr<const Binary>(const MakeStep&, Subject)>;
void for_each_link(Machine& machine, std::span<const MakeStep> steps, const LinkVisitor& visit);

}  // namespace linkcheck
