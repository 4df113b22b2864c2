#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

namespace seatrial {

// SplitMix64, with distributions of its own, since those of std:: differ between libraries. The
// order in which arguments are evaluated differs too, so draw at most once in an expression.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // An unrelated stream for each label. This one does not advance.
  Random For(uint64_t label) const { return Random(Mix(state_ ^ Mix(label + kStep))); }
  Random For(std::string_view label) const {
    Random stream = For(label.size());
    for (const char letter : label) stream = stream.For(static_cast<unsigned char>(letter));
    return stream;
  }

  uint64_t Bits() { return Mix(state_ += kStep); }
  // In [0, 1).
  double Uniform() { return static_cast<double>(Bits() >> 11) * 0x1p-53; }
  double Uniform(double low, double high) { return low + (high - low) * Uniform(); }
  bool Chance(double probability) { return Uniform() < probability; }
  // Both ends are included.
  int Between(int low, int high) { return low + static_cast<int>(Uniform() * (high - low + 1)); }
  // With mean 0.
  double Normal(double deviation) {
    const double radius = std::sqrt(-2 * std::log(1 - Uniform()));
    return deviation * radius * std::cos(2 * std::numbers::pi * Uniform());
  }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15;

  static uint64_t Mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace seatrial
