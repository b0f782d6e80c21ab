// HIP's functions that update an executable graph. Each goes to the
// application's graph first, so HIP accepts and rejects what it would without
// Hone.

#include "runtime/hip/Runtime.h"

using namespace hone;

namespace {

using Update = llvm::function_ref<hipError_t()>;
using NodeUpdate = llvm::function_ref<hipError_t(hipGraphNode_t)>;

hipError_t followed(hipGraphExec_t Executable, Update Real,
                    llvm::function_ref<void(GraphModel &, bool)> Follow) {
  Runtime *Hone = Runtime::active();
  ExecutableGraph *Graph = Hone ? Hone->Executables.find(Executable) : nullptr;
  return Graph ? Graph->update(Real, Follow) : Real();
}

/// \p Same makes the update in a template. One that HIP rejects changes
/// nothing.
hipError_t followedInNode(hipGraphExec_t Executable, hipGraphNode_t Node,
                          Update Real, NodeUpdate Same,
                          std::optional<LinearCopy> Copy = std::nullopt) {
  return followed(Executable, Real, [&](GraphModel &Model, bool IsAccepted) {
    if (IsAccepted)
      Model.updateNode(Node, Same, Copy);
  });
}

/// For a pair of functions that take the same after their graph and node.
template <typename... Ts>
hipError_t setNode(hipError_t (*Real)(hipGraphExec_t, hipGraphNode_t, Ts...),
                   auto *Same, hipGraphExec_t Executable, hipGraphNode_t Node,
                   std::type_identity_t<Ts>... Values) {
  return followedInNode(
      Executable, Node, [&] { return Real(Executable, Node, Values...); },
      [&](hipGraphNode_t Own) { return Same(Own, Values...); });
}

/// The update of a child graph may fail halfway.
hipError_t setChild(hipGraphExec_t Executable, hipGraphNode_t Node,
                    hipGraph_t Child, Update Real) {
  return followed(Executable, Real, [&](GraphModel &Model, bool IsAccepted) {
    hipGraphNodeParams Params{};
    Params.type = hipGraphNodeTypeGraph;
    Params.graph.graph = Child;
    if (!IsAccepted)
      return Model.lose();
    Model.updateNode(Node, [&](hipGraphNode_t Own) {
      return hip().hipGraphNodeSetParams(Own, &Params);
    });
  });
}

hipError_t notFollowed(hipGraphExec_t Executable, Update Real) {
  return followed(Executable, Real, [](GraphModel &Model, bool IsAccepted) {
    if (IsAccepted)
      Model.lose();
  });
}

/// The parameters of a function whose declaration differs between versions.
template <typename> struct ThirdParameter;
template <typename A, typename B, typename C, typename D>
struct ThirdParameter<hipError_t (*)(A, B, C, D)> {
  using Type = C;
};

} // namespace

extern "C" {

hipError_t hipGraphExecUpdate(hipGraphExec_t Executable, hipGraph_t Source,
                              hipGraphNode_t *Culprit,
                              hipGraphExecUpdateResult *Result) {
  return followed(
      Executable,
      [&] {
        return hip().hipGraphExecUpdate(Executable, Source, Culprit, Result);
      },
      [&](GraphModel &Model, bool IsAccepted) {
        // One that fails may have got halfway.
        IsAccepted ? Model.updateAll(Source) : Model.lose();
      });
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t Executable,
                                  hipGraphNode_t Node, unsigned IsEnabled) {
  return followed(
      Executable,
      [&] { return hip().hipGraphNodeSetEnabled(Executable, Node, IsEnabled); },
      [&](GraphModel &Model, bool IsAccepted) {
        if (IsAccepted)
          Model.setEnabled(Node, IsEnabled);
      });
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t Executable,
                                           hipGraphNode_t Node,
                                           const hipKernelNodeParams *Params) {
  return setNode(hip().hipGraphExecKernelNodeSetParams,
                 hip().hipGraphKernelNodeSetParams, Executable, Node, Params);
}

hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t Executable,
                                           hipGraphNode_t Node,
                                           const hipMemsetParams *Params) {
  return setNode(hip().hipGraphExecMemsetNodeSetParams,
                 hip().hipGraphMemsetNodeSetParams, Executable, Node, Params);
}

hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t Executable,
                                           hipGraphNode_t Node,
                                           hipMemcpy3DParms *Params) {
  return setNode(hip().hipGraphExecMemcpyNodeSetParams,
                 hip().hipGraphMemcpyNodeSetParams, Executable, Node, Params);
}

hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t Executable,
                                         hipGraphNode_t Node,
                                         const hipHostNodeParams *Params) {
  return setNode(hip().hipGraphExecHostNodeSetParams,
                 hip().hipGraphHostNodeSetParams, Executable, Node, Params);
}

hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t Executable,
                                               hipGraphNode_t Node,
                                               hipEvent_t Event) {
  return setNode(hip().hipGraphExecEventRecordNodeSetEvent,
                 hip().hipGraphEventRecordNodeSetEvent, Executable, Node,
                 Event);
}

hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t Executable,
                                             hipGraphNode_t Node,
                                             hipEvent_t Event) {
  return setNode(hip().hipGraphExecEventWaitNodeSetEvent,
                 hip().hipGraphEventWaitNodeSetEvent, Executable, Node, Event);
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t Executable,
                                             hipGraphNode_t Node, void *To,
                                             const void *From, size_t Bytes,
                                             hipMemcpyKind Kind) {
  return followedInNode(
      Executable, Node,
      [&] {
        return hip().hipGraphExecMemcpyNodeSetParams1D(Executable, Node, To,
                                                       From, Bytes, Kind);
      },
      [&](hipGraphNode_t Own) {
        return hip().hipGraphMemcpyNodeSetParams1D(Own, To, From, Bytes, Kind);
      },
      LinearCopy{To, From, Bytes, Kind});
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t Executable,
                                               hipGraphNode_t Node,
                                               hipGraph_t Child) {
  return setChild(Executable, Node, Child, [&] {
    return hip().hipGraphExecChildGraphNodeSetParams(Executable, Node, Child);
  });
}

hipError_t hipGraphExecNodeSetParams(hipGraphExec_t Executable,
                                     hipGraphNode_t Node,
                                     hipGraphNodeParams *Params) {
  auto Real = [&] {
    return hip().hipGraphExecNodeSetParams(Executable, Node, Params);
  };
  return followed(Executable, Real, [&](GraphModel &Model, bool IsAccepted) {
    // HIP 6.3 goes on running the packets that it has built for a chain, and
    // for a child graph.
    if (Params && (Params->type == hipGraphNodeTypeGraph ||
                   (IsAccepted && Model.isChain() && HIP_VERSION_MAJOR < 7)))
      return Model.lose();
    if (IsAccepted)
      Model.updateNode(Node, [&](hipGraphNode_t Own) {
        return hip().hipGraphNodeSetParams(Own, Params);
      });
  });
}

hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(
    hipGraphExec_t Executable, hipGraphNode_t Node, const void *Symbol,
    const void *From, size_t Bytes, size_t Offset, hipMemcpyKind Kind) {
  if (Runtime *Hone = Runtime::active())
    Hone->Kernels.loseConstant(Symbol);
  return setNode(hip().hipGraphExecMemcpyNodeSetParamsToSymbol,
                 hip().hipGraphMemcpyNodeSetParamsToSymbol, Executable, Node,
                 Symbol, From, Bytes, Offset, Kind);
}

hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(
    hipGraphExec_t Executable, hipGraphNode_t Node, void *To,
    const void *Symbol, size_t Bytes, size_t Offset, hipMemcpyKind Kind) {
  return setNode(hip().hipGraphExecMemcpyNodeSetParamsFromSymbol,
                 hip().hipGraphMemcpyNodeSetParamsFromSymbol, Executable, Node,
                 To, Symbol, Bytes, Offset, Kind);
}

hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t Executable,
                                              hipGraphNode_t Node,
                                              const HIP_MEMCPY3D *Params,
                                              hipCtx_t Context) {
  return notFollowed(Executable, [&] {
    return hip().hipDrvGraphExecMemcpyNodeSetParams(Executable, Node, Params,
                                                    Context);
  });
}

hipError_t hipDrvGraphExecMemsetNodeSetParams(
    hipGraphExec_t Executable, hipGraphNode_t Node,
    ThirdParameter<t_hipDrvGraphExecMemsetNodeSetParams>::Type Params,
    hipCtx_t Context) {
  return notFollowed(Executable, [&] {
    return hip().hipDrvGraphExecMemsetNodeSetParams(Executable, Node, Params,
                                                    Context);
  });
}

} // extern "C"
