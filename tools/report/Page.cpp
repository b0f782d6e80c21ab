#include "tools/report/Page.h"
#include "tools/report/PageStyle.h"
#include "tools/report/RooflineChart.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hone {
namespace {

struct Bar {
  Contender Colour;
  StringRef Label;
  double Us;
};

struct BarGroup {
  StringRef Name;
  std::vector<Bar> Bars;
  std::string Shape = {};
};

/// Instructions in a listing, by the start of their mnemonics.
Table::Row countInstructions(StringRef Version, StringRef Isa) {
  static const std::vector<StringRef> Classes[] = {
      {"scratch_"}, {"global_", "flat_", "buffer_", "s_load", "s_buffer"},
      {"ds_"},      {"s_cbranch", "s_branch"},
      {"v_"},       {"s_"}};
  std::array<unsigned, std::size(Classes)> Counts{};
  for (StringRef Line : split(Isa, '\n')) {
    StringRef Instruction = Line.split(' ').second.ltrim(); // After its offset.
    auto *Class = find_if(Classes, [&](ArrayRef<StringRef> Starts) {
      return any_of(Starts,
                    [&](StringRef S) { return Instruction.starts_with(S); });
    });
    if (Class != std::end(Classes))
      ++Counts[Class - Classes];
  }
  Table::Row Row = {Version.str()};
  for (unsigned Count : reverse(Counts))
    Row.push_back(utostr(Count));
  return Row;
}

/// Markup comes from literals only; all else passes through text().
class PageWriter {
public:
  PageWriter(const Findings &All, raw_ostream &OS) : All(All), OS(OS) {}
  void page();

private:
  [[nodiscard]] auto open(StringLiteral Tag, StringLiteral Class = "") {
    OS << '<' << Tag;
    if (!Class.empty())
      OS << " class=\"" << Class << '"';
    OS << '>';
    return make_scope_exit([this, Tag] { OS << "</" << Tag << ">\n"; });
  }
  void text(const Twine &Text) { printHTMLEscaped(Text.str(), OS); }
  void element(StringLiteral Tag, const Twine &Text, StringLiteral Class = "") {
    auto Element = open(Tag, Class);
    text(Text);
  }
  /// A brief name has the whole one as its tooltip.
  void kernelName(StringRef Name) {
    std::string Brief = briefName(Name);
    if (Brief == Name)
      return text(Name);
    OS << "<abbr title=\"";
    text(Name);
    OS << "\">";
    text(Brief);
    OS << "</abbr>";
  }

  void table(const Table &Source);
  void bars(ArrayRef<BarGroup> Groups, bool SharesScale);
  void historyChart(const TuningResult &Result);
  void rooflines();
  void runSection();
  void benchSection();
  void arraySection();
  void tuningSection();
  void isaSection();

