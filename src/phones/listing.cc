#include "phones/listing.h"

#include <algorithm>
#include <future>
#include <tuple>

#include "base/text.h"

namespace seatrial {
namespace {

constexpr Nanos kPatience = 10 * kSecond;

ListedPhone Ask(const AdbEntry& entry, const LabFile& lab, const Cancellation* cancellation) {
  ListedPhone listed{.entry = entry};
  if (entry.state != "device") {
    listed.problem = AdviceFor(entry);
    return listed;
  }
  Result<Phone> phone = IdentifyPhone(Adb(entry.serial, cancellation, kPatience), lab);
  if (!phone) {
    listed.problem = Format("It could not be asked: {}. Connect it again, or restart it.",
                            phone.error().message);
    return listed;
  }
  listed.battery = ReadBattery(*phone->system);
  listed.thermal = ReadThermal(*phone->system);
  listed.phone = std::move(*phone);
  return listed;
}

}  // namespace

Result<std::vector<ListedPhone>> ListPhones(const LabFile& lab, const Cancellation* cancellation) {
  SEATRIAL_ASSIGN(const std::vector<AdbEntry> entries, ListAdbDevices(cancellation));
  std::vector<std::future<ListedPhone>> answers;
  answers.reserve(entries.size());
  for (const AdbEntry& entry : entries) {
    answers.push_back(std::async(std::launch::async, Ask, entry, std::cref(lab), cancellation));
  }
  std::vector<ListedPhone> phones;
  phones.reserve(answers.size());
  for (auto& answer : answers) phones.push_back(answer.get());
  if (cancellation != nullptr && cancellation->requested()) {
    return Fail(ErrorCode::kCancelled, "cancelled");
  }
  std::ranges::stable_sort(phones, {}, [&](const ListedPhone& listed) {
    const std::string tier = listed.phone ? listed.phone->label.tier : "";
    return std::tuple(!listed.phone, std::ranges::find(lab.tiers, tier, &LabFile::Tier::name),
                      listed.entry.serial);
  });
  return phones;
}

}  // namespace seatrial
