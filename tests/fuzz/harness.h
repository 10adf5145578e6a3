// One function for each parser, which takes any bytes. libFuzzer and the seeded test drive the same
// functions.
#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

namespace tests {

/// Each returns whether the parser accepted the bytes. Any exception that comes out is a fault.
bool try_elf(std::string_view bytes);
bool try_fatbin(std::string_view bytes);
bool try_cache(std::string_view bytes);
bool try_script(std::string_view text);
bool try_make(std::string_view text);
bool try_log(std::string_view text);
bool try_dat(std::string_view text);
bool try_image(std::string_view bytes);

struct Harness {
  std::string_view name;  ///< Also the folder of its seeds.
  bool (*run)(std::string_view);
};

constexpr std::array<Harness, 8> kHarnesses{{{"elf", try_elf},
                                             {"image", try_image},
                                             {"make", try_make},
                                             {"script", try_script},
                                             {"log", try_log},
                                             {"dat", try_dat},
                                             {"cache", try_cache},
                                             {"fatbin", try_fatbin}}};

/// For what the callers of a parser rely on.
inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

}  // namespace tests
