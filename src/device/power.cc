#include "device/power.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"
#include "device/kernel_text.h"

namespace seatrial {
namespace {

using Reading = std::optional<int64_t>;

constexpr std::array kBatteryNames = {"battery", "BAT0", "BAT1", "BAT2", "BATT"};
constexpr std::array kChargerNames = {"AC", "AC0", "ACAD", "ADP0", "ADP1", "ac", "usb", "wireless"};
constexpr int kStatusCharging = 2;

Reading Between(Reading value, int64_t least, int64_t most) {
  return value >= least && value <= most ? value : std::nullopt;
}

// A gauge without a counter gives 0, -1 or the lowest integer.
Reading Charge(Reading value) { return Between(value, 1, 1'000'000'000); }

Reading Current(Reading value) { return Between(value, -100'000'000, 100'000'000); }

// From mV or uV, whose ranges do not meet.
std::optional<int> Millivolts(Reading value) {
  if (value > 1'000'000) *value /= 1000;
  value = Between(value, 1000, 100'000);
  return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

// Exactly 0 is what a device without the sensor gives.
std::optional<double> Celsius(Reading tenths) {
  if (!Between(tenths, -400, 1200) || tenths == 0) return std::nullopt;
  return static_cast<double>(tenths.value_or(0)) / 10;
}

std::optional<int> Percent(Reading level, Reading scale) {
  if (!level || !scale || !Between(scale, 1, 1'000'000) || !Between(level, 0, *scale)) return {};
  return static_cast<int>(*level * 100 / *scale);
}

std::string SupplyFile(std::string_view supply, std::string_view file) {
  return Format("/sys/class/power_supply/{}/{}", supply, file);
}

// Reads only what `battery` lacks.
void AddFromSupply(const System& system, std::string_view supply, Battery& battery) {
  const auto read = [&](const char* file) { return ReadInteger(system, SupplyFile(supply, file)); };
  if (!battery.percent) battery.percent = Percent(read("capacity"), 100);
  if (!battery.celsius) battery.celsius = Celsius(read("temp"));
  if (!battery.millivolts) battery.millivolts = Millivolts(read("voltage_now"));
  if (!battery.raw_charge) battery.raw_charge = Charge(read("charge_counter"));
  if (!battery.raw_current) battery.raw_current = Current(read("current_now"));
  if (!battery.raw_capacity) battery.raw_capacity = Charge(read("charge_full"));
}

// Many laptops count uWh. They are given as uAh at the design voltage, which then stands for the
// battery's voltage too, so that charge times voltage is the energy that the gauge counted.
void AddEnergyGauge(const System& system, std::string_view supply, Battery& battery) {
  const auto read = [&](const char* file) { return ReadInteger(system, SupplyFile(supply, file)); };
  const std::optional<int> design = Millivolts(read("voltage_min_design"));
  if (!design) return;
  const auto per_volt = [&](Reading value) {
    return value ? Reading(*value * 1000 / *design) : std::nullopt;
  };
  battery.raw_charge = per_volt(Charge(read("energy_now")));
  if (!battery.raw_charge) return;
  battery.millivolts = design;
  battery.raw_capacity = per_volt(Charge(read("energy_full")));
  battery.raw_current = per_volt(Charge(read("power_now")));
}

std::optional<Battery> ReadKernelBattery(const System& system) {
  std::vector<std::string_view> supplies;
  bool discharging = false;
  for (const char* name : kBatteryNames) {
    const std::string status = ReadTrimmed(system, SupplyFile(name, "status"));
    if (status.empty() || ReadInteger(system, SupplyFile(name, "present")) == 0) continue;
    supplies.emplace_back(name);
    discharging |= status == "Discharging";
  }
  if (supplies.empty()) return std::nullopt;

  // A weak charger leaves it discharging, and a charger of another name leaves it "Not charging".
  Battery battery{.powered = !discharging || std::ranges::any_of(kChargerNames, [&](auto name) {
                    return ReadInteger(system, SupplyFile(name, "online")) > 0;
                  })};
  const std::string_view supply = supplies.front();
  AddFromSupply(system, supply, battery);
  if (!battery.raw_charge) {
    battery.raw_charge = Charge(ReadInteger(system, SupplyFile(supply, "charge_now")));
  }
  if (!battery.raw_charge) AddEnergyGauge(system, supply, battery);
  // Two batteries take turns, so that neither's counter tells what the machine used.
  if (supplies.size() > 1) battery.raw_charge = battery.raw_current = battery.raw_capacity = {};
  return battery;
}

}  // namespace

std::optional<Battery> ParseBatteryService(std::string_view text) {
  // Some makers print a block of their own first.
  const size_t start = text.find("Current Battery Service state:");
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start);
  // After `dumpsys battery unplug` or `set`, every value is frozen or made up.
  if (Contains(text, "UPDATES STOPPED")) return Battery{.powered = true};
  // This line follows those on power, so a dump that has it cannot have lost a "true".
  if (IndentedValue(text, "present") != "true") return std::nullopt;

  const auto number = [&](std::string_view key) {
    return ParseInteger<int64_t>(IndentedValue(text, key).value_or(""));
  };
  return Battery{
      .powered = Contains(text, " powered: true") || number("status") == kStatusCharging,
      .percent = Percent(number("level"), number("scale")),
      .celsius = Celsius(number("temperature")),
      .millivolts = Millivolts(number("voltage")),
      .raw_charge = Charge(number("Charge counter")),
      .raw_current = Current(number("current now")),  // Samsung's addition.
      .raw_capacity = Charge(number("Maximum capacity")),
  };
}

std::optional<Battery> ReadBattery(const System& system) {
  std::optional<Battery> battery =
      ParseBatteryService(system.Run({"dumpsys", "battery"}).value_or(""));
  if (!battery) return ReadKernelBattery(system);
  AddFromSupply(system, "battery", *battery);
  return battery;
}

std::vector<RaplCounter> ReadRapl(const System& system) {
  std::vector<RaplCounter> counters;
  // A package's parts are numbered "0:0" and so on; the whole platform, "psys", is numbered as one.
  for (const auto& zone : FindNumbered(system, "/sys/class/powercap/intel-rapl:", "name")) {
    if (!zone.label.starts_with("package")) continue;
    const int64_t energy = ReadInteger(system, zone.path + "energy_uj").value_or(-1);
    const int64_t range = ReadInteger(system, zone.path + "max_energy_range_uj").value_or(0);
    // The other packages alone would pass for the whole.
    if (energy < 0 || range <= 0) return {};
    counters.push_back({.energy_uj = energy, .range_uj = range});
  }
  return counters;
}

}  // namespace seatrial
