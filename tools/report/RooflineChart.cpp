#include "tools/report/RooflineChart.h"
#include "tools/report/Units.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace hone {
namespace {

/// Whole decades, laid out from one coordinate to another.
class LogAxis {
public:
  LogAxis(double From, double To) : From(From), To(To) {}

  void include(double Value) {
    constexpr double MaxDecades = 12, Margin = 0.1;
    double Decade = std::clamp(std::log10(Value), -MaxDecades, MaxDecades);
    Low = std::min(Low, int(std::floor(Decade - Margin)));
    High = std::max(High, int(std::ceil(Decade + Margin)));
  }
  double least() const { return std::pow(10, Low); }
  double most() const { return std::pow(10, High); }
  double operator()(double Value) const {
    return std::lerp(From, To, (std::log10(Value) - Low) / (High - Low));
  }
  /// Calls \p Visit with the coordinate and the label of each decade.
  void forEachTick(function_ref<void(double, StringRef)> Visit) const {
    for (int Decade = Low; Decade <= High; ++Decade) {
      double Value = std::pow(10, Decade);
      Visit((*this)(Value), withDecimals(Value, std::max(0, -Decade)));
    }
  }

private:
  double From, To;
  int Low = INT_MAX, High = INT_MIN;
};

class RooflineWriter {
public:
  RooflineWriter(ArrayRef<const LaunchTimings *> Launches, raw_ostream &OS)
      : Launches(Launches), Peak(*Launches.front()->Peak), OS(OS) {
    for (double Roof : {Peak.Floats, Peak.Doubles}) {
      X.include(Roof / Peak.Memory / 2);
      X.include(Roof / Peak.Memory * 2);
      Y.include(Roof * 1.2);
    }
    for (const LaunchTimings *Launch : Launches) {
      X.include(intensityOf(*Launch));
      for (const Timing &T : Launch->Timings)
        Y.include(rateOf(*Launch, T));
    }
    Y.include(Peak.Memory * X.least());
  }

  void write() {
    OS << R"(<svg class="roofline" viewBox="0 0 800 440" role="img" aria-label="Roofline">)";
    axes();
    roof(Peak.Floats, "float", -6);
    roof(Peak.Doubles, "double",
         Y(Peak.Doubles) - Y(Peak.Floats) < 18 ? 15 : -6);
    slopeLabel();
    for (const LaunchTimings *Launch : Launches)
      dots(*Launch);
    OS << "</svg>";
  }

private:
  static constexpr double Left = 72, Right = 780, Top = 30, Bottom = 395;

  static double intensityOf(const LaunchTimings &Launch) {
    return Launch.Work->operations() / Launch.Work->bytes();
  }
  static double rateOf(const LaunchTimings &Launch, const Timing &T) {
    return Launch.Work->operations() / (1000 * T.Us.Median);
  }

  void label(double AtX, double AtY, StringLiteral Anchor, StringRef Text) {
    OS << formatv(R"(<text x="{0}" y="{1}" text-anchor="{2}">)", AtX, AtY,
                  Anchor);
    printHTMLEscaped(Text, OS);
    OS << "</text>";
  }

  void line(double X1, double Y1, double X2, double Y2) {
    OS << formatv(R"(<line x1="{0}" y1="{1}" x2="{2}" y2="{3}"/>)", X1, Y1, X2,
                  Y2);
  }

  void axes() {
    X.forEachTick([&](double At, StringRef Text) {
      line(At, Top, At, Bottom);
      label(At, Bottom + 17, "middle", Text);
    });
    Y.forEachTick([&](double At, StringRef Text) {
      line(Left, At, Right, At);
      label(Left - 8, At + 4, "end", Text);
    });
    label((Left + Right) / 2, Bottom + 38, "middle",
          "FLOP for each byte that must move");
    label(Left - 8, Top - 16, "end", "GFLOP/s");
    label(Right, Top - 16, "end", Launches.front()->Device.describe());
  }

