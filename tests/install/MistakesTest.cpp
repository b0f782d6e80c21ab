// Odd paths work, and a slip gets a line that says what to do and costs no
// file.

#include "tests/install/Project.h"

using namespace hone::test;
using namespace testing;

namespace {

class Mistakes : public Project {
protected:
  /// What \p Line prints on both streams; it must fail.
  std::string refusal(const std::string &Line) {
    return shell("if " + Line + " 2>&1; then exit 1; fi");
  }
};

TEST_F(Mistakes, NoOutputReplacesAFileOfAnotherKind) {
  shell(R"(echo 'print(run["hone_report"])' >mine; ln -s mine link
           ln -s "$BUILD"/programs/kernels app; cp -r "$SOURCE"/tests/replay/format-1 rec
           hone run --report run.json true)");
  for (std::string Path : {"mine", "link", "rec/recording.json"}) {
    std::string Before = readFile(Here / Path);
    for (std::string Line :
         {"hone run --report FILE true", "hone run --trace FILE true",
          "hone bench rec --save FILE", "hone report run.json --html FILE",
          "hone report run.json --merged FILE",
          "hone compile app saxpy arg0=8 -o FILE",
          "(HONE_REPORT=FILE LD_PRELOAD=$BUILD/lib/libhone.so ./app; false)"}) {
      Line.replace(Line.find("FILE"), 4, Path);
      EXPECT_THAT(refusal(Line), HasSubstr(Path + "' exists")) << Line;
      ASSERT_EQ(readFile(Here / Path), Before) << Line;
    }
  }
  EXPECT_THAT(refusal("hone bench rec --save run.json"),
              HasSubstr("is no benchmark"));
  EXPECT_THAT(refusal("hone bench rec --save no/b.json"),
              HasSubstr("cannot write the benchmark"));
}

TEST_F(Mistakes, OutputsReplaceTheirOwnKind) {
  EXPECT_EQ(shell(R"(touch run.json
                     for mode in eager off; do
                       hone run --mode $mode --report run.json true
                       hone report run.json --html page.html
                       hone compile "$BUILD"/programs/kernels saxpy arg0=8 -o v.co >log
                     done
                     hone report run.json --merged - | grep mode)"),
            "  \"mode\": \"off\",\n");
}

TEST_F(Mistakes, MessagesSayWhatToDo) {
  shell(R"(touch app; cp -r "$SOURCE"/tests/replay/format-1 rec)");
  for (auto [Line, Advice] :
       {std::pair("hone ./app", "put `hone run --` before it"),
        {"hone rnu", "see `hone --help`"},
        {"hone tune rec --buget 5", "'--buget'; see `hone tune --help`"},
        {"hone tune rec --budget 9999h", "no number from 0 to 1000000"},
        {"hone run app", "write ./app"},
        {"hone run HONE_LOG=info ./app", "set variables before `hone`"},
        {"hone run 'ls -l'", "separate words"},
        {"hone run --report r --trace r true", "a file each"},
        {"hone replay rec/recording.json", "is no folder"},
        {"hone replay rec --kernel gatter", "choose from gather"},
        {"HONE_TUNING_DIR=app/t hone tune rec", "set HONE_TUNING_DIR"},
        {"HONE_CACHEDIR=other hone cache clear", "nearest is HONE_CACHE_DIR"},
        {"hone cache --size 1M", "hone cache prune"},
        {"hone cache prune --size 100", "100M or 100G"},
        {"hone compile app k --merge-threads 8", "none of 1, 2, 4"},
        {"{ hone flags >/dev/full; }", "hone: cannot write the output"},
        {"hone-sim -- hone record -o new --kernel sxpy $BUILD/programs/kernels "
         "saxpy",
         "choose from saxpy"}})
    EXPECT_THAT(refusal(Line), HasSubstr(Advice)) << Line;
}

TEST_F(Mistakes, ReportSkipsOtherFilesInAFolder) {
  EXPECT_THAT(shell(R"(hone run --report run.json true
                       echo '{ // with a comment' >editor.json; hone report .)"),
              HasSubstr("No kernel was launched"));
  EXPECT_THAT(refusal("head -c -4 run.json >cut.json; hone report ."),
              HasSubstr("cut.json is damaged"));
}

class OddPaths : public Project {};

TEST_F(OddPaths, ServeProgramsCachesReportsAndRecordings) {
  const std::string Enter =
      R"(cd a\ *; export HONE_CACHE_DIR=$PWD/cache HONE_TUNING_DIR=$PWD/tuning; )";
  shell(
      R"(mkdir "a b,c:'d' \"100%p\" ü"; cp "$BUILD"/programs/sample-graph "$BUILD"/programs/kernels a\ *)");
  expectSpecialized(Enter + "hone run --report run.json ./sample-graph",
                    "0 of 6144 cells are wrong\n", "diffuse");
  EXPECT_THAT(
      shell(Enter + R"(hone-sim -- hone record --out "$PWD/rec" ./kernels saxpy
                               hone-sim -- hone tune rec --budget 0s
                               hone report run.json --tuning; hone cache)"),
      AllOf(ContainsRegex("diffuse +1 +active"),
            ContainsRegex("saxpy .* unfinished"),
            HasSubstr("diffuse for gfx942")));
}

TEST_F(OddPaths, FlagsSurviveEvalWhereHoneHasASpace) {
  EXPECT_THAT(shell(R"(mkdir -p "it's here"/{bin,lib}; cd it*
                       cp "$BUILD"/bin/hone bin; touch lib/libhone-plugin.so
                       eval printf '%s\\n' $(bin/hone flags --link 2>err); cat err)"),
              AllOf(HasSubstr("/it's here/lib/libhone-plugin.so\n-X"),
                    HasSubstr("put `eval` before")));
}

TEST_F(OddPaths, DevNamesThemBeforeItInstallsAnything) {
  EXPECT_THAT(shell(R"(mkdir 'my code'; cp "$SOURCE"/dev 'my code'
                       env -u HONE_BUILD_DIR 'my code'/dev demo 2>&1 || ls 'my code')"),
              AllOf(HasSubstr("has a space"), HasSubstr("HONE_BUILD_DIR"),
                    EndsWith("\ndev\n")));
}

} // namespace
