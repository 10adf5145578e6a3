#include "hpl/app/options.h"

namespace hpl {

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

    if (argument == "--help" || argument == "-h") {
      options.help = true;
    } else if (name == "--input") {
      options.input = value();
    } else if (name == "--json") {
      options.json = value();
    } else if (name == "--backend") {
      const std::string backend = value();
      if (backend != "cpu" && backend != "cuda") {
        throw UsageError("unknown back end `" + backend + "`; there are cpu and cuda");
      }
      options.use_cuda = backend == "cuda";
    } else {
      throw UsageError("unknown argument `" + argument + "`");
    }
  }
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
         "  --input FILE        read FILE instead of ./HPL.dat\n"
         "  --json FILE         also write the results to FILE, as JSON\n"
         "  -h, --help          print this and exit\n"
         "\n"
         "Exit status: 0 if every test ran and passed, 2 for a wrong command line, else 1.\n";
}

}  // namespace hpl