  void roof(double Rate, StringRef Type, double LabelShift) {
    OS << formatv(R"(<path class="roof" d="M{0} {1}L{2} {3}H{4}"/>)", Left,
                  Y(Peak.Memory * X.least()), X(Rate / Peak.Memory), Y(Rate),
                  Right);
    label(Right - 4, Y(Rate) + LabelShift, "end",
          (Type + ", " + withDecimals(Rate, 0) + " GFLOP/s").str());
  }

  void slopeLabel() {
    double Start = Y(Peak.Memory * X.least());
    double Radians =
        std::atan2(Y(Peak.Floats) - Start, X(Peak.Floats / Peak.Memory) - Left);
    OS << formatv(R"svg(<g transform="translate({0} {1}) rotate({2})">)svg",
                  Left, Start, Radians * 180 / numbers::pi);
    label(14, -6, "start", "memory, " + withDecimals(Peak.Memory, 0) + " GB/s");
    OS << "</g>";
  }

  /// Puts the name beside the fastest version, if there is room. Each dot also
  /// has a tooltip.
  void dots(const LaunchTimings &Launch) {
    double At = X(intensityOf(Launch)), Highest = Bottom, Lowest = Top;
    for (const Timing &T : Launch.Timings) {
      Highest = std::min(Highest, Y(rateOf(Launch, T)));
      Lowest = std::max(Lowest, Y(rateOf(Launch, T)));
    }
    OS << formatv(R"(<path class="gain" d="M{0} {1}V{2}"/>)", At, Lowest,
                  Highest);
    std::string Name = briefName(Launch.Name);
    for (const Timing &T : Launch.Timings) {
      OS << formatv(R"(<circle class="{0}" cx="{1}" cy="{2}" r="4.5"><title>)",
                    nameOf(T.Which), At, Y(rateOf(Launch, T)));
      printHTMLEscaped(formatv("{0}, {1}: {2:F1} GFLOP/s", Name,
                               nameOf(T.Which), rateOf(Launch, T))
                           .str(),
                       OS);
      OS << "</title></circle>";
    }
    constexpr double Gap = 8, CharacterWidth = 6.5;
    double Width = CharacterWidth * Name.size();
    for (double Level : {Highest, Lowest})
      for (double Begin : {At + Gap, At - Gap - Width})
        if (reserve({Begin, Begin + Width, Level}))
          return label(
              Begin > At ? Begin : At - Gap, Level + 4,
              Begin > At ? StringLiteral("start") : StringLiteral("end"), Name);
  }

  struct LabelPlace {
    double Begin, End, Level;
  };

  bool reserve(LabelPlace New) {
    constexpr double LineHeight = 12;
    if (New.Begin < Left || New.End > Right ||
        any_of(Taken, [&](LabelPlace Old) {
          return Old.Begin < New.End && New.Begin < Old.End &&
                 std::abs(Old.Level - New.Level) < LineHeight;
        }))
      return false;
    Taken.push_back(New);
    return true;
  }

  ArrayRef<const LaunchTimings *> Launches;
  PeakRates Peak;
  raw_ostream &OS;
  LogAxis X{Left, Right}, Y{Bottom, Top};
  std::vector<LabelPlace> Taken;
};

bool hasPlaceInRoofline(const LaunchTimings &Launch) {
  return Launch.Work && Launch.Work->operations() && Launch.Work->bytes() &&
         Launch.Peak && Launch.Peak->isMeasured() &&
         all_of(Launch.Timings,
                [](const Timing &T) { return T.Us.Median > 0; });
}

} // namespace

std::vector<std::string> renderRooflines(ArrayRef<LaunchTimings> Launches) {
  std::map<std::string, std::vector<const LaunchTimings *>> ByDevice;
  for (const LaunchTimings &Launch :
       make_filter_range(Launches, hasPlaceInRoofline))
    ByDevice[Launch.Device.describe()].push_back(&Launch);
  std::vector<std::string> Charts;
  for (const auto &Group : make_second_range(ByDevice)) {
    raw_string_ostream OS(Charts.emplace_back());
    RooflineWriter(Group, OS).write();
  }
  return Charts;
}

} // namespace hone
