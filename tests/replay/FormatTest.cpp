// Reading recordings and results: old ones, damaged ones and those from
// elsewhere.

#include "jit/model/FactText.h"
#include "runtime/record/Document.h"
#include "runtime/tune/Bench.h"
#include "tests/replay/Recorded.h"
#include "llvm/ADT/StringExtras.h"

using namespace hone;
using namespace hone::test;
using namespace llvm;

namespace {

/// What `hone tune` and `hone bench --save` of the first release wrote.
const std::string FormatOneResults = FormatOne + "-results";

class Stored : public testing::Test, protected Recorded {
  void SetUp() override { copyFormatOne(); }

protected:
  static RecordedBuffer &sums(RecordedLaunch &Launch) {
    return *find_if(Launch.Buffers, [](auto &B) { return B.Name == "arg0"; });
  }

  /// Stores the launch anew, with \p Change applied to one of its parts.
  void rewrite(function_ref<StoredBytes &(RecordedLaunch &)> Part,
               function_ref<void(std::string &)> Change) {
    auto Source = launch();
    auto Data = cantFail(DataWriter::create(Path));
    edit([&](RecordedLaunch &Launch) {
      std::vector<StoredBytes *> All = {&Launch.Code, &Launch.Arguments};
      for (RecordedBuffer &Buffer : Launch.Buffers)
        All.insert(All.end(), {&Buffer.Before, &Buffer.After});
      for (StoredBytes *Next : All) {
        std::string Bytes = cantFail(Source->Data.readAll(*Next));
        if (Next == &Part(Launch))
          Change(Bytes);
        *Next = cantFail(Data->store(Bytes));
      }
      Launch.DataFile = Data->name();
    });
  }
};

TEST_F(Stored, FormatOneStillReplays) {
  EXPECT_THAT(hone("replay"),
              SucceedsSaying("ok  gather  grid 2x1x1, block 64x1x1"));
}

// The names of the folder and of the file are part of the format.
TEST_F(Stored, FormatOneTuningIsStillFoundAndUsed) {
  Snapshot Source;
  copy(fromHex("05f8f4a45bb39ee72ba7019eb01b58e6"), Source.Digest.begin());
  TuningStore Store(FormatOneResults + "/tuning", launch()->Code, Source,
                    "_Z9histogramPKfmffiPj");
  KernelInfo Kernel;
  Kernel.Arguments = {{0, 8}, {8, 8}, {16, 4}, {20, 4}, {24, 4}};
  for (auto [Index, Slot] : enumerate(Kernel.Arguments))
    Kernel.Fields.push_back({uint32_t(Index), Slot.Offset, uint8_t(Slot.Size)});
  Specialization Shape =
      cantFail(parseFacts({"arg1=300000", "arg2=0", "arg3=0x40000000",
                           "arg4=100", "grid=74", "block=256", "lds=400"},
                          Kernel));
  Shape.ComputeUnits = 8;
  std::optional<TuningResult> Result = cantFail(Store.load(Shape));
  ASSERT_TRUE(Result);
  EXPECT_EQ(Result->Candidates.size(), 21U);
  EXPECT_NEAR(Result->DefaultUs.Median, 637.2, 0.1);
  Tuning Winner;
  Winner.MergeThreads = 4;
  EXPECT_EQ(
      Store.choicesFor(Shape, [](const Twine &Why) { FAIL() << Why.str(); }),
      Winner);
}

TEST_F(Stored, FormatOneBenchmarkStillOpens) {
  auto Saved =
      cantFail(readDocument<BenchResults>(FormatOneResults + "/bench.json"));
  const LaunchTimings &Gather = Saved.Launches.at(0);
  EXPECT_EQ(Gather.Name, "gather");
  EXPECT_EQ(Gather.Device.ComputeUnits, 8U);
  EXPECT_EQ(Gather.Timings.at(1).Which, Contender::Default);
  EXPECT_DOUBLE_EQ(Gather.Timings[1].Us.Median, 3.912);
  EXPECT_EQ(Gather.Timings[1].Used.Vgprs, 3U);
}

TEST_F(Stored, FormatOneResultsAreShownAndServeAsABaseline) {
  EXPECT_THAT(run({tool("hone"), "report", FormatOneResults}).Out,
              testing::ContainsRegex("637.2 us +1.26x +420.2 us +1.91x"));
  EXPECT_THAT(run({tool("hone"), "report", FormatOneResults, "--html", "-"}),
              SucceedsSaying("arg1=300000"));
  // The simulated GPU had no ECC when the file was saved.
  std::string Saved = Scratch / "baseline.json";
  writeFile(Saved, readFile(FormatOneResults + "/bench.json"));
  replaceInFile(Saved, "sramecc-", "sramecc+");
  EXPECT_THAT(hone("bench", {"--baseline", Saved, "--threshold", "20"}),
              SucceedsSaying("compared 1 of 1"));
}

TEST_F(Stored, WindowsLineEndsDoNoHarm) {
  run({"sed", "-i", "s/$/\\r/", file(".launch"), file(".json")});
  EXPECT_THAT(readFile(file(".launch")), testing::EndsWith("}\r\n"));
  EXPECT_THAT(hone("replay"), SucceedsSaying("1 of 1"));
}

TEST_F(Stored, MismatchNamesBufferOffsetAndValues) {
  uint32_t Value;
  size_t Offset = 0;
  rewrite([](auto &Launch) -> auto & { return sums(Launch).After; },
          [&](std::string &Bytes) {
            do
              std::memcpy(&Value, &Bytes[Offset += 4], 4);
            while (!std::isnormal(bit_cast<float>(Value)));
            Bytes[Offset] ^= 1;
          });
  Outcome Exact = hone("replay");
  EXPECT_THAT(Exact, FailsSaying("buffer arg0 (512 bytes of device memory"));
  EXPECT_THAT(
      Exact,
      FailsSaying(
          formatv("offset {0}: recorded {1:x8} (", Offset, Value ^ 1).str()));
  EXPECT_THAT(Exact, FailsSaying(formatv("replayed {0:x8} (", Value).str()));
  EXPECT_THAT(hone("replay", {"--rtol", "1e-6"}), SucceedsSaying("1 of 1"));
  EXPECT_THAT(hone("bench"), FailsSaying("the original kernel: buffer arg0"));
}

TEST_F(Stored, SnapshotOfAnotherLlvmReplaysButDoesNotCompile) {
  rewrite([](auto &Launch) -> auto & { return Launch.Code; },
          [](std::string &Bytes) { Bytes[Bytes.find("HONESNAP") + 12] = 7; });
  EXPECT_THAT(hone("replay"), SucceedsSaying("1 of 1"));
  EXPECT_THAT(hone("bench", {"--seconds", "0"}),
              SucceedsSaying("no variant: the snapshot is from"));
  EXPECT_THAT(hone("tune"),
              FailsSaying("cannot be tuned: the snapshot is from"));
}

TEST_F(Stored, OtherGpuIsNamed) {
  EXPECT_THAT(
      hone("replay", {}, {"--gpu", "gfx90a"}),
      FailsSaying("for another GPU: it needs gfx942, and this is gfx90a"));
  EXPECT_THAT(hone("replay", {"--gpu", "3"}), FailsSaying("there is no GPU 3"));
}

TEST_F(Stored, GpusAreNumberedAsInHip) {
  auto Replay = [&](const std::string &Setting, const std::string &Index) {
    return runSimulated({tool("hone"), "replay", Path, "--gpu", Index},
                        {Setting}, {"--gpus", "3"});
  };
  EXPECT_EQ(Replay("HIP_VISIBLE_DEVICES=2,0", "1").Status, 0);
  // A repeated entry is dropped, and a wrong one ends the list.
  EXPECT_THAT(Replay("CUDA_VISIBLE_DEVICES=2,2,7,1", "1"),
              FailsSaying("there is no GPU 1; HSA finds 3, but CUDA_VISIBLE"));
}

TEST_F(Stored, NewerFormatIsNamed) {
  writeFile(Path + "/recording.json",
            R"({"hone_recording": 2, "launches": 5})");
  EXPECT_THAT(hone("replay"), FailsSaying("has the newer format 2"));
}

TEST_F(Stored, DamageToAnyFileIsNamed) {
  for (const std::string &File : {file(".data"), file(".launch")}) {
    std::string Whole = readFile(File), Flipped = Whole;
    Flipped[Whole.size() - 9] ^= 1;
    for (const std::string &Contents :
         {Flipped, Whole.substr(0, Whole.size() / 2), std::string()}) {
      writeFile(File, Contents);
      EXPECT_THAT(hone("replay"), FailsSaying(File + " is damaged"));
    }
    ASSERT_FALSE(sys::fs::remove(File));
    EXPECT_THAT(hone("replay"), FailsSaying("the recording is damaged"));
    writeFile(File, Whole);
  }
  writeFile(Path + "/recording.json", std::string(1 << 20, '['));
  EXPECT_THAT(hone("replay"), FailsSaying("recording.json is damaged"));
}

// Found by the fuzzer: keys that are arrays crash LLVM's MessagePack reader.
TEST_F(Stored, CodeWithMalformedMetadataIsNamed) {
  rewrite([](auto &Launch) -> auto & { return Launch.Code; },
          [](std::string &Bytes) {
            for (const char *Key : {"\xa5.args", "\xa5.name"})
              Bytes[Bytes.find(Key)] = '\x95';
          });
  EXPECT_THAT(hone("replay"), FailsSaying("its code has no kernel"));
}

TEST_F(Stored, UnfinishedRecordingNeverLooksWhole) {
  replaceInFile(Path + "/recording.json", "\"finished\": true",
                "\"finished\": false");
  writeFile(Path + "/no-loss", "");
  EXPECT_THAT(hone("replay"), FailsSaying("`hone record` did not finish"));
  writeFile(Path + "/claimed.launch", "");
  EXPECT_THAT(hone("replay"), FailsSaying("while a launch was being recorded"));
}

TEST_F(Stored, LaunchCannotNameAFileElsewhere) {
  edit([](RecordedLaunch &Launch) { Launch.DataFile = "../other.data"; });
  EXPECT_THAT(hone("replay"), FailsSaying("no data file in its own folder"));
}

TEST_F(Stored, BaselineGuardsAgainstRegressions) {
  std::string Saved = Scratch / "baseline.json";
  ASSERT_THAT(hone("bench", {"--save", Saved}), SucceedsSaying("gfx942"));
  EXPECT_THAT(hone("bench", {"--baseline", Saved, "--threshold", "1%"}),
              SucceedsSaying("no regression above 1%"));
  EXPECT_THAT(hone("bench", {"--baseline", Saved, "--cold"}),
              FailsSaying("the baseline was timed without --cold"));
  EXPECT_THAT(hone("bench", {"--baseline", Saved, "--save", Saved}),
              FailsSaying("would replace the baseline"));

  // One more turn of the loop, which still reads within its 2 MB block.
  rewrite([](auto &Launch) -> auto & { return Launch.Arguments; },
          [](std::string &Bytes) { ++Bytes[16]; });
  EXPECT_THAT(hone("bench", {"--baseline", Saved, "--unchecked"}),
              FailsSaying("regression: gather (original) takes"));
  EXPECT_THAT(
      hone("bench", {"--baseline", Saved, "--unchecked", "--threshold", "50"}),
      SucceedsSaying("no regression"));
}

} // namespace
