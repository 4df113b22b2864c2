// All input here is synthetic, but for the tests named after captures.

#include "lab/energy/energy.h"

#include <algorithm>

#include "base/text.h"
#include "lab/energy/batterystats.h"
#include "lab/energy/clock_text.h"
#include "support/testing.h"
#include "synthetic_discharge.h"

namespace seatrial {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

auto Mentions(const std::string& text) { return testing::Contains(HasSubstr(text)); }

Energy FigureOf(const EnergyReading& reading) {
  if (!reading.energy) throw std::runtime_error(reading.refusal);
  return *reading.energy;
}

// 3 W against 0.6 W for ten minutes each, at 30 a second: 80 mJ.
class ChargeCounter : public testing::Test {
 protected:
  EnergyReading Read(const std::function<void(double, Battery&)>& tamper = nullptr) const {
    std::vector<PowerSample> samples = Discharge(power_, gauge_, 7);
    for (PowerSample& sample : samples) {
      if (tamper) tamper(sample.seconds, sample.battery.value());
    }
    return EnergyFromChargeCounter(samples, power_.request()).value();
  }

  SyntheticPower power_;
  SyntheticGauge gauge_;
};

TEST_F(ChargeCounter, GivesEnergyAndTheBatterysShare) {
  const Energy energy = FigureOf(Read([](double, Battery& b) { b.raw_capacity = 5'000'000; }));
  EXPECT_NEAR(energy.millijoules, 80, 1);
  EXPECT_NEAR(energy.idle_watts, 0.6, 0.02);
  EXPECT_NEAR(energy.load_watts, 3, 0.03);
  EXPECT_THAT(energy.notes, IsEmpty());
  const Energy::Battery battery = energy.battery.value();
  EXPECT_EQ(battery.capacity_mah, 5000);
  EXPECT_NEAR(battery.share_an_hour, 2.4 / (5 * battery.volts), 0.002);
}

TEST_F(ChargeCounter, InfersAMissingCapacityAndSaysSo) {
  const Energy energy = FigureOf(Read());
  EXPECT_NEAR(energy.battery.value().capacity_mah, 5000, 150);
  EXPECT_THAT(energy.notes, ElementsAre(HasSubstr("charge over its level")));
  EXPECT_FALSE(FigureOf(Read([](double, Battery& b) { b.percent.reset(); })).battery);
}

TEST_F(ChargeCounter, CorrectsAndNotesEachMixUp) {
  const double plain = FigureOf(Read()).millijoules;
  gauge_ = {.counts_a_mah = 1, .negated = true, .current_counts_a_milliamp = 1};
  const Energy energy = FigureOf(Read());
  EXPECT_NEAR(energy.millijoules, plain, 1e-9);
  EXPECT_THAT(energy.notes, AllOf(Mentions("read as mAh"), Mentions("rising in discharge"),
                                  Mentions("read as mA, positive")));
}

TEST_F(ChargeCounter, NotesACurrentThatNoUnitReconciles) {
  gauge_.current_counts_a_milliamp = -500;
  EXPECT_THAT(FigureOf(Read()).notes, Mentions("Read as uA, the battery's current is 0.5 times"));
}

TEST_F(ChargeCounter, RefusesAnUnclearUnit) {
  // From an arbitrary zero, at 30 mW or 30 W.
  const EnergyReading reading = Read([](double seconds, Battery& b) {
    b = {.millivolts = 4000, .raw_charge = -1'000'000'000 - std::llround(seconds * seconds / 1000)};
  });
  EXPECT_THAT(reading.refusal, HasSubstr("unit is unclear"));
}

TEST_F(ChargeCounter, RefusesAMomentOfPowerInEitherPeriodButNotOutside) {
  const auto plugged_at = [&](double time) {
    return Read([=](double seconds, Battery& b) { b.powered = std::abs(seconds - time) < 2; });
  };
  EXPECT_THAT(plugged_at(300).refusal, HasSubstr("charging"));
  EXPECT_THAT(plugged_at(900).refusal, HasSubstr("charging"));
  EXPECT_FALSE(plugged_at(900).seconds_needed);
  EXPECT_TRUE(plugged_at(30).energy);
}

TEST_F(ChargeCounter, RefusesChargingThatIsNotReported) {
  const EnergyReading reading = Read([](double seconds, Battery& b) {
    b.raw_charge = b.raw_charge.value() + 1000 * std::llround(seconds / 2);
  });
  EXPECT_THAT(reading.refusal, HasSubstr("as if charging"));
}

TEST_F(ChargeCounter, RefusesAJumpEitherWayInEitherPeriod) {
  for (const double time : {300, 900}) {
    for (const int jump : {-40'000, 40'000}) {
      const EnergyReading reading = Read([=](double seconds, Battery& b) {
        if (seconds > time) b.raw_charge = b.raw_charge.value() + jump;
      });
      EXPECT_THAT(reading.refusal, HasSubstr("jumped")) << time << " " << jump;
    }
  }
}

TEST_F(ChargeCounter, RefusesACounterThatStandsStill) {
  power_.seconds = 1000;
  const auto stuck_from = [&](double time) {
    return Read([time, last = int64_t{4'000'000}](double seconds, Battery& b) mutable {
      if (seconds < time) last = b.raw_charge.value();
      b.raw_charge = last;
    });
  };
  EXPECT_THAT(stuck_from(0).refusal, HasSubstr("is not counting"));
  EXPECT_THAT(stuck_from(1700).refusal, HasSubstr("stood still"));
}

TEST_F(ChargeCounter, AsksForALengthThatThenSuffices) {
  gauge_.step_mah = 10;
  for (const double seconds : {20, 100, 300}) {
    power_.seconds = seconds;
    const EnergyReading reading = Read();
    ASSERT_THAT(reading.seconds_needed, Optional(Ge(2 * seconds)));
    EXPECT_THAT(reading.refusal, HasSubstr("make each period at least"));
    power_.seconds = reading.seconds_needed.value();
    if (seconds > 20) {
      EXPECT_NEAR(FigureOf(Read()).millijoules, 80, 8);
    }
  }
}

TEST_F(ChargeCounter, BoundsAnIdlePeriodWithNoStepRatherThanTakeItForZero) {
  gauge_.step_mah = 10;
  power_.idle_share = 0.002;
  const Energy energy = FigureOf(Read());
  EXPECT_THAT(energy.notes, Mentions("only bounded"));
  // Up to 10 mAh in 600 s, or 0.24 W, could have gone unseen: 8 mJ an inference.
  EXPECT_GT(energy.idle_watts, 0.1);
  EXPECT_GT(energy.interval.high - energy.interval.low, 8);
  EXPECT_GT(energy.interval.high, power_.true_millijoules());
}

TEST_F(ChargeCounter, ReportsALoadThatCannotBeToldFromIdle) {
  power_.idle_share = 1;
  const Energy energy = FigureOf(Read());
  EXPECT_LT(energy.interval.low, 0);
  EXPECT_THAT(energy.notes, Mentions("includes zero"));
}

TEST_F(ChargeCounter, NeedsAVoltageAndACounter) {
  EXPECT_THAT(Read([](double, Battery& b) { b.millivolts = 4; }).refusal, HasSubstr("no voltage"));
  const std::vector<PowerSample> percent_only = {{0, Battery{.percent = 90, .raw_charge = 0}},
                                                 {1300, Battery{.percent = 80}}};
  EXPECT_FALSE(EnergyFromChargeCounter(percent_only, power_.request()));
  EXPECT_FALSE(EnergyFromRapl(percent_only, power_.request()));
}

// Two packages that each draw 5 W for 30 s and then 25 W, and wrap every 100 J.
std::vector<PowerSample> Packages() {
  constexpr int64_t kRange = 100'000'000;
  std::vector<PowerSample> samples;
  for (int second = 0; second <= 60; ++second) {
    const int64_t used = (5 * second + 20 * std::max(0, second - 30)) * int64_t{1'000'000};
    samples.push_back({static_cast<double>(second),
                       Battery{.powered = true},
                       {{used % kRange, kRange}, {(used + 70'000'000) % kRange, kRange}}});
  }
  return samples;
}

TEST(Rapl, SumsPackagesOverWrapsWhileCharging) {
  const Energy energy = FigureOf(EnergyFromRapl(Packages(), {{0, 30}, {30, 60}, 600}).value());
  EXPECT_NEAR(energy.millijoules, 2000, 1e-6);
  EXPECT_THAT(energy.notes, Mentions("only the processor"));
  EXPECT_FALSE(energy.battery);
}

TEST(Rapl, RefusesAResetAndTooFewReadings) {
  std::vector<PowerSample> samples = Packages();
  EXPECT_THAT(EnergyFromRapl(samples, {{0, 3}, {30, 60}, 600}).value().seconds_needed,
              Optional(Ge(8)));
  samples[10].rapl[0] = {0, 262'143'328'850};
  EXPECT_THAT(EnergyFromRapl(samples, {{0, 30}, {30, 60}, 600}).value().refusal,
              HasSubstr("jumped at 10 s"));
}

std::string Capture(const std::string& name) {
  return Unwrap(ReadFile(SharedDataPath("devices/dumpsys-batterystats/redmi-k80pro-" + name)));
}

// The expected values were read from the captures' text.
TEST(BatterystatsCaptures, ParseToWhatTheirTextSays) {
  SKIP_WITHOUT_SHARED_DATA();
  struct Expected {
    std::string name;
    int first_charge, last_charge, first_millivolts, last_millivolts, changes;
    double end;
  };
  for (const Expected& expected :
       {Expected{"short.txt", 5603, 5197, 4494, 4437, 152, 3702.441},
        Expected{"full-discharge.txt", 5559, 1916, 4407, 3795, 1287, 28874.023}}) {
    const BatteryHistory history = Unwrap(ParseBatterystats(Capture(expected.name)));
    const Battery first = history.samples.front().battery.value();
    const Battery last = history.samples.back().battery.value();
    EXPECT_EQ(first.raw_charge, expected.first_charge);
    EXPECT_EQ(last.raw_charge, expected.last_charge);
    EXPECT_EQ(first.millivolts, expected.first_millivolts);
    EXPECT_EQ(last.millivolts, expected.last_millivolts);
    EXPECT_FALSE(first.powered);
    EXPECT_TRUE(last.powered);
    EXPECT_EQ(last.raw_capacity, 5661);
    EXPECT_DOUBLE_EQ(history.end, expected.end);
    int changes = 0;
    for (size_t i = 1; i < history.samples.size(); ++i) {
      changes += history.samples[i].battery.value().raw_charge !=
                         history.samples[i - 1].battery.value().raw_charge
                     ? 1
                     : 0;
    }
    EXPECT_EQ(changes, expected.changes);
  }
}

TEST(BatterystatsCaptures, GiveThePowerThatTheirLinesDo) {
  SKIP_WITHOUT_SHARED_DATA();
  const Energy full = FigureOf(
      Unwrap(EnergyFromBatterystats(Capture("full-discharge.txt"), {{60, 560}, {600, 1150}, 1})));
  EXPECT_NEAR(full.idle_watts, (5540 - 5456) * 4.432 * 3.6 / (449.440 - 60.316), 1e-6);
  EXPECT_NEAR(full.load_watts, (5425 - 5312) * 4.409 * 3.6 / (1094.554 - 603.039), 1e-6);
  const std::string brief = Capture("short.txt");
  const Energy energy =
      FigureOf(Unwrap(EnergyFromBatterystats(brief, {{295, 1300}, {50, 180}, 1})));
  EXPECT_NEAR(energy.idle_watts, (5553 - 5472) * 4.442 * 3.6 / (1291.818 - 298.522), 1e-6);
  EXPECT_NEAR(energy.load_watts, (5594 - 5578) * 4.465 * 3.6 / (175.647 - 52.770), 1e-6);
  EXPECT_THAT(Unwrap(EnergyFromBatterystats(brief, {{0, 600}, {3000, 3700}, 1})).refusal,
              HasSubstr("charging or on a cable at 3691 s"));
}

// Ordinary use is bursty, and its history skips updates; neither may pass for a broken gauge.
TEST(BatterystatsCaptures, AreNotRefusedOffTheCharger) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const auto& [name, end] : {std::pair("short.txt", 3600), {"full-discharge.txt", 12'000}}) {
    const std::string dump = Capture(name);
    for (int second = 0; second + 1200 <= end; second += 600) {
      const double start = second;
      const EnergyRequest request{{start, start + 600}, {start + 600, start + 1200}, 1};
      EXPECT_EQ(Unwrap(EnergyFromBatterystats(dump, request)).refusal, "") << name << start;
    }
  }
}

std::vector<std::string> Told(std::string_view dump) {
  const BatteryHistory history = Unwrap(ParseBatterystats(dump));
  std::vector<std::string> told;
  for (const PowerSample& sample : history.samples) {
    const Battery battery = sample.battery.value();
    told.push_back(Format("{:.3f} {} {} of {}{}", sample.seconds, battery.millivolts.value(),
                          battery.raw_charge.value(), battery.raw_capacity.value(),
                          battery.powered ? " powered" : ""));
  }
  for (const double time : history.breaks) told.push_back(Format("break {:.0f}", time));
  return told;
}

TEST(Batterystats, ReadsOneHistoryInThreeForms) {
  const auto expected = ElementsAre("0.000 4400 4000 of 4500", "61.005 4400 3999 of 4500",
                                    "90061.005 4100 3999 of 4500 powered",
                                    "90063.005 4100 3999 of 4500", "break 90062");
  EXPECT_THAT(Told("Battery History (1% used):\r\n"
                   "  0 (10) RESET:TIME: 2025-12-31-12-00-00\r\n"
                   "  0 (2) 100 status=discharging plug=none volt=4400 charge=4000 +running\r\n"
                   "  +1m01s005ms (2) 099 c4000020 charge=3999 +job=u0a1:\"x charge=5 plug=ac\"\r\n"
                   "         Details: cpu=10u+10s\r\n"
                   "  +2m00s000ms (24) TIME: 2025-12-31-12-02-00\r\n"
                   "  +1d01h01m01s005ms (2) 099 status=not-charging plug=usb volt=4100\r\n"
                   "  +1d01h01m02s005ms (4) START\r\n"
                   "  +1d01h01m03s005ms (2) 099 plug=none\r\n\r\n"
                   "Statistics since last charge:\r\n    Capacity: 4500, Computed drain: 1\r\n"),
              expected);
  EXPECT_THAT(Told("Battery History [Format: 2] (1% used):\n"
                   "  12-31 12:00:00.000 RESET:TIME: 2025-12-31-12-00-00-000\n"
                   "  12-31 12:00:00.000 100 status=discharging plug=none volt=4400 charge=4000\n"
                   "  12-31 12:01:01.005 099 charge=3999\n"
                   "  01-01 13:01:01.005 099 plug=wireless volt=4100\n"
                   "  01-01 13:01:02.005 START\n"
                   "  01-01 13:01:03.005 099 plug=none\n"
                   "  Last learned battery capacity: 4500 mAh\n"),
              expected);
  EXPECT_THAT(Told("9,0,i,vers,36,214,A,A\n9,hsp,0,1000,\"Bcc=1\"\n9,h,0:RESET:TIME:1767182400000\n"
                   "9,h,0,Bl=100,Bs=d,Bp=n,Bv=4400,Bcc=4000,+r\n9,h,61000,-r\n9,h,5,Bcc=3999\n"
                   "9,h,90000000,Bs=c,Bp=a,Bv=4100\n9,h,1000:START\n9,h,1000,Bs=d,Bp=n\n"
                   "9,0,l,pws,4500,1.5,0,0\n"),
              expected);
}

TEST(Batterystats, NamesWhatIsWrong) {
  const EnergyRequest request{{0, 100}, {100, 200}, 1};
  const auto read = [&](std::string_view dump) { return EnergyFromBatterystats(dump, request); };
  EXPECT_THAT(read("Statistics since last charge:\n"), IsBadInput("no battery history"));
  EXPECT_THAT(read("\nBattery History\n0 (2) 100 charge=x\n"), IsBadInput("line 3: 'x' is not"));
  EXPECT_THAT(read("9,h,0,Bcc=4000\n9,h,50000,Bcc=3999\n"), IsBadInput("covers 0-50 s"));
  EXPECT_THAT(Unwrap(read("9,h,0,Bl=99,Bv=4000\n9,h,200000,Bl=98\n")).refusal,
              HasSubstr("percent is not energy"));
  EXPECT_THAT(Unwrap(read("9,h,0,Bcc=4000\n9,h,150000:*OVERFLOW*\n9,h,50000,+r\n")).refusal,
              HasSubstr("breaks at 150 s"));
}

TEST(ClockText, ReadsTimesAndRefusesAmbiguousDates) {
  EXPECT_THAT(ParseClockTime("01:30.250.125"), Optional(DoubleNear(90.250125, 1e-9)));
  EXPECT_EQ(ParseClockTime("1:00:01,5"), 3601.5);
  EXPECT_EQ(ParseDateAndTime("2001-09-09T01:46:40.5Z"), 1'000'000'000.5);
  EXPECT_EQ(ParseDateAndTime("2001/09/08 20:16:40 -05:30"), 1'000'000'000);
  for (const char* text : {"01/02/2024 10:00:00", "2023-02-29 10:00:00", "2024-01-01 10:00",
                           "2024-01-01 10:00:00 PM", ""}) {
    EXPECT_FALSE(ParseDateAndTime(text)) << text;
  }
}

}  // namespace
}  // namespace seatrial
