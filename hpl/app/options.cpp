#include "hpl/app/options.h"

#include <functional>
#include <stdexcept>

#include "hpl/core/format.h"
#include "hpl/core/modular.h"

namespace hpl {
namespace {

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Whether `value` is the second of the two words that an option takes.
bool is_second(const std::string& option, const std::string& value, const char* first, const char* second) {
  if (value == first || value == second) return value == second;
  throw UsageError(format("%s takes %s or %s, not `%s`", option.c_str(), first, second, value.c_str()));
}

int parse_moduli(const std::string& value) {
  for (int count = kFewestModuli; count <= kMostModuli; ++count) {
    if (value == std::to_string(count)) return count;
  }
  throw UsageError(format("--moduli takes %d to %d, not `%s`", kFewestModuli, kMostModuli, value.c_str()));
}

/// `value` takes the option's value off the command line.
void read_option(Options& options, const std::string& argument, const std::string& name,
                 const std::function<std::string()>& value) {
  if (argument == "--help" || argument == "-h") {
    options.help = true;
  } else if (name == "--input") {
    options.input = value();
  } else if (name == "--json") {
    options.json = value();
  } else if (name == "--backend") {
    options.use_cuda = is_second(name, value(), "cpu", "cuda");
  } else if (name == "--fp64") {
    options.emulates = is_second(name, value(), "native", "emulated");
  } else if (name == "--moduli") {
    options.moduli = parse_moduli(value());
  } else {
    throw UsageError("unknown argument `" + argument + "`");
  }
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string& argument = *next++;
    const std::size_t equals = argument.find('=');
    const std::string name = argument.substr(0, equals);
    const auto value = [&] {
      std::string text = equals != std::string::npos ? argument.substr(equals + 1)
                         : next != arguments.end()   ? *next++
                                                     : "";
      if (text.empty()) throw UsageError(name + " needs a value");
      return text;
    };

    try {
      read_option(options, argument, name, value);
    } catch (const UsageError& error) {
      if (options.error.empty()) options.error = error.what();
    }
  }
  if (options.error.empty() && options.moduli > 0 && !options.emulates)
    options.error = "--moduli needs --fp64=emulated";
  return options;
}

std::string usage() {
  return std::string(
             "Usage: mpirun -np RANKS xhpl [OPTION]...\n"
             "Solves the dense linear systems that HPL.dat describes, and reports the rate.\n"
             "\n"
             "  --backend=cpu|cuda  where to compute (default: ") +
         (kBuiltWithCuda ? "cuda" : "cpu; this xhpl was built without CUDA") +
         ")\n"
         "  --fp64=native|emulated\n"
         "                      emulated does the large updates on a GPU's INT8 tensor cores; it is\n"
         "                      faster, and not valid for the TOP500 (default: native)\n"
         "  --moduli N          emulate with N moduli, from 12 to 15; more are more accurate\n"
         "  --input FILE        read FILE instead of ./HPL.dat\n"
         "  --json FILE         also write the results to FILE, as JSON\n"
         "  -h, --help          print this and exit\n"
         "\n"
         "Exit status: 0 if every test ran and passed, 2 for a wrong command line, else 1.\n";
}

}  // namespace hpl
