#include "phones/phone.h"

#include <algorithm>
#include <atomic>
#include <initializer_list>
#include <map>
#include <optional>

#include "base/text.h"
#include "device/getprop.h"

namespace seatrial {
namespace {

constexpr std::string_view kHeading = "\n==> ";
constexpr const char* kPossibleCpus = "/sys/devices/system/cpu/possible";
constexpr const char* kCpuInfo = "/proc/cpuinfo";

// Prints each file that ReadCpuLayout needs under a heading, and two facts about the shell. A
// container can claim hundreds of possible cores; no phone has 32.
constexpr std::string_view kSurvey = R"sh(exec 2>/dev/null
part() { echo; echo "==> $1"; }
show() { for file; do part $file; cat $file; done; }
d=/sys/devices/system/cpu
show $d/possible $d/present $d/online /proc/cpuinfo /proc/self/status
last=$(cat $d/possible); last=${last##*[-, ]}; i=0
while [ $i -le "$last" ] && [ $i -lt 32 ]; do
  c=$d/cpu$i; i=$((i + 1))
  show $c/cpufreq/related_cpus $c/cpufreq/cpuinfo_max_freq $c/topology/thread_siblings_list
done
part machine; uname -m
part android; [ -e /system/bin/sh ] && echo yes
true)sh";

// By heading. What could not be read is empty.
using Survey = std::map<std::string, std::string>;

Survey ParseSurvey(std::string_view text) {
  Survey survey;
  for (size_t at = text.find(kHeading); at != std::string_view::npos;) {
    const size_t start = at + kHeading.size();
    at = text.find(kHeading, start);
    const std::string_view part = text.substr(start, at - start);
    const std::string_view name = part.substr(0, part.find('\n'));
    survey[std::string(name)] = part.substr(std::min(part.size(), name.size() + 1));
  }
  return survey;
}

class PhoneSystem final : public System {
 public:
  // Without `adb`, it knows only the survey's files.
  PhoneSystem(GetpropDump properties, Survey survey, std::optional<Adb> adb)
      : properties_(std::move(properties)), survey_(std::move(survey)), adb_(std::move(adb)) {}

  std::optional<std::string> Read(const std::string& path) const override {
    const auto found = survey_.find(path);
    if (found == survey_.end()) return Run({"cat", path});
    if (found->second.empty()) return std::nullopt;
    return found->second;
  }

  std::optional<std::string> Property(const std::string& name) const override {
    return properties_.Property(name);
  }

  std::optional<std::string> Run(const std::vector<std::string>& command) const override {
    if (!adb_ || Now() < left_alone_until_) return std::nullopt;
    Result<std::string> output = adb_->Check(ShellCommand(command));
    if (output) return std::move(*output);
    // Or a reader of ten files would wait ten times for a phone that hangs.
    if (output.error().code == ErrorCode::kTimedOut) left_alone_until_ = Now() + 5 * kSecond;
    return std::nullopt;
  }

 private:
  GetpropDump properties_;
  Survey survey_;
  std::optional<Adb> adb_;
  mutable std::atomic<Nanos> left_alone_until_ = 0;
};

std::vector<std::string> ReadAbis(const System& system) {
  const std::string list = system.Property("ro.product.cpu.abilist")
                               .value_or(system.Property("ro.product.cpu.abi").value_or(""));
  std::vector<std::string> abis;
  for (const std::string_view abi : Split(list, ',')) {
    if (!Trim(abi).empty()) abis.emplace_back(Trim(abi));
  }
  return abis;
}

bool IsEmulator(const std::string& serial, const System& system) {
  if (serial.starts_with("emulator-")) return true;
  if (system.Property("ro.kernel.qemu") == "1" || system.Property("ro.boot.qemu") == "1") {
    return true;
  }
  const std::string hardware = system.Property("ro.hardware").value_or("");
  // The last two are Cuttlefish's.
  return std::ranges::any_of(std::initializer_list{"ranchu", "goldfish", "cutf", "vsoc"},
                             [&](const char* name) { return hardware.starts_with(name); });
}

// Of an ABI, or of what `uname -m` says.
std::string_view ProcessorFamily(std::string_view name) {
  if (name.starts_with("arm") || name.starts_with("aarch")) return "arm";
  if (name.starts_with("x86") || name.ends_with("86")) return "x86";
  return name;
}

std::string WhyNotAPhone(const LabPhone& label, const System& system, Survey& survey) {
  std::string reason;
  if (IsEmulator(label.serial, system)) {
    reason = "it is an emulator";
  } else if (Trim(survey["android"]).empty()) {
    reason = "its shell is not on Android";
  }
  const std::string_view machine = Trim(survey["machine"]);
  const bool foreign = !machine.empty() && ProcessorFamily(machine) != ProcessorFamily(label.abi);
  if (!reason.empty() && foreign) reason += ", and its code is emulated";
  return reason;
}

}  // namespace

Result<Phone> IdentifyPhone(const Adb& adb, const LabFile& lab) {
  SEATRIAL_ASSIGN(const std::string dump, adb.Check("getprop"));
  const Result<GetpropDump> properties = GetpropDump::Parse(dump);
  if (!properties) {
    return Fail(ErrorCode::kUnavailable,
                "its `getprop` gives no Android version; it may still be starting");
  }
  Phone phone{.identity = ReadIdentity(*properties),
              .android_release = properties->Property("ro.build.version.release").value_or(""),
              .abis = ReadAbis(*properties)};
  if (phone.abis.empty()) return Fail(ErrorCode::kUnavailable, "its `getprop` names no ABI");

  SEATRIAL_ASSIGN(const std::string surveyed, adb.Check(kSurvey));
  Survey survey = ParseSurvey(surveyed);
  phone.label = {.serial = adb.serial(),
                 .tier = lab.TierOf(adb.serial(), phone.identity),
                 .abi = phone.abis.front()};
  phone.label.not_a_phone = WhyNotAPhone(phone.label, *properties, survey);
  // With no more round trips: they would only look for a CPU quota, and Android sets none.
  const PhoneSystem snapshot(*properties, survey, std::nullopt);
  if (snapshot.Read(kPossibleCpus) || snapshot.Read(kCpuInfo)) phone.cpu = ReadCpuLayout(snapshot);
  phone.system = std::make_shared<PhoneSystem>(*properties, std::move(survey), adb);
  return phone;
}

}  // namespace seatrial
