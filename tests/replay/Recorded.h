// A recording made for a test, and ways to look into it and to alter it.

#ifndef HONE_TESTS_REPLAY_RECORDED_H
#define HONE_TESTS_REPLAY_RECORDED_H

#include "jit/session/Files.h"
#include "runtime/record/Recording.h"
#include "tests/support/Command.h"
#include "llvm/Support/FileSystem.h"
#include <gmock/gmock.h>

namespace hone::test {

/// A recording from the first release: one launch of `gather`.
inline const std::string FormatOne = HONE_SOURCE_DIR "/tests/replay/format-1";

class Recorded {
public:
  /// Runs `hone record Options -- Command`.
  Outcome record(const Words &Command, const Words &Options = {},
                 const Words &Simulator = {}) const {
    Words Line = {tool("hone"), "record", "--out", Path};
    llvm::append_range(Line, Options);
    Line.emplace_back("--");
    llvm::append_range(Line, Command);
    return runSimulated(Line, {}, Simulator);
  }

  /// Records scenarios of Subjects.hip, and expects that to work.
  Outcome recordSubjects(Words Scenarios, const Words &Options = {}) const {
    Scenarios.insert(Scenarios.begin(), program("subjects"));
    Outcome Result = record(Scenarios, Options);
    EXPECT_EQ(Result.Status, 0) << Result.Out << Result.Err;
    return Result;
  }

  /// The same for one scenario of Explained.hip.
  void recordExplained(Words Scenario, const Words &Options = {}) const {
    Scenario.insert(Scenario.begin(), program("explained"));
    Outcome Result = record(Scenario, Options);
    EXPECT_EQ(Result.Status, 0) << Result.Out << Result.Err;
  }

  void copyFormatOne() const { run({"cp", "-r", FormatOne, Path}); }

  /// Runs `hone Subcommand` on it, with one tuning folder for all calls.
  Outcome hone(const std::string &Subcommand, const Words &Options = {},
               const Words &Simulator = {}) const {
    Words Line = {tool("hone"), Subcommand, Path};
    llvm::append_range(Line, Options);
    return runSimulated(Line, {TuningSetting}, Simulator);
  }

  Recording open() const { return llvm::cantFail(Recording::open(Path)); }
  std::unique_ptr<OpenLaunch> launch(size_t Index = 0) const {
    return llvm::cantFail(OpenLaunch::open(open().Launches.at(Index).Path));
  }

  /// The one file that ends in \p Suffix.
  std::string file(llvm::StringRef Suffix) const {
    return Path + "/" + listFiles(Path, Suffix).at(0);
  }

  /// Rewrites the first launch, with a right checksum.
  void edit(llvm::function_ref<void(RecordedLaunch &)> Change) const {
    RecordedLaunch Launch = launch()->Launch;
    Change(Launch);
    writeFile(open().Launches[0].Path, Launch.serialize());
  }

  Folder Scratch;
  const std::string Path = Scratch / "recording";
  const std::string TuningSetting = "HONE_TUNING_DIR=" + Scratch / "tuning";
};

inline void replaceInFile(const std::string &Path, llvm::StringRef Old,
                          llvm::StringRef New) {
  std::string Text = readFile(Path);
  writeFile(Path, Text.replace(Text.find(Old), Old.size(), New));
}

inline uint64_t sizeOfFile(const llvm::Twine &Path) {
  uint64_t Size = 0;
  EXPECT_FALSE(llvm::sys::fs::file_size(Path, Size));
  return Size;
}

/// For an Outcome that failed and said why.
MATCHER_P(FailsSaying, Text, "") {
  *result_listener << "status " << arg.Status << ": " << arg.Out << arg.Err;
  return arg.Status > 0 && llvm::StringRef(arg.Err).contains(Text);
}

MATCHER_P(SucceedsSaying, Text, "") {
  *result_listener << "status " << arg.Status << ": " << arg.Out << arg.Err;
  return arg.Status == 0 && llvm::StringRef(arg.Out + arg.Err).contains(Text);
}

} // namespace hone::test

#endif
