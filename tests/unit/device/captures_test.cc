#include <nlohmann/json.hpp>

#include "base/text.h"
#include "device/cpu.h"
#include "device/getprop.h"
#include "device/identity.h"
#include "fake_system.h"
#include "support/testing.h"

namespace seatrial {
namespace {

FakeSystem LoadSysfs(const std::string& name) {
  const auto capture = nlohmann::json::parse(
      Unwrap(ReadFile(SharedDataPath("devices/cpu-sysfs/" + name + ".json"))));
  FakeSystem system;
  capture.at("files").get_to(system.files);
  capture.at("props").get_to(system.properties);
  return system;
}

GetpropDump LoadGetprop(const std::string& file) {
  return Unwrap(GetpropDump::Parse(Unwrap(ReadFile(SharedDataPath("devices/getprop/" + file)))));
}

std::string Describe(const CpuLayout& layout) {
  std::vector<std::string> words;
  for (const Cluster& cluster : layout.clusters) {
    std::string& word = words.emplace_back();
    for (const int cpu : cluster.cpus) word += std::to_string(cpu);
  }
  if (layout.has_fp16) words.emplace_back("fp16");
  return Join(words, " ");
}

TEST(Captures, EachPhoneHasTheClustersOfItsChip) {
  SKIP_WITHOUT_SHARED_DATA();
  // One digit a CPU, fastest cluster first.
  const std::vector<std::pair<const char*, const char*>> phones = {
      {"alcatel-revvl", "4567"},  // Lists a cpu0 that its four-core chip never uses.
      {"blu-r1-hd", "0123"},
      {"galaxy-a8-2018", "67 012345"},
      {"galaxy-j5", "0123"},
      {"galaxy-j7-prime", "01234567"},  // Two clocks, but one design and top frequency.
      {"galaxy-s5-global", "4567 0123"},
      {"galaxy-s7-us", "23 01"},
      {"galaxy-s8-global", "4567 0123"},
      {"galaxy-s9-global", "4567 0123"},  // Claims fp16, which its big cores lack.
      {"galaxy-s9-us", "4567 0123 fp16"},
      {"huawei-mate-20", "67 45 0123 fp16"},
      {"huawei-p20-pro", "4567 0123"},
      {"huawei-p9-lite", "4567 0123"},
      {"iconia-one-10", "0123"},
      {"leagoo-t5c", "01234567"},
      {"meizu-pro-6", "89 4567 0123"},  // Two clusters asleep; cpu0 shows cpu4's files.
      {"meizu-pro-7-plus", "89 4567 0123"},
      {"moto-g-gen5", "0123 4567"},  // Fast cores first.
      {"nexus5x", "45 0123"},        // Big cores asleep.
      {"nexus6p", "4567 0123"},      // Likewise, and only one design is told.
      {"oneplus-5t", "4567 0123"},
      {"oppo-r15", "4567 0123"},  // Equal frequencies.
      {"pixel", "23 01"},
      {"pixel-2-xl", "4567 0123"},
      {"pixel-8", "8 4567 0123 fp16"},
      {"pixel-c", "0123"},
      {"xiaomi-mi-5c", "4567 0123"},
      {"xiaomi-redmi-note-3", "45 0123"},
      {"xiaomi-redmi-note-4", "01234567"},
      {"zenfone-2", "0123"},
  };
  for (const auto& [name, clusters] : phones) {
    EXPECT_EQ(Describe(ReadCpuLayout(LoadSysfs(name))), clusters) << name;
  }
}

TEST(Captures, EachPropertyDumpGivesAnIdentity) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::vector<std::string> files = ListFolder(SharedDataPath("devices/getprop"));
  ASSERT_GE(files.size(), 161);
  for (const std::string& file : files) {
    SCOPED_TRACE(file);
    const DeviceIdentity identity = ReadIdentity(LoadGetprop(file));
    EXPECT_EQ(identity.os, "android");
    EXPECT_THAT(file, testing::HasSubstr(Format("-api{}", identity.api_level.value_or(0))));
    EXPECT_THAT((std::vector{identity.manufacturer, identity.model, identity.soc,
                             identity.build_fingerprint}),
                testing::Each(testing::Ne("")));
  }
}

TEST(Captures, TheSocIsTheMostExactNameGiven) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_EQ(ReadIdentity(LoadGetprop("asus-asus-i005da-api33.txt")).soc, "SM8350");
  EXPECT_EQ(ReadIdentity(LoadGetprop("samsung-sm-g9600-api29.txt")).soc, "SDM845");
  EXPECT_EQ(ReadIdentity(LoadGetprop("huawei-pla-al10-api31.txt")).soc, "kirin9020");
}

}  // namespace
}  // namespace seatrial
