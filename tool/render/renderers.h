#pragma once

#include <string>

#include "tool/result.h"

namespace tool {

std::string render_text(const Result& result, bool colour);
std::string render_json(const Result& result, bool ok);

/// A unified diff that `patch` takes.
std::string render_diff(const std::string& name, std::string_view before, std::string_view after);

}  // namespace tool
