// Brief names, and that KernelFilter takes back whatever is printed. A name
// that is not mangled stands for its own symbol.

#include "runtime/core/KernelFilter.h"
#include "llvm/Support/JSON.h"
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

using namespace hone;
using namespace llvm;

namespace {

std::string launcherOf(const std::string &Work) {
  return "lib::detail::launch<lib::detail::Loop<lib::Range<long, "
         "(lib::Axis)0, 256ul>, " +
         Work + ", lib::Gpu>>";
}

bool picks(StringRef List, StringRef Kernel, unsigned Launch = 0) {
  auto Filter = expectedToOptional(KernelFilter::parse(List));
  return Filter && Filter->selects(Kernel, Launch);
}

TEST(KernelName, BriefFormShowsTheApplicationsPart) {
  EXPECT_EQ(briefName("lib::launch<Force, 4>"), "lib::launch<Force, 4>");
  EXPECT_EQ(
      briefName(
          launcherOf("Force<lib::Gpu>, lib::Tagged<Force<lib::Gpu>::Half>") +
          "#2"),
      "launch<...Force<lib::Gpu>::Half...>#2");
  EXPECT_EQ(
      briefName(launcherOf("util::tuple<>, main::'lambda0'(int, double&)")),
      "launch<...main::'lambda0'(int, double&)...>");
  EXPECT_EQ(briefName(launcherOf("(anonymous namespace)::Step, longer")),
            "launch<...(anonymous namespace)::Step, longer...>");
  EXPECT_EQ(
      briefName(
          "clover::par_ranged2d_kernel<accelerate_kernel(int, int, double, "
          "clover::Buffer2D<double>&)::'lambda'(int, int)>"),
      "par_ranged2d_kernel<accelerate_kernel(...)::'lambda'(int, int)>");
}

TEST(KernelName, ALambdaGoesByTheFunctionThatHoldsIt) {
  std::string Kernel = "forall<app::advect(int, Grid&)::'lambda'(int)>";
  for (const char *Glob : {"advect", "adv*", "app::advect", "forall"})
    EXPECT_TRUE(picks(Glob, Kernel)) << Glob;
  for (const char *Glob : {"Grid", "int", "-advect"})
    EXPECT_FALSE(picks(Glob, Kernel)) << Glob;
}

TEST(KernelName, ANumberPicksOneLaunch) {
  constexpr const char
      *Symbol = "_Z13mul_mat_vec_qIL9ggml_type12ELi1ELb1ELb0ELb0EEvPKv",
      *Printed = "mul_mat_vec_q<(ggml_type)12, 1, true, false, false>#2";
  EXPECT_TRUE(picks(Printed, Symbol));
  EXPECT_TRUE(picks(Printed, Symbol, 2));
  EXPECT_FALSE(picks(Printed, Symbol, 1));
}

TEST(KernelName, AStaticKernelOfALinkedBuildLosesItsHash) {
  const char *Symbol = "_ZL4warmv.intern.9756a53b4baa0320";
  EXPECT_EQ(readableName(Symbol), "warm");
  EXPECT_TRUE(picks("warm", Symbol));
}

TEST(KernelName, AFusedKernelStandsForItsParts) {
  EXPECT_EQ(readableName("_Z1av + _Z1bIiEvv"), "a + b<int>");
  for (const char *Kernel : {"a", "b<int>", "a + b<int>", "a + c"}) {
    EXPECT_TRUE(picks("a + b<int>", Kernel)) << Kernel;
    EXPECT_FALSE(picks("-a + b<int>", Kernel)) << Kernel;
  }
  EXPECT_TRUE(picks("-a + b<int>", "c"));
  std::string Halos = "updateHalo";
  for (int Count = 1; Count < 8; ++Count)
    Halos += " + updateHalo";
  EXPECT_EQ(briefName(Halos + " + sum"), "updateHalo + sum (9 kernels)");
}

std::string arbitraryType(unsigned Depth) {
  auto Below = [](unsigned End) {
    return *rc::gen::resize(100, rc::gen::inRange(0U, End));
  };
  auto List = [&] {
    std::string Text = arbitraryType(Depth - 1);
    for (unsigned More = Below(4); More; --More)
      Text += ", " + arbitraryType(Depth - 1);
    return Text;
  };
  const char *Leaves[] = {"float const*", "(ggml_type)12",
                          "true",         "int [3]",
                          "Shape{3}",     "(anonymous namespace)::Step",
                          "app::Force",   "main::$_0",
                          "Größe",        "(1) + (2)"};
  switch (Depth ? Below(4) : 0) {
  case 0:
    return Leaves[Below(std::size(Leaves))];
  case 1:
    return "lib::Policy<" + List() + ">";
  case 2:
    return "app::Model<" + List() + ">::Tag";
  default:
    return "app::solve(" + List() + ")::'lambda'(int)";
  }
}

RC_GTEST_PROP(KernelName, EveryPrintedFormIsAcceptedBack, ()) {
  auto Kernel = [] {
    return *rc::gen::element<std::string>("",
                                          "lib::", "(anonymous namespace)::") +
           *rc::gen::element<std::string>("k", "launch_on_the_device",
                                          std::string(90, 'w')) +
           "<" + arbitraryType(3) + ", " + arbitraryType(2) + ">";
  };
  std::string Name = Kernel();
  if (*rc::gen::element(false, false, true))
    Name += " + " + Kernel() + " + " + Kernel();
  RC_ASSERT(briefName(Name).size() <= 92U);
  RC_ASSERT(json::isUTF8(briefName(Name)));
  for (const std::string &Printed :
       {Name, briefName(Name), briefName(Name + "#2")}) {
    RC_LOG() << Printed << '\n';
    RC_ASSERT(picks(Printed, Name, 2));
    RC_ASSERT(picks("other, " + Printed + ", another", Name));
    RC_ASSERT(!picks(Printed, "unrelated"));
    RC_ASSERT(picks("-" + Printed, "unrelated"));
    RC_ASSERT(!picks("-" + Printed, Name));
  }
}

} // namespace
