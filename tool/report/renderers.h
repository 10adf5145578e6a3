#pragma once

#include <string>

#include "tool/report/result.h"

namespace tool {

/// The lines that follow a finding's message, such as "help: ...".
Strings remarks_on(const Finding& finding);

std::string render_text(const Result& result, bool colour);
std::string render_json(const Result& result, bool ok);
std::string render_sarif(const Result& result, int status);
std::string render_junit(const Result& result, const Arguments& arguments);

/// A unified diff that `patch` takes.
std::string render_diff(const std::string& name, std::string_view before, std::string_view after);

}  // namespace tool