  const Findings &All;
  raw_ostream &OS;
};

void PageWriter::table(const Table &Source) {
  if (Source.Rows.empty())
    return;
  if (!Source.Title.empty())
    element("h3", Source.Title);
  std::vector<size_t> Columns = Source.usedColumns();
  auto Cell = [&](StringLiteral Tag, size_t Column, StringRef Text) {
    auto Element = open(Tag, Source.isNumeric(Column) ? StringLiteral("number")
                             : Column == Columns.back() ? StringLiteral("prose")
                                                        : StringLiteral(""));
    Source.holdsKernels(Column) ? kernelName(Text) : text(Text);
  };
  OS << "<div class=\"scroll\"><table><tr>";
  for (size_t Column : Columns)
    Cell("th", Column, Source.nameOf(Column));
  for (const Table::Row &Row : Source.Rows) {
    OS << (Row[0].empty() ? "</tr><tr class=\"more\">" : "</tr><tr>");
    for (size_t Column : Columns)
      Cell("td", Column, Row[Column]);
  }
  OS << "</tr></table></div>\n";
  for (StringRef Note : Source.Notes)
    element("p", Note, "note");
}

void PageWriter::bars(ArrayRef<BarGroup> Groups, bool SharesScale) {
  auto Longest = [](ArrayRef<BarGroup> Among) {
    double Most = 1e-9;
    for (const BarGroup &Group : Among)
      for (const Bar &Next : Group.Bars)
        Most = std::max(Most, Next.Us);
    return Most;
  };
  double Overall = Longest(Groups);
  std::vector<double> Times;
  for (const BarGroup &Group : Groups)
    append_range(Times, map_range(Group.Bars, std::mem_fn(&Bar::Us)));
  Scale Time = Scale::forTimes(Times);
  auto Chart = open("div", "bars");
  for (const BarGroup &Group : Groups) {
    {
      auto Label = open("div", "name");
      kernelName(Group.Name);
      element("div", Group.Shape, "shape");
    }
    auto Stack = open("div");
    for (const Bar &Next : Group.Bars) {
      auto Line = open("div", "bar");
      OS << formatv(R"(<i class="{0}" style="width:{1:F1}%"></i>)",
                    nameOf(Next.Colour),
                    100 * Next.Us / (SharesScale ? Overall : Longest(Group)));
      text(Time(Next.Us) + " " + Next.Label);
    }
  }
}

void PageWriter::runSection() {
  for (auto List = open("ul", "headlines");
       const std::string &Line : headlinesOf(*All.Run))
    element("li", Line);
  std::vector<BarGroup> Groups;
  for (const KernelReport &Kernel : All.Run->Kernels)
    if (Kernel.Time)
      Groups.push_back(
          {Kernel.Name,
           {{Contender::Original, "before", Kernel.Time->OriginalUs},
            {Contender::Default, "after", Kernel.Time->ActualUs}}});
  constexpr size_t MaxBars = 12;
  if (!Groups.empty()) {
    element("h3", "Time by kernel");
    bars(ArrayRef(Groups).take_front(MaxBars), /*SharesScale=*/true);
  }
  table(kernelTable(*All.Run));
  table(variantTable(*All.Run));
  table(factTable(*All.Run));
  if (Table Remarks = remarkTable(*All.Run); !Remarks.Rows.empty()) {
    auto Details = open("details");
    element("summary", std::exchange(Remarks.Title, ""));
    table(Remarks);
  }
}

void PageWriter::rooflines() {
  std::vector<std::string> Charts = renderRooflines(All.Benchmarks);
  if (Charts.empty())
    return;
  element("h3", "Roofline");
  OS << join(Charts, "\n") << "<p class=\"legend\">";
  for (const char *Version : enumNames(Contender()))
    OS << formatv(R"(<i class="{0}"></i>{0} )", Version);
  OS << "</p>\n";
  element(
      "p",
      "A kernel near the slope is at the limit of memory, and one near a flat "
      "line at that of arithmetic. Kernels with no floating-point arithmetic "
      "are only in the table.",
      "note");
}

void PageWriter::benchSection() {
  std::vector<BarGroup> Groups;
  for (auto [Launch, Shape] :
       zip(All.Benchmarks, shapeLabels(All.Benchmarks))) {
    Groups.push_back({Launch.Name, {}, Shape});
    for (const Timing &T : Launch.Timings)
      Groups.back().Bars.push_back({T.Which, nameOf(T.Which), T.Us.Median});
  }
  element("h3", "Time of one launch, each kernel on its own scale");
  bars(Groups, /*SharesScale=*/false);
  for (const Table &Next : benchTables(All.Benchmarks))
    table(Next);
  rooflines();
  Table Folded{"What the variants assume", {"kernel", "facts"}};
  for (const LaunchTimings &Launch : All.Benchmarks)
    if (Launch.Timings.size() > 1)
      Folded.Rows.push_back(
          {Launch.Name, listFacts(Launch.FactsInWords, Launch.Facts)});
  table(Folded);
}

void PageWriter::arraySection() {
  Table Arrays = arrayTable(All);
  Arrays.Title.clear();
  table(Arrays);
}

/// A dot for each candidate that was timed, and a line for the best so far.
void PageWriter::historyChart(const TuningResult &Result) {
  constexpr double Left = 48, Width = 640, Top = 12, Height = 130;
  double Most = 1;
  for (const Candidate &C : Result.Candidates)
    Most = std::max(Most, C.Ratio.value_or(0));
  auto Y = [&](double Ratio) {
    return Top + Height * (1 - Ratio / Most / 1.1);
  };
  OS << R"(<svg viewBox="0 0 700 170" role="img" )"
        R"(aria-label="The speedup of each candidate">)";
  for (double Level : {0.0, 1.0, Most > 1.15 ? Most : 1.0})
    OS << formatv(R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/>)"
                  R"(<text x="0" y="{2}" dy="4">{3}</text>)",
                  Left, Left + Width, Y(Level),
                  describeSpeedup(Result.speedupAt(Level)));
  std::string Path = formatv("M{0} {1}", Left, Y(1));
  for (auto [Index, C] : enumerate(Result.Candidates)) {
    if (!C.Ratio)
      continue;
    double X = Left + Width * (Index + 1) / Result.Candidates.size();
    bool IsBest = C.Outcome == CandidateOutcome::Best;
    if (IsBest)
      Path += formatv("H{0}V{1}", X, Y(*C.Ratio));
    OS << formatv(R"(<circle class="{0}" cx="{1}" cy="{2}" r="4">)",
                  IsBest ? "tuned" : "original", X, Y(*C.Ratio));
    element("title", C.Summary);
    OS << "</circle>";
  }
  OS << formatv(R"(<path d="{0}H{1}"/><text x="{2}" y="164">Candidates in )"
                R"(order, and their speedups over the original</text></svg>)",
                Path, Left + Width, Left);
}

