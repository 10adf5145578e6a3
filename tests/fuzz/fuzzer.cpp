// libFuzzer's entry. HARNESS names the parser; scripts/fuzz sets it.
#include <cstdint>

#include "linkcheck/support/environment.h"
#include "tests/fuzz/harness.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace linkcheck;
  static const std::string name = Environment::of_this_process().get("HARNESS");
  const tests::Harness* harness =
      find_first(tests::kHarnesses, [](const tests::Harness& candidate) { return candidate.name == name; });
  tests::require(harness != nullptr, "HARNESS names a harness");
  harness->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
