#include "hpl/app/options.h"

#include <algorithm>
#include <cstdlib>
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

/// The enumerator that `names` spells so; none for "auto".
template <class Kind, std::size_t kCount>
std::optional<Kind> parse_kind(const std::string& option, const std::string& value,
                               const char* const (&names)[kCount]) {
  if (value == "auto") return {};
  std::string choices = "auto";
  for (std::size_t i = 0; i < kCount; ++i) {
    if (value == names[i]) return static_cast<Kind>(i);
    choices += format("%s%s", i + 1 < kCount ? ", " : " or ", names[i]);
  }
  throw UsageError(format("%s takes %s, not `%s`", option.c_str(), choices.c_str(), value.c_str()));
}

/// 0 unless the text is a number of up to nine digits.
int to_count(const std::string& text) {
  return text.size() > 9 || text.find_first_not_of("0123456789") != std::string::npos
             ? 0
             : static_cast<int>(std::strtol(text.c_str(), nullptr, 10));
}

int parse_count(const std::string& option, const std::string& value) {
  if (const int count = to_count(value); count > 0) return count;
  throw UsageError(format("%s takes a positive whole number, not `%s`", option.c_str(), value.c_str()));
}

void read_binding(Options& options, const std::string& value) {
  options.binds_near_gpu = value == "auto";
  options.cores.clear();
  if (value == "auto" || value == "none") return;
  for (std::size_t start = 0, end = 0; start <= value.size(); start = end + 1) {
    end = std::min(value.find(':', start), value.size());
    const std::optional<Cores> cores = parse_cores(value.substr(start, end - start));
    if (!cores)
      throw UsageError("--bind takes auto, none or cores for each rank, such as 0-7:8-15, not `" + value +
                       "`");
    options.cores.push_back(*cores);
  }
}

void read_node_grid(Options& options, const std::string& value) {
  options.chooses_node_grid = value == "auto";
  options.node_grid.reset();
  if (value == "auto" || value == "none") return;
  const std::size_t cross = value.find('x');
  const GridShape shape{to_count(value.substr(0, cross)),
                        cross == std::string::npos ? 0 : to_count(value.substr(cross + 1))};
  if (shape.p == 0 || shape.q == 0)
    throw UsageError("--node-grid takes auto, none or a shape such as 2x4, not `" + value + "`");
  options.node_grid = shape;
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
  } else if (name == "--emulate-from") {
    options.emulate_from = parse_count(name, value());
  } else if (name == "--transport") {
    options.transport = parse_kind<TransportKind>(name, value(), kTransportNames);
  } else if (name == "--pivoting") {
    options.tuning.pivoting = parse_kind<Pivoting>(name, value(), kPivotingNames);
  } else if (name == "--blocking") {
    options.tuning.follows_nb = is_second(name, value(), "auto", "nb");
  } else if (name == "--bind") {
    read_binding(options, value());
  } else if (name == "--node-grid") {
    read_node_grid(options, value());
  } else if (name == "--timeout") {
    options.timeout = parse_count(name, value());
  } else if (argument == "--profile") {
    options.profiles = true;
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
  if (options.error.empty() && !options.emulates) {
    if (options.emulate_from > 0) options.error = "--emulate-from needs --fp64=emulated";
    if (options.moduli > 0) options.error = "--moduli needs --fp64=emulated";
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
         "  --fp64=native|emulated\n"
         "                      emulated does the large updates on a GPU's INT8 tensor cores; it is\n"
         "                      faster, and not valid for the TOP500 (default: native)\n"
         "  --moduli N          emulate with N moduli, from 12 to 15; more are more accurate\n"
         "  --emulate-from N    emulate while a rank's part of the matrix is of order N or more\n"
         "  --blocking=auto|nb  nb makes the panels NB wide (default: auto, which chooses)\n"
         "  --pivoting=auto|distributed|gathered\n"
         "                      how the ranks of a process column find a panel's pivots\n"
         "  --transport=auto|nccl|mpi|host|ipc\n"
         "                      how data passes between GPUs; mpi needs a CUDA-aware MPI\n"
         "  --bind=auto|none|CORES:CORES:...\n"
         "                      the cores of a node's ranks (default: auto, near each one's GPU)\n"
         "  --node-grid=auto|none|PxQ\n"
         "                      the part of the process grid that each node holds\n"
         "  --timeout SECONDS   end the job if a rank is silent for so long (default: 600 on\n"
         "                      GPUs, 3600 on CPUs)\n"
         "  --profile           print each rank's time in each phase of a solve\n"
         "  --input FILE        read FILE instead of ./HPL.dat\n"
         "  --json FILE         also write the results to FILE, as JSON\n"
         "  -h, --help          print this and exit\n"
         "\n"
         "Exit status: 0 if every test ran and passed, 2 for a wrong command line, else 1.\n";
}

}  // namespace hpl
