#include "tools/report/RooflineChart.h"
#include "tools/report/Units.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace hone {
namespace {

/// A logarithmic scale from one coordinate to another.
class LogAxis {
public:
  LogAxis(double From, double To) : From(From), To(To) {}

  void include(double Value) {
    constexpr double MaxDecades = 12, Margin = 0.25;
    double Decades = std::clamp(std::log10(Value), -MaxDecades, MaxDecades);
    Low = std::min(Low, Decades - Margin);
    High = std::max(High, Decades + Margin);
  }
  double least() const { return std::pow(10, Low); }
  double operator()(double Value) const {
    return std::lerp(From, To, (std::log10(Value) - Low) / (High - Low));
  }
  /// Calls \p Visit with the coordinate and the label of each power of ten.
  void forEachTick(function_ref<void(double, StringRef)> Visit) const {
    for (int Decade = int(std::ceil(Low)); Decade <= High; ++Decade) {
      double Value = std::pow(10, Decade);
      Visit((*this)(Value), withDecimals(Value, std::max(0, -Decade)));
    }
  }

private:
  double From, To;
  double Low = HUGE_VAL, High = -HUGE_VAL;
};

class RooflineWriter {
public:
  RooflineWriter(ArrayRef<const LaunchTimings *> Launches, raw_ostream &OS)
      : Launches(Launches), Peak(*Launches.front()->Peak), OS(OS) {
    for (double Roof : {Peak.Floats, Peak.Doubles}) {
      X.include(Roof / Peak.Memory);
      X.include(Roof / Peak.Memory * 3);
      Y.include(Roof);
    }
    for (const LaunchTimings *Launch : Launches) {
      X.include(intensityOf(*Launch));
      for (const Timing &T : Launch->Timings)
        Y.include(rateOf(*Launch, T));
    }
    Y.include(Peak.Memory * X.least() * 1.5);
  }

  void write() {
    OS << R"(<div class="roofline"><svg viewBox="0 0 800 440" role="img" aria-label="Roofline">)";
    axes();
    roof(Peak.Floats, "float", -6);
    roof(Peak.Doubles, "double",
         Y(Peak.Doubles) - Y(Peak.Floats) < 18 ? 15 : -6);
    slopeLabel();
    for (const LaunchTimings *Launch : Launches)
      dots(*Launch);
    for (auto [Index, Launch] : enumerate(Launches))
      mark(*Launch, Index + 1);
    OS << "</svg><ol>";
    for (const LaunchTimings *Launch : Launches) {
      OS << "<li>";
      printHTMLEscaped(briefName(Launch->Name), OS);
      OS << "</li>";
    }
    OS << "</ol></div>";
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

  /// Near the ridge, where few kernels get to.
  void slopeLabel() {
    double Rate = std::min(Peak.Floats, Peak.Doubles),
           Ridge = X(Rate / Peak.Memory);
    double Radians =
        std::atan2(Y(Rate) - Y(Peak.Memory * X.least()), Ridge - Left);
    OS << formatv(R"svg(<g transform="translate({0} {1}) rotate({2})">)svg",
                  Ridge, Y(Rate), Radians * 180 / numbers::pi);
    label(0, -6, "end", "memory, " + withDecimals(Peak.Memory, 0) + " GB/s");
    OS << "</g>";
  }

  /// One for each version, with a tooltip, and a line that joins them.
  void dots(const LaunchTimings &Launch) {
    double At = X(intensityOf(Launch));
    for (auto [One, Next] : zip(Launch.Timings, drop_begin(Launch.Timings)))
      OS << formatv(R"(<path class="gain" d="M{0} {1}V{2}"/>)", At,
                    Y(rateOf(Launch, One)), Y(rateOf(Launch, Next)));
    for (const Timing &T : Launch.Timings) {
      double Rate = rateOf(Launch, T);
      Taken.push_back({At, Y(Rate)});
      OS << formatv(R"(<circle class="{0}" cx="{1}" cy="{2}" r="4"><title>)",
                    nameOf(T.Which), At, Y(Rate));
      printHTMLEscaped(formatv("{0}, {1}: {2:F1} GFLOP/s",
                               briefName(Launch.Name), nameOf(T.Which), Rate)
                           .str(),
                       OS);
      OS << "</title></circle>";
    }
  }

  struct Point {
    double X, Y;
  };

  /// Puts the launch's number in the list beside one of its dots, wherever that
  /// is farthest from all else.
  void mark(const LaunchTimings &Launch, size_t Number) {
    constexpr double Gap = 12;
    Point Best{};
    double MostRoom = -1;
    for (const Timing &T : reverse(Launch.Timings))
      for (Point Step : {Point{Gap, 0}, {-Gap, 0}, {0, -Gap}, {0, Gap}}) {
        Point Place{X(intensityOf(Launch)) + Step.X,
                    Y(rateOf(Launch, T)) + Step.Y};
        double Room = Gap - 1;
        for (Point Other : Taken)
          Room =
              std::min(Room, std::hypot(Other.X - Place.X, Other.Y - Place.Y));
        if (Room > MostRoom)
          std::tie(Best, MostRoom) = std::pair(Place, Room);
      }
    Taken.push_back(Best);
    OS << formatv(
        R"(<text class="mark" x="{0}" y="{1}" dy="4" text-anchor="middle">{2}</text>)",
        Best.X, Best.Y, Number);
  }

  ArrayRef<const LaunchTimings *> Launches;
  PeakRates Peak;
  raw_ostream &OS;
  LogAxis X{Left, Right}, Y{Bottom, Top};
  std::vector<Point> Taken;
};

bool hasPlaceInRoofline(const LaunchTimings &Launch) {
  return Launch.Work && Launch.Work->operations() && Launch.Work->bytes() &&
         Launch.Peak && Launch.Peak->isMeasured() && !Launch.Timings.empty() &&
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
