#include "hpl/comm/transport_choice.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include "hpl/comm/nccl.h"
#include "hpl/core/buffer.h"
#include "hpl/core/format.h"
#include "hpl/core/wait.h"
#include "hpl/cpu/host.h"

namespace hpl {
namespace {

/// While one lives, a segmentation fault is reported as what it then means.
class GpuPointerGuard {
 public:
  GpuPointerGuard() {
    struct sigaction action{};
    action.sa_handler = explain;
    sigaction(SIGSEGV, &action, &previous_);
  }
  GpuPointerGuard(const GpuPointerGuard&) = delete;
  GpuPointerGuard& operator=(const GpuPointerGuard&) = delete;
  ~GpuPointerGuard() { sigaction(SIGSEGV, &previous_, nullptr); }

 private:
  static void explain(int /*signal*/) {
    constexpr char kMessage[] =
        "HPL ERROR: this MPI cannot read GPU memory; use --transport=nccl or --transport=host\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage, sizeof kMessage - 1);
    std::_Exit(EXIT_FAILURE);
  }

  struct sigaction previous_{};
};

std::unique_ptr<Transport> make_transport(TransportKind kind, const Communicator& ranks, Backend& backend) {
  if (ranks.size() == 1 || kind == TransportKind::kMpi) return make_direct_transport(ranks, backend);
  if (kind == TransportKind::kHost) return make_staged_transport(ranks, ranks.node(), backend);
  if (kind == TransportKind::kIpc) return make_ipc_transport(ranks, backend);
  return make_nccl_transport(ranks, backend);
}

std::unique_ptr<Transport> open_transport(TransportKind kind, const Communicator& ranks, Backend& backend,
                                          int reach) {
  const Resource deadline =
      set_deadline(format("the transport `%s` has not connected on %s; try another --transport",
                          name_of(kind), host::name().c_str()));
  std::optional<GpuPointerGuard> guard;
  if (kind == TransportKind::kMpi && !backend.traits().on_host) guard.emplace();
  std::unique_ptr<Transport> transport = make_transport(kind, ranks, backend);
  if (ranks.size() > 1) try_out(*transport, reach);
  return transport;
}

/// Why that transport does not work among these ranks; empty if it does.
std::string find_fault(TransportKind kind, const Communicator& ranks, Backend& backend) {
  const bool needs_gpu = kind == TransportKind::kNccl || kind == TransportKind::kIpc;
  if (needs_gpu && backend.traits().on_host) return "it needs the CUDA back end";
  if (kind == TransportKind::kIpc && ranks.node().size() < ranks.size())
    return "it needs all ranks on one node";
  if (kind == TransportKind::kNccl) {
    // Any rank that went on alone would wait for the others inside NCCL.
    if (std::string fault = ranks.first_error([] { nccl::Library::load(); }); !fault.empty()) return fault;
  }
  return ranks.first_error([&] { open_transport(kind, ranks, backend, 1); });
}

TransportChoice describe(TransportKind kind, const Backend& backend, const std::string& reason) {
  const std::string name = kind == TransportKind::kNccl   ? "NCCL " + nccl::Library::load().version()
                           : kind == TransportKind::kIpc  ? "CUDA IPC"
                           : kind == TransportKind::kHost ? "MPI through host memory"
                           : backend.traits().on_host     ? "MPI"
                                                          : "CUDA-aware MPI";
  return {kind, name + ", " + reason};
}

TransportChoice choose_for_gpus(const Communicator& ranks, Backend& backend, bool any_shares) {
  std::string reason = "because ranks share a GPU";
  if (!any_shares) {
    const std::string fault = find_fault(TransportKind::kNccl, ranks, backend);
    if (fault.empty())
      return describe(TransportKind::kNccl, backend, "because each rank has a GPU of its own");
    reason = "because NCCL does not work here (" + fault + ")";
  }
  const std::string fault = find_fault(TransportKind::kIpc, ranks, backend);
  if (fault.empty()) return describe(TransportKind::kIpc, backend, reason);
  return describe(TransportKind::kHost, backend,
                  reason + " and CUDA IPC cannot be used (" + fault +
                      "). If this MPI is CUDA-aware, try --transport=mpi");
}

}  // namespace

TransportChoice choose_transport(std::optional<TransportKind> requested, const Communicator& ranks,
                                 Backend& backend, bool shares_gpu) {
  if (ranks.size() == 1) return {TransportKind::kMpi, "none, because there is one rank"};
  const bool any_shares = ranks.any(shares_gpu);
  if (!requested) {
    if (!backend.traits().on_host) return choose_for_gpus(ranks, backend, any_shares);
    return describe(TransportKind::kMpi, backend, "because the matrix is in host memory");
  }
  const std::string option = format("--transport=%s", name_of(*requested));
  const std::string fault = find_fault(*requested, ranks, backend);
  if (fault.empty()) return describe(*requested, backend, "as " + option + " asks");
  const bool refuses_sharing = any_shares && requested == TransportKind::kNccl;
  throw std::runtime_error(option + " does not work here: " + fault +
                           (refuses_sharing ? ". NCCL needs a GPU for each rank" : ""));
}

void try_out(Transport& transport, int reach) {
  const Communicator& ranks = transport.ranks;
  Backend& backend = transport.backend;
  bool intact = true;
  // The libraries send short and long messages in different ways.
  for (const Index count : {Index{8}, Index{1} << 16}) {
    const auto filled_with = [&](int value) {
      return std::vector<double>(static_cast<std::size_t>(count), value);
    };
    const auto expect = [&](const double* values, int value) {
      intact = download(backend, values, count) == filled_with(value) && intact;
    };
    const Buffer<double> mine(backend, filled_with(ranks.rank() + 1));
    const Buffer<double> inbox(backend, std::vector<double>(static_cast<std::size_t>(count * reach)));
    transport.side_by_side([&] {
      for (int i = 0; i < reach; ++i) {
        transport.exchange({ranks.after(i + 1), mine.data(), count},
                           {ranks.before(i + 1), inbox.data() + i * count, count});
      }
    });
    for (int i = 0; i < reach; ++i) expect(inbox.data() + i * count, ranks.before(i + 1) + 1);
    transport.broadcast({0, mine.data(), count});
    expect(mine.data(), 1);
    transport.sum(mine.data(), count);
    expect(mine.data(), ranks.size());
  }
  if (!intact) throw std::runtime_error("a trial message did not arrive as it was sent");
}

GridTransports open_transports(TransportKind kind, const Grid& grid, Backend& backend) {
  // Along a row there are only broadcasts and sums. In a column every rank sends to every other.
  return {open_transport(kind, grid.row, backend, 0),
          open_transport(kind, grid.col, backend, grid.col.size() - 1)};
}

}  // namespace hpl
