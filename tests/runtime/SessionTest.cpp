// The ORC session, with a real worker and no GPU.

#include "jit/session/Session.h"
#include "tests/runtime/Matchers.h"
#include <future>

namespace hone::test {
namespace {

class CountingLoader : public DeviceLoader {
public:
  llvm::Expected<std::unique_ptr<Loaded>> load(unsigned, llvm::StringRef,
                                               llvm::StringRef) override {
    return std::make_unique<Code>(Resident);
  }

  std::atomic<int> Resident = 0;

private:
  struct Code : Loaded {
    explicit Code(std::atomic<int> &Count) : Count(Count) { ++Count; }
    ~Code() override { --Count; }
    uint64_t handle() const override { return uintptr_t(this); }
    std::atomic<int> &Count;
  };
};

TEST(Session, JoinsEqualRequestsTypesFailuresAndUnloadsWithItsLibrary) {
  using namespace std::chrono_literals;
  std::string File = readFile(program("runtime-part.co"));
  auto Original =
      llvm::cantFail(Image::copyOf(File.substr(File.find("\177ELF"))));
  TaskThread Home("home");
  CountingLoader Loader;
  DiskCache None("", 0);
  Session Jit(Home, Loader, None, {}, llvm::consumeError);

  using Answer = std::pair<uint64_t, std::optional<VariantError::Kind>>;
  const Words Kernels = {"fromFile", "missing", "fromFile", "missing"};
  std::vector<std::promise<Answer>> Answers(Kernels.size());
  std::shared_ptr<Session::Library> Library;
  Home.post([&] {
    Library = Jit.open({Original});
    for (auto [Kernel, Promise] : llvm::zip(Kernels, Answers)) {
      Session::Request Wanted;
      Wanted.What.Spec.Kernel = Kernel;
      Wanted.What.Options.PassLimit = 0;
      Jit.request(Library, std::move(Wanted), [&Promise = Promise](auto Got) {
        if (Got)
          return Promise.set_value({Got->Code->handle(), std::nullopt});
        handleAllErrors(Got.takeError(), [&](const VariantError &Problem) {
          Promise.set_value({0, Problem.Cause});
        });
      });
    }
  });
  llvm::SmallVector<Answer> Got;
  for (std::promise<Answer> &Promise : Answers)
    Got.push_back(Promise.get_future().get());
  EXPECT_NE(Got[0].first, 0U);
  EXPECT_EQ(Got[1].second, VariantError::Kind::Refused);
  EXPECT_EQ(Got[2], Got[0]);
  EXPECT_EQ(Got[3], Got[1]);
  EXPECT_EQ(Jit.compiles(), 2U);
  EXPECT_EQ(Loader.Resident, 1);

  Home.await([&] { Library.reset(); }, 1min);
  Home.await([] {}, 1min);
  EXPECT_EQ(Loader.Resident, 0);
  Home.stop();
}

} // namespace
} // namespace hone::test
