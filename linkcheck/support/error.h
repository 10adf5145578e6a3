#pragma once

#include <stdexcept>

namespace linkcheck {

/// The input cannot be analysed, or the request cannot be carried out. The message names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace linkcheck
