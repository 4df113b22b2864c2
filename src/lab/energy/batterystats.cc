#include "lab/energy/batterystats.h"

#include <algorithm>

#include "base/text.h"
#include "lab/energy/clock_text.h"
#include "lab/energy/discharge.h"

namespace seatrial {
namespace {

constexpr std::string_view kHeading = "Battery History";
constexpr std::string_view kCheckinRecord = "9,h,";

std::string_view TakeUntil(std::string_view& text, std::string_view stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::string_view TakeWord(std::string_view& text) {
  text = Trim(text);
  return TakeUntil(text, " ");
}

// A record carries only the fields that changed; this keeps the rest.
class HistoryReader {
 public:
  // "+1m04s454ms (3) 100 volt=4442", or from newer phones "03-01 12:00:04.454 100 volt=4442".
  Result<> ReadPlain(std::string_view line) {
    const std::string_view first = TakeWord(line);
    if (const auto offset = ParseAndroidOffset(first)) {
      if (!TakeWord(line).starts_with('(')) return {};
      MoveTo(*offset);
    } else if (first.size() == 5 && first[2] == '-') {
      const std::string_view clock = TakeWord(line);
      if (!MoveToDate(first, clock, line)) return {};
    } else {
      return {};  // Details of the record above.
    }
    const std::string_view level = TakeWord(line);
    if (const auto percent = ParseInteger<int>(level)) {
      battery_.percent = percent;
      // Quoted names, which could hold anything, follow the battery's fields.
      return ReadFields(line.substr(0, line.find('"')), " ");
    }
    ReadCommand(level);
    return {};
  }

  // "1564,Bl=100,Bv=4465" or "0:RESET:TIME:1732816430344", in milliseconds since the record before.
  Result<> ReadCheckin(std::string_view line) {
    const std::string_view delay = line.substr(0, line.find_first_of(",:"));
    const auto milliseconds = ParseInteger<int64_t>(delay);
    if (!milliseconds) return BadInput("'{}' is not a time in milliseconds", delay);
    MoveTo(clock_ + static_cast<double>(*milliseconds) / 1000);
    line.remove_prefix(delay.size());
    if (!line.starts_with(':')) return ReadFields(line, ",");
    ReadCommand(line.substr(1));
    return {};
  }

  BatteryHistory Finish() && { return std::move(history_); }

 private:
  // The history's time never runs backwards, though the phone's clock may.
  void MoveTo(double clock) {
    if (clock < clock_ - 1) {
      history_.breaks.push_back(history_.end);
      shift_ = history_.end - clock;
    }
    clock_ = clock;
    history_.end = std::max(history_.end, clock + shift_);
  }

  // Only a record that sets the clock gives the year.
  bool MoveToDate(std::string_view day, std::string_view clock, std::string_view rest) {
    if (rest.starts_with("TIME: ") || rest.starts_with("RESET:TIME: ")) {
      year_ = ParseInteger<int>(rest.substr(rest.find(' ') + 1, 4)).value_or(year_);
    } else if (day == "01-01" && day_ == "12-31") {
      ++year_;
    }
    const auto time = ParseDateAndTime(Format("{}-{} {}", year_, day, clock));
    if (!time) return false;
    if (day_.empty()) shift_ = -*time;
    day_ = day;
    MoveTo(*time);
    return true;
  }

  void ReadCommand(std::string_view command) {
    const bool breaks = command.starts_with("RESET") || command == "START" ||
                        command == "SHUTDOWN" || command == "*OVERFLOW*";
    if (breaks && !history_.samples.empty()) history_.breaks.push_back(history_.end);
  }

  Result<> ReadFields(std::string_view fields, std::string_view separator) {
    bool told = false;
    while (!fields.empty()) {
      std::string_view value = TakeUntil(fields, separator);
      const std::string_view key = TakeUntil(value, "=");
      const auto number = ParseInteger<int>(value);
      if (key == "plug" || key == "Bp") {
        plugged_ = value != "none" && value != "n";
      } else if (key == "status" || key == "Bs") {
        charging_ = value == "charging" || value == "c";
      } else if (key == "volt" || key == "Bv") {
        if (!number) return BadInput("'{}' is not a voltage", value);
        battery_.millivolts = number;
      } else if (key == "charge" || key == "Bcc") {
        if (!number) return BadInput("'{}' is not a charge", value);
        battery_.raw_charge = number;
      } else if (key == "Bl") {
        battery_.percent = number;
      } else {
        continue;
      }
      told = true;
    }
    battery_.powered = plugged_ || charging_;
    if (told) history_.samples.push_back({.seconds = history_.end, .battery = battery_});
    return {};
  }

  BatteryHistory history_;
  Battery battery_;
  bool plugged_ = false;
  bool charging_ = false;
  double clock_ = 0;
  double shift_ = 0;
  int year_ = 1970;
  std::string_view day_;
};

// What the gauge learned, or else what the maker's power profile says.
std::optional<int64_t> CapacityIn(std::string_view dump) {
  for (const std::string_view label : {"Last learned battery capacity: ", " Capacity: ",
                                       "\n9,0,l,pws,", "Estimated battery capacity: "}) {
    const size_t at = dump.find(label);
    if (at == std::string_view::npos) continue;
    std::string_view rest = dump.substr(at + label.size());
    const auto mah = ParseInteger<int64_t>(TakeUntil(rest, " ,.\r\n"));
    if (mah > 0) return mah;
  }
  return std::nullopt;
}

bool HasLineStarting(std::string_view text, std::string_view start) {
  return text.starts_with(start) || Contains(text, Format("\n{}", start));
}

}  // namespace

bool IsBatterystats(std::string_view text) {
  return Contains(text, kHeading) || HasLineStarting(text, kCheckinRecord) ||
         Contains(text, "Statistics since last charge") || Contains(text, "9,0,i,vers,");
}

Result<BatteryHistory> ParseBatterystats(std::string_view dump) {
  const size_t heading = dump.find(kHeading);
  const bool plain = heading != std::string_view::npos;
  std::string_view rest = plain ? dump.substr(heading) : dump;
  auto number = std::ranges::count(dump.substr(0, dump.size() - rest.size()), '\n');
  if (plain) {
    TakeUntil(rest, "\n");
    ++number;
  }
  HistoryReader reader;
  while (!rest.empty()) {
    const std::string_view whole = TakeUntil(rest, "\n");
    const std::string_view line = Trim(whole);
    ++number;
    Result<> read;
    if (plain) {
      if (whole.starts_with("Statistics since") || whole.starts_with("Per-PID Stats")) break;
      read = reader.ReadPlain(line);
    } else if (line.starts_with(kCheckinRecord)) {
      read = reader.ReadCheckin(line.substr(kCheckinRecord.size()));
    }
    if (!read) return Within(Format("line {}", number), read.error());
  }
  BatteryHistory history = std::move(reader).Finish();
  if (history.samples.empty()) {
    return BadInput("it has no battery history; save all of `adb shell dumpsys batterystats`");
  }
  const std::optional<int64_t> capacity = CapacityIn(plain ? dump.substr(heading) : dump);
  for (PowerSample& sample : history.samples) {
    if (sample.battery) sample.battery->raw_capacity = capacity;
  }
  return history;
}

Result<EnergyReading> EnergyFromBatterystats(std::string_view dump, const EnergyRequest& request) {
  SEATRIAL_TRY(CheckRequest(request));
  SEATRIAL_ASSIGN(const BatteryHistory history, ParseBatterystats(dump));
  // Nothing is written while nothing changes, so a period may outlast the last record.
  SEATRIAL_TRY(CheckRecorded(request, {0, history.end}, 60));
  const auto counts = [](const PowerSample& sample) {
    return sample.battery && sample.battery->raw_charge.value_or(0) != 0;
  };
  if (std::ranges::none_of(history.samples, counts)) {
    return ReadingOf("batterystats",
                     Refuse("The history has no charge counter, and percent is not energy."));
  }
  for (const double time : history.breaks) {
    if (!request.idle.Holds(time) && !request.load.Holds(time)) continue;
    return ReadingOf("batterystats",
                     Refuse("The history breaks at {:.0f} s, as at a restart or a reset.", time));
  }
  return ReadingOf("batterystats",
                   EnergyOfDischarge(history.samples, BatteryRecord::kHistory, request));
}

}  // namespace seatrial
