// The results as JSON. The file is a whole document from the start and after every test, and it says
// "ok": false until the run has ended well.

#pragma once

#include <string>

#include "hpl/app/output.h"
#include "hpl/app/report.h"

namespace hpl {

class JsonReport {
 public:
  /// Discards the results.
  JsonReport() = default;
  explicit JsonReport(const std::string& path);

  void begin_tests(const Dat& dat, const Platform& platform, const Options& options);
  void add(const TestResult& result);
  /// One of these two comes last.
  void finish(bool ok) const;
  void refuse(const std::string& error) const;

 private:
  void append(const std::string& text) const;
  std::string ending(bool ok, const std::string& error_value) const;
  void end(const std::string& text) const;

  Output output_;
  bool in_tests_ = false;
  bool has_tests_ = false;
};

}  // namespace hpl