void PageWriter::tuningSection() {
  for (const Table &Next : tuningTables(All.Tunings))
    table(Next);
  element("h3", "History");
  for (const TuningResult &Result : All.Tunings) {
    auto Details = open("details");
    const Candidate *Winner = Result.winner();
    element("summary", briefName(Result.Name) + ": " +
                           (Winner ? Winner->Summary : "default"));
    element("p", listFacts(Result.FactsInWords, Result.Facts), "note");
    historyChart(Result);
    table(historyTable(Result));
  }
}

void PageWriter::isaSection() {
  for (const LaunchTimings &Launch : All.Benchmarks) {
    Table Counts{"Instructions in the code, not as executed",
                 {"version", ">scalar", ">vector", ">branch", ">LDS", ">memory",
                  ">scratch"}};
    auto Listed = make_filter_range(
        Launch.Timings, [](const Timing &T) { return !T.Isa.empty(); });
    for (const Timing &T : Listed)
      Counts.Rows.push_back(countInstructions(nameOf(T.Which), T.Isa));
    if (Counts.Rows.empty())
      continue;
    auto Details = open("details");
    element("summary", briefName(Launch.Name));
    table(Counts);
    auto Columns = open("div", "listings");
    for (const Timing &T : Listed) {
      auto Column = open("div");
      element("h3", nameOf(T.Which));
      element("pre", T.Isa);
    }
  }
}

void PageWriter::page() {
  struct Section {
    const char *Title;
    bool HasContents;
    void (PageWriter::*Write)();
  };
  bool HasIsa = any_of(All.Benchmarks, [](const LaunchTimings &Launch) {
    return !Launch.Timings.empty() && !Launch.Timings[0].Isa.empty();
  });
  std::vector<Section> Sections = {
      {"Run", All.Run.has_value(), &PageWriter::runSection},
      {"Benchmarks", !All.Benchmarks.empty(), &PageWriter::benchSection},
      {"Arrays", !arrayTable(All).Rows.empty(), &PageWriter::arraySection},
      {"Tuning", !All.Tunings.empty(), &PageWriter::tuningSection},
      {"ISA", HasIsa, &PageWriter::isaSection}};
  std::erase_if(Sections, [](const Section &S) { return !S.HasContents; });

  OS << R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Hone report</title><style>)"
     << PageStyle << "</style></head><body><h1>Hone report</h1><nav>";
  for (const Section &Next : Sections)
    OS << formatv("<a href=\"#{0}\">{0}</a> ", Next.Title);
  OS << "</nav>\n";
  for (const Section &Next : Sections) {
    OS << formatv("<h2 id=\"{0}\">{0}</h2>\n", Next.Title);
    (this->*Next.Write)();
  }
  OS << "</body></html>\n";
}

} // namespace

std::string renderPage(const Findings &All) {
  std::string Html;
  raw_string_ostream OS(Html);
  PageWriter(All, OS).page();
  return Html;
}

} // namespace hone
