// Characters that web pages and word processors put in the place of plain ones.
#pragma once

#include <array>
#include <string_view>

namespace linkcheck {

struct Lookalike {
  std::string_view pasted;
  std::string_view plain;
  std::string_view name;
};
inline constexpr auto kLookalikes = std::to_array<Lookalike>({{"\u2010", "-", "a typographic hyphen"},
                                                              {"\u2011", "-", "a no-break hyphen"},
                                                              {"\u2013", "-", "an en dash"},
                                                              {"\u2014", "--", "an em dash"},
                                                              {"\u2212", "-", "a minus sign"},
                                                              {"\u2018", "'", "a curly quote"},
                                                              {"\u2019", "'", "a curly quote"},
                                                              {"\u201c", "\"", "a curly quote"},
                                                              {"\u201d", "\"", "a curly quote"},
                                                              {"\u00b4", "'", "an accent"},
                                                              {"\u2032", "'", "a prime"},
                                                              {"\u00ab", "\"", "an angle quote"},
                                                              {"\u00bb", "\"", "an angle quote"},
                                                              {"\ufeff", "", "a byte-order mark"},
                                                              {"\u00a0", " ", "a no-break space"},
                                                              {"\u200b", "", "a zero-width space"},
                                                              {"\r", "", "a carriage return"}});

}  // namespace linkcheck
