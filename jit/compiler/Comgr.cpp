#include "jit/compiler/Comgr.h"
#include "jit/model/Support.h"

using namespace llvm;

namespace hone {
namespace {

template <typename Handle, amd_comgr_status_t (*Release)(Handle)>
struct ComgrOwner {
  ComgrOwner() = default;
  ComgrOwner(const ComgrOwner &) = delete;
  ~ComgrOwner() {
    if (Value.handle)
      Release(Value);
  }
  Handle Value{};
};

using Data = ComgrOwner<amd_comgr_data_t, amd_comgr_release_data>;
using DataSet = ComgrOwner<amd_comgr_data_set_t, amd_comgr_destroy_data_set>;
using ActionInfo =
    ComgrOwner<amd_comgr_action_info_t, amd_comgr_destroy_action_info>;

/// Keeps the first failure of a series of calls. After one, comgr rejects the
/// empty handles of those that follow.
struct FirstStatus {
  void operator()(amd_comgr_status_t Next) {
    if (Status == AMD_COMGR_STATUS_SUCCESS)
      Status = Next;
  }
  amd_comgr_status_t Status = AMD_COMGR_STATUS_SUCCESS;
};

std::string firstOutput(const DataSet &Set, amd_comgr_data_kind_t Kind,
                        FirstStatus &Note) {
  Data Output;
  size_t Size = 0;
  Note(amd_comgr_action_data_get_data(Set.Value, Kind, 0, &Output.Value));
  Note(amd_comgr_get_data(Output.Value, &Size, nullptr));
  std::string Contents(Size, 0);
  Note(amd_comgr_get_data(Output.Value, &Size, Contents.data()));
  return Contents;
}

} // namespace

Expected<std::string> runComgr(amd_comgr_action_kind_t Action,
                               StringRef TargetId, ArrayRef<ComgrFile> Inputs,
                               amd_comgr_data_kind_t Wanted,
                               ArrayRef<const char *> Options) {
  FirstStatus Note;
  DataSet In, Out;
  Note(amd_comgr_create_data_set(&In.Value));
  Note(amd_comgr_create_data_set(&Out.Value));
  for (const ComgrFile &File : Inputs) {
    Data Input;
    Note(amd_comgr_create_data(File.Kind, &Input.Value));
    Note(amd_comgr_set_data(Input.Value, File.Contents.size(),
                            File.Contents.data()));
    Note(amd_comgr_set_data_name(Input.Value, File.Name.c_str()));
    Note(amd_comgr_data_set_add(In.Value, Input.Value));
  }

  ActionInfo Info;
  Note(amd_comgr_create_action_info(&Info.Value));
  Note(amd_comgr_action_info_set_isa_name(
      Info.Value, ("amdgcn-amd-amdhsa--" + TargetId).str().c_str()));
  Note(amd_comgr_action_info_set_language(Info.Value, AMD_COMGR_LANGUAGE_HIP));
  Note(amd_comgr_action_info_set_logging(Info.Value, true));
  if (!Options.empty())
    Note(amd_comgr_action_info_set_option_list(
        Info.Value, const_cast<const char **>(Options.data()), Options.size()));
  Note(amd_comgr_do_action(Action, Info.Value, In.Value, Out.Value));

  std::string Result = firstOutput(Out, Wanted, Note);
  if (Note.Status == AMD_COMGR_STATUS_SUCCESS)
    return Result;
  const char *Status = "";
  amd_comgr_status_string(Note.Status, &Status);
  std::string Log = firstOutput(Out, AMD_COMGR_DATA_KIND_LOG, Note);
  return make_error<ComgrError>(
      formatv("comgr: {0}: {1}", Status, StringRef(Log).trim()));
}

Expected<std::string> linkCodeObject(StringRef TargetId,
                                     StringRef Relocatable) {
  return runComgr(AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE, TargetId,
                  {{AMD_COMGR_DATA_KIND_RELOCATABLE, "kernel.o", Relocatable}},
                  AMD_COMGR_DATA_KIND_EXECUTABLE);
}

} // namespace hone
