#pragma once

// A compact encoding between two processes of one release. It is not a storage format: it uses the
// machine's byte order and has no field tags. One may be a 32-bit phone, so no field is a size_t.
// A struct takes part by listing its fields:
//
//   static auto Fields(auto& self) { return std::tie(self.name, self.count); }

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>

#include "base/bytes.h"

namespace seatrial::wire {

template <typename T>
concept Plain = (std::is_arithmetic_v<T> || std::is_enum_v<T>) && !std::is_same_v<T, bool>;
template <typename T>
concept Record = requires(T& value) { T::Fields(value); };
template <typename T>
concept Sequence = requires(T& value) { value.resize(0); };

class Writer {
 public:
  template <Plain T>
  void Put(T value) {
    Append(&value, sizeof value);
  }
  void Put(bool value) { Put(static_cast<uint8_t>(value)); }
  template <Record T>
  void Put(const T& record) {
    std::apply([this](const auto&... fields) { (this->Put(fields), ...); }, T::Fields(record));
  }
  template <Sequence T>
  void Put(const T& items) {
    Put(static_cast<uint32_t>(items.size()));
    if constexpr (Plain<typename T::value_type>) {
      Append(items.data(), items.size() * sizeof(items[0]));
    } else {
      for (const auto& item : items) Put(item);
    }
  }
  template <typename T>
  void Put(const std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  template <typename... T>
  void Put(const std::variant<T...>& value) {
    Put(static_cast<uint8_t>(value.index()));
    std::visit([this](const auto& held) { this->Put(held); }, value);
  }

  Bytes Take() { return std::move(bytes_); }

 private:
  void Append(const void* data, size_t size) {
    const size_t end = bytes_.size();
    bytes_.resize(end + size);
    if (size > 0) std::memcpy(bytes_.data() + end, data, size);
  }

  Bytes bytes_;
};

class Reader {
 public:
  explicit Reader(ByteView bytes) : rest_(bytes) {}

  template <Plain T>
  bool Get(T& value) {
    return Copy(&value, sizeof value);
  }
  bool Get(bool& value) {
    uint8_t byte = 0;
    if (!Get(byte)) return false;
    value = byte != 0;
    return true;
  }
  template <Record T>
  bool Get(T& record) {
    return std::apply([this](auto&... fields) { return (this->Get(fields) && ...); },
                      T::Fields(record));
  }
  template <Sequence T>
  bool Get(T& items) {
    using Item = typename T::value_type;
    uint32_t count = 0;
    if (!Get(count)) return false;
    items.clear();
    if constexpr (Plain<Item>) {
      if (count > rest_.size() / sizeof(Item)) return false;
      items.resize(count);
      return Copy(items.data(), count * sizeof(Item));
    } else {
      while (items.size() < count) {
        if (!Get(items.emplace_back())) return false;
      }
      return true;
    }
  }
  template <typename T>
  bool Get(std::optional<T>& value) {
    bool present = false;
    value.reset();
    return Get(present) && (!present || Get(value.emplace()));
  }
  template <typename... T>
  bool Get(std::variant<T...>& value) {
    uint8_t index = 0;
    uint8_t candidate = 0;
    return Get(index) && ((index == candidate++ && Get(value.template emplace<T>())) || ...);
  }

  bool finished() const { return rest_.empty(); }

 private:
  bool Copy(void* data, size_t size) {
    if (size > rest_.size()) return false;
    if (size > 0) std::memcpy(data, rest_.data(), size);
    rest_ = rest_.subspan(size);
    return true;
  }

  ByteView rest_;
};

template <typename T>
Bytes Encode(const T& value) {
  Writer writer;
  writer.Put(value);
  return writer.Take();
}

// Nothing unless `bytes` hold exactly one `T`.
template <typename T>
std::optional<T> Decode(ByteView bytes) {
  T value{};
  Reader reader(bytes);
  if (!reader.Get(value) || !reader.finished()) return std::nullopt;
  return value;
}

}  // namespace seatrial::wire
