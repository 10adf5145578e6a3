// What NCCL's transports print.
#include "rules/log/messages.h"

namespace rules {

Messages nccl_messages() {
  using enum Message::Kind;
  using enum Message::Subject;
  Messages rows{
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "NCCL has no network interface that reaches the other ranks",
       .advice =
           "name the cluster's interface with NCCL_SOCKET_IFNAME; NCCL_DEBUG=INFO shows which one it took",
       .forms = {{"no socket interface found", "NCCL WARN Bootstrap : no socket interface found"},
                 {"net/socket no interface found", "NCCL WARN NET/Socket : no interface found"},
                 {"socket creation failed address family",
                  "WARN Socket creation failed : Address family not supported by protocol"},
                 {"nccl warn connect|socketpollconnect* ... refused|timed|route|unreachable",
                  "NCCL WARN Connect to 10.0.0.2<1> failed : Connection refused"},
                 {"nccl warn call to connect",
                  "NCCL WARN Call to connect returned Connection refused, retrying"},
                 {"socketstartconnect connect to",
                  "NCCL WARN socketStartConnect: Connect to 172.17.0.1<1> failed"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "NCCL cannot set up a connection over InfiniBand or RoCE",
       .advice = "name working adapters with NCCL_IB_HCA, and for RoCE the GID with NCCL_IB_GID_INDEX; "
                 "NCCL_IB_DISABLE=1 proves the rest over TCP",
       .forms = {{"call to ibv_modify_qp|ibv_create_qp|ibv_open_device failed",
                  "NCCL WARN Call to ibv_modify_qp failed with error Invalid argument"}}},
      {.rule = &kMpiTransport,
       .meaning = "the network adapter cannot register GPU memory, so GPUDirect RDMA is not working",
       .advice = "load the nvidia-peermem module; NCCL_NET_GDR_LEVEL=LOC does without it",
       .forms = {{"ibv_reg_mr* failed with error bad address",
                  "NCCL WARN Call to ibv_reg_mr failed with error Bad address"}}},
      {.rule = &kMpiTransport,
       .meaning = "NCCL_NET names a transport that is not available on this node",
       .advice = "unset NCCL_NET; for IB, `ibv_devinfo` must show an active port",
       .forms = {{"warn error network * not found", "NCCL WARN Error: network IB not found."}}},
      {.rule = &kMpiTransport,
       .meaning =
           "NCCL cannot read the PCI topology from /sys, which this container or virtual machine hides",
       .advice = "mount the host's /sys, or use a newer NCCL, which can do without",
       .forms = {{"could not find real path of /sys/*",
                  "NCCL WARN Could not find real path of /sys/class/pci_bus/0000:01"}}},
      {.rule = &kMpiTransport,
       .meaning = "these GPUs cannot reach each other's memory directly",
       .advice = "`nvidia-smi topo -p2p r` shows which pairs can; NCCL_P2P_DISABLE=1 goes through the host's "
                 "memory",
       .forms = {{"peer access is not supported between",
                  "Cuda failure 'peer access is not supported between these two devices'"}}},
      {.rule = &kMpiTransport,
       .meaning = "NCCL cannot use the NVSwitch's multicast",
       .advice = "restart nvidia-fabricmanager and reset the GPUs; NCCL_NVLS_ENABLE=0 does without it",
       .forms = {{"failed to bind nvlink sharp",
                  "NCCL WARN Failed to bind NVLink SHARP (NVLS) Multicast memory"}}},
      {.kind = Symptom,
       .rule = &kMpiTransport,
       .meaning = "a system call failed while NCCL set up its transports",
       .causes = {"/dev/shm is too small, as a container's 64 MB is: `df -h /dev/shm`",
                  "it chose a network interface or adapter that leads nowhere: NCCL_DEBUG=INFO shows which"},
       .advice = "run again with NCCL_DEBUG=WARN, which names the call, and explain that log",
       .forms = {{"unhandled system error", "Test NCCL failure common.cu:9 'unhandled system error'"}}},
  };
  return at_stage(Stage::Run, std::move(rows));
}

}  // namespace rules
