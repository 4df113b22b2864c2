#include <bit>
#include <cmath>

#include "lab/benchmark_model/op_profile.h"
#include "render/terminal.h"

namespace seatrial::benchmark_model {
namespace {

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

// One field of a message, by its number in profiling_info.proto.
std::string Integer(int field, int64_t value) { return Varint(field * 8) + Varint(value); }

std::string Nested(int field, const std::string& bytes) {
  return Varint(field * 8 + 2) + Varint(bytes.size()) + bytes;
}

std::string Float(int field, double value) {
  std::string bytes = Varint(field * 8 + 5);
  const auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(bits >> shift);
  return bytes;
}

std::string Stat(const Moments& times) {
  const double deviation = InMicros(times.deviation());
  return Integer(1, WholeMicros(times.first())) + Integer(2, WholeMicros(times.last())) +
         Integer(3, std::llround(InMicros(times.mean()))) + Float(4, deviation) +
         Float(5, deviation * deviation) + Integer(6, WholeMicros(times.least())) +
         Integer(7, WholeMicros(times.most())) + Integer(8, WholeMicros(times.sum())) +
         Integer(9, times.count());
}

std::string Ops(int field, const OpProfile::Group& group) {
  std::string bytes;
  int64_t order = 0;
  for (const OpProfile::Op& op : group.ops) {
    bytes += Nested(field, Nested(1, Printable(op.type)) + Nested(2, Stat(op.per_call)) +
                               Integer(4, group.CallsARun(op)) + Nested(5, Printable(op.name)) +
                               Integer(6, order++));
  }
  return bytes;
}

}  // namespace

std::string ProfileProto(const OpProfile& profile) {
  std::string runtime_profile;
  for (const auto& [key, group] : profile.groups()) {
    runtime_profile += key == OpProfile::kInsideDelegates
                           ? Nested(2, Ops(2, group))
                           : Nested(1, Integer(2, key) + Ops(3, group));
  }
  return Nested(3, runtime_profile);
}

}  // namespace seatrial::benchmark_model
