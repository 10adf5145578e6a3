// What MPI's transports print: UCX, libfabric, verbs, PSM, TCP and shared memory.
#include "rules/log/messages.h"

namespace rules {

Messages network_messages() {
  using enum Message::Kind;
  using enum Message::Subject;
  Messages rows{
      {.rule = &kMpiNotGpuAware,
       .meaning = "MPI's shared-memory copy was handed an address that the kernel cannot read, most likely "
                  "GPU memory",
       .advice = "use an MPI and UCX built for CUDA or ROCm, and select them with `--mca pml ucx`; `ucx_info "
                 "-d` lists "
                 "cuda_copy or rocm_copy if they are",
       .forms = {{"read -1 expected [0-9]* errno 14", "[node1:04100] Read -1, expected 1048576, errno = 14"},
                 {"process_vm_readv ... bad address",
                  "process_vm_readv(pid=1 length=8) returned -1: Bad address"}}},
      {.rule = &kMpiNotGpuAware,
       .meaning = "GPU support was asked of Cray MPICH, but its GTL library is not linked",
       .advice = "load the craype-accel module for this GPU, and link again",
       .forms = {{"but gtl library is not linked",
                  "MPIDI_CRAY_init: GPU_SUPPORT_ENABLED is requested, but GTL library is not linked"}}},
      {.kind = Symptom,
       .rule = &kMpiNotGpuAware,
       .meaning = "MPI crashed on memory that the host may not touch, as it does if given GPU memory that it "
                  "does not know",
       .advice =
           "use a GPU-aware MPI and switch that on: `ompi_info | grep -i cuda` shows Open MPI's; others need "
           "MPICH_GPU_SUPPORT_ENABLED=1, MV2_USE_CUDA=1 or I_MPI_OFFLOAD=1",
       .only_with = "libcuda|libamdhip64|cuda|CUDA|rocm|ROCM|ROCm|GPU",
       .forms = {{"signal code invalid permissions", "[node1:1] Signal code: Invalid permissions (2)"},
                 {"invalid permissions for mapped object",
                  "Caught signal 11 (Segmentation fault: invalid permissions for mapped object at address "
                  "0x7f00)"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "the ranks may not read each other's memory, as is usual in a container",
       .advice = "give the container --cap-add=SYS_PTRACE, or set "
                 "OMPI_MCA_btl_vader_single_copy_mechanism=none; for "
                 "UCX set UCX_POSIX_USE_PROC_LINK=n and UCX_TLS=^cma, and for Intel MPI I_MPI_SHM_LMT=shm",
       .forms = {{"read -1 expected [0-9]* errno 1", "[node1:04100] Read -1, expected 1048576, errno = 1"},
                 {"cannot read from remote process", "Internal MPI error!  Cannot read from remote process"},
                 {"failed to connect to remote fifo",
                  "UCX  ERROR mm ep failed to connect to remote FIFO id 0x1: Shared memory error"},
                 {"process_vm_readv ... not permitted",
                  "process_vm_readv(pid=1 length=8) returned -1: Operation not permitted"},
                 {"open file_name=/proc/* * failed",
                  "UCX  ERROR open(file_name=/proc/1/fd/9 flags=0x0) failed: Permission denied"}}},
      {.rule = &kMpiTransport,
       .meaning = "Open MPI was told to use the {0} component `{1}`, which is not installed or cannot be "
                  "loaded here",
       .advice = "remove that choice from --mca, the OMPI_MCA_ variables and mca-params.conf; `ompi_info` "
                 "lists the "
                 "components",
       .forms = {{"host * framework {btl|pml|mtl|osc|coll} component {*}",
                  "Host:      node1\nFramework: pml\nComponent: ucx"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "some ranks have no transport in common",
       .advice = "name the same transports for all, with self among them: `--mca pml ob1 --mca btl "
                 "self,vader,tcp` is "
                 "the plainest",
       .forms = {{"pair of mpi processes are unable to reach",
                  "At least one pair of MPI processes are unable to reach each other for"},
                 {"mpi process is unreachable from another",
                  "MPI_INIT has failed because at least one MPI process is unreachable\nfrom another."},
                 {"pml * cannot be selected", "PML ucx cannot be selected"},
                 {"selected pml * but peer",
                  "[[1,0],1] selected pml ob1, but peer [[1,0],0] on node2 selected pml ucx"},
                 {"components were able to be opened in the pml|btl|mtl",
                  "No components were able to be opened in the pml framework."}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "Open MPI cannot connect over TCP",
       .causes = {"it chose an interface that leads nowhere, such as docker0: `ip -br addr` lists them",
                  "a firewall is in the way: `iptables -L` on both nodes"},
       .advice = "name the cluster's interface with `--mca btl_tcp_if_include NAME`",
       .advised_options = "btl_tcp_if_include",
       .next_advice = "open the firewall between the nodes on that interface",
       .forms = {{"failed to tcp connect to a peer",
                  "WARNING: Open MPI failed to TCP connect to a peer MPI process."},
                 {"networks specified to be included for out-of-band",
                  "None of the TCP networks specified to be included for out-of-band communications\ncould "
                  "be found:"},
                 {"accepted a tcp connection from what appears",
                  "WARNING: Open MPI accepted a TCP connection from what appears to be a"},
                 {"detected an inbound mpi tcp connection request",
                  "Open MPI detected an inbound MPI TCP connection request from a peer"},
                 {"received unexpected process identifier",
                  "mca_btl_tcp_endpoint_recv_connect_ack] received unexpected process identifier"},
                 {"mca_btl_tcp_endpoint_complete_connect connect to",
                  "mca_btl_tcp_endpoint_complete_connect] connect() to 10.0.0.2 failed"}}},
      {.rule = &kMpiTransport,
       .severity = Severity::Warning,
       .meaning = "Open MPI's old openib transport cannot use the adapter, so another transport is taken",
       .advice = "pass `--mca btl ^openib`, and `--mca pml ucx` if the nodes have InfiniBand",
       .forms = {{"error initializing an openfabrics device",
                  "WARNING: There was an error initializing an OpenFabrics device."},
                 {"no openfabrics connection schemes",
                  "No OpenFabrics connection schemes reported that they were able to be"},
                 {"relevant network interfaces module openfabrics",
                  "was unable to find any relevant network interfaces:\n\nModule: OpenFabrics (openib)"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "UCX cannot reach another rank over the device that it chose",
       .advice = "name a device that all nodes share with UCX_NET_DEVICES, and keep sm and self in UCX_TLS; "
                 "`ucx_info -d` lists the devices",
       .forms = {{"destination is unreachable",
                  "Error: ucp_ep_create(proc=1) failed: Destination is unreachable"}}},
      {.rule = &kMpiTransport,
       .meaning = "Intel MPI was told to use the `{0}` fabric, which does not work on this node",
       .advice = "unset I_MPI_FABRICS or set it to a fabric that the node has; if it should work, check the "
                 "adapter's driver",
       .forms = {{"{*} fabric is not available and fallback",
                  "[0] MPI startup(): dapl fabric is not available and fallback fabric is not enabled"}}},
      {.kind = Symptom,
       .rule = &kVersionSkew,
       .meaning = "the UCX that is loaded is older than the one that MPI was built with",
       .advice = "put that UCX first on LD_LIBRARY_PATH; `ucx_info -v` shows which one is found",
       .forms = {{"ucp ... version is incompatible",
                  "UCX  WARN  UCP version is incompatible, required: 1.15, actual: 1.12"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "UCX cannot use a device or transport",
       .causes =
           {"it picked a device that is down or of the wrong kind: `ibv_devinfo` and `ucx_info -d` list them",
            "UCX does not fit the adapter's driver: `UCX_TLS=tcp,sm,self` then makes the job run"},
       .advice = "name a working device with UCX_NET_DEVICES, such as mlx5_0:1",
       .forms = {{"ucx error ibv_*|mlx5*|uct_*|invalid|no|transport*|connect",
                  "ib_iface.c:1 UCX  ERROR ibv_create_qp() failed: Invalid argument"},
                 {"ucx function returned with failed status",
                  "init_worker(38):  ucx function returned with failed status"},
                 {"ucx warn network|transport|transports ... not available",
                  "UCX  WARN  network device 'mlx5_0:1' is not available, please use one or more of:"},
                 {"failed to create ucp worker", "pml_ucx.c:309  Error: Failed to create UCP worker"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "libfabric cannot set up the network for MPI",
       .causes =
           {"no provider fits this node: `fi_info -l` lists them, and I_MPI_DEBUG=5 shows Intel MPI's choice",
            "the MPI's own environment is not loaded: `echo $FI_PROVIDER_PATH` is then empty for Intel MPI"},
       .advice = "choose a provider with FI_PROVIDER (tcp works everywhere); on one node, I_MPI_FABRICS=shm "
                 "needs none",
       .only_with = "Fatal error in",
       .forms = {{"mpidi_ofi_init_local", "MPIDI_OFI_init_local(600): Other MPI error"},
                 {"mpidi_ofi_mpi_init_hook", "MPIDI_OFI_mpi_init_hook(1473): Other MPI error"},
                 {"ofi addrinfo|fi_getinfo|endpoint|fi_open failed|open|domain",
                  "open_fabric(1234): OFI fi_getinfo() failed"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "Open MPI's libfabric transport cannot use this node's adapter",
       .advice = "choose a provider from `fi_info -l` with FI_PROVIDER, or leave libfabric out with `--mca "
                 "mtl ^ofi --mca btl ^ofi`",
       .forms = {{"failed an ofi libfabric library call",
                  "Open MPI failed an OFI Libfabric library call (fi_endpoint)."}}},
      {.rule = &kMpiTransport,
       .meaning = "Open MPI finds no network interface for its own messages",
       .advice = "bring up an interface, even if only the loopback one, and name it with `--mca "
                 "oob_tcp_if_include lo`",
       .forms = {{"no sockets were able to be opened on",
                  "No sockets were able to be opened on the available protocols"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "the ranks cannot share GPU memory through CUDA IPC",
       .advice = "let every rank see all of the node's GPUs, or switch IPC off: `--mca "
                 "btl_smcuda_use_cuda_ipc 0`, or UCX_TLS=^cuda_ipc",
       .forms = {{"call to cuipcgetmemhandle|cuipcopenmemhandle failed",
                  "The call to cuIpcOpenMemHandle failed."}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "PSM cannot use the Omni-Path adapter",
       .causes = {"its link is down: `opainfo` shows the state",
                  "its contexts are used up or switched off: compare the ranks with the cores, and `env | "
                  "grep PSM`"},
       .advice =
           "on one node, or without Omni-Path, use another transport: `--mca pml ob1` or FI_PROVIDER=tcp",
       .forms = {{"psm|psm2 was unable to open an endpoint",
                  "PSM2 was unable to open an endpoint. Please make sure"},
                 {"t open hfi unit", "PSM2 can't open hfi unit: -1 (err=23)"},
                 {"psm_ep_open|psm2_ep_open|psm_ep_connect failed",
                  "psm2_ep_open failed with error Failure in initializing endpoint"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "MVAPICH finds no working InfiniBand adapter",
       .advice =
           "see whether `ibv_devinfo` shows an active port, and name it with MV2_IBA_HCA or MVP_IBA_HCA",
       .forms = {{"no ib device found", "rdma_open_hca(575): No IB device found"},
                 {"no active hcas found", "No active HCAs found on the system!!!"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "one rank cannot reach another over TCP",
       .causes = {"a name resolves to a loopback address, or the host list says localhost: `getent hosts "
                  "$(hostname)` on each node",
                  "a firewall is in the way: `iptables -L` on both nodes",
                  "the other rank has died: its node's output or `dmesg` shows that"},
       .advice = "look for an earlier message from that rank; otherwise make each node's name resolve to its "
                 "cluster address everywhere",
       .forms = {{"communication error with rank",
                  "MPID_nem_tcp_connpoll(1826): Communication error with rank 1: Connection refused"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "packets over InfiniBand or RoCE were not answered",
       .causes = {"the peer has died: look for an earlier message from its node",
                  "a link or route is bad, or RoCE uses the wrong GID: `ib_write_bw` between the two nodes "
                  "shows that"},
       .advice = "test the two nodes alone; for RoCE set NCCL_IB_GID_INDEX or UCX_IB_GID_INDEX",
       .forms = {{"transport retry count exceeded",
                  "ib_mlx5_log.c:1 Transport retry count exceeded on mlx5_0:1/IB"},
                 {"net/ib got completion from|with",
                  "NCCL WARN NET/IB: Got completion from peer 10.0.0.2<1> with status=12"}}},
  };
  return at_stage(Stage::Run, std::move(rows));
}

}  // namespace rules
