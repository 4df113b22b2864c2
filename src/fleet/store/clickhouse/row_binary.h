#pragma once

// ClickHouse's RowBinary format. A number is its little-endian bytes, std::string is String,
// std::optional is Nullable, std::vector is Array, and std::array is its items with no count: a
// FixedString, or neighbouring columns of one type.

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace seatrial::clickhouse {

static_assert(std::endian::native == std::endian::little);

template <typename T>
concept Number = std::is_arithmetic_v<T>;

class RowWriter {
 public:
  template <typename... Columns>
  void Write(const Columns&... columns) {
    (Put(columns), ...);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  template <Number T>
  void Put(T value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void Put(const std::string& text) {
    PutCount(text.size());
    bytes_ += text;
  }
  template <typename T>
  void Put(const std::optional<T>& value) {
    Put(!value);
    if (value) Put(*value);
  }
  template <typename T>
  void Put(const std::vector<T>& items) {
    PutCount(items.size());
    for (const T& item : items) Put(item);
  }
  template <typename T, size_t N>
  void Put(const std::array<T, N>& items) {
    for (const T& item : items) Put(item);
  }
  void PutCount(size_t count) {
    for (; count >= 0x80; count >>= 7) Put(static_cast<uint8_t>(count | 0x80));
    Put(static_cast<uint8_t>(count));
  }

  std::string bytes_;
};

class RowReader {
 public:
  explicit RowReader(std::string_view bytes) : rest_(bytes) {}

  // False if the bytes end first.
  template <typename... Columns>
  bool Read(Columns&... columns) {
    return (Get(columns) && ...);
  }

  std::string_view rest() const { return rest_; }

 private:
  template <Number T>
  bool Get(T& value) {
    if (rest_.size() < sizeof value) return false;
    if constexpr (std::is_same_v<T, bool>) {
      value = rest_.front() != 0;
    } else {
      rest_.copy(reinterpret_cast<char*>(&value), sizeof value);
    }
    rest_.remove_prefix(sizeof value);
    return true;
  }
  bool Get(std::string& text) {
    uint64_t size = 0;
    if (!GetCount(size) || size > rest_.size()) return false;
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return true;
  }
  template <typename T>
  bool Get(std::optional<T>& value) {
    bool null = false;
    value.reset();
    return Get(null) && (null || Get(value.emplace()));
  }
  template <typename T>
  bool Get(std::vector<T>& items) {
    uint64_t count = 0;
    if (!GetCount(count) || count > rest_.size()) return false;
    items.resize(count);
    return GetEach(items);
  }
  template <typename T, size_t N>
  bool Get(std::array<T, N>& items) {
    return GetEach(items);
  }
  bool GetEach(auto& items) {
    for (auto& item : items) {
      if (!Get(item)) return false;
    }
    return true;
  }
  bool GetCount(uint64_t& count) {
    uint8_t byte = 0;
    for (int shift = 0; shift < 64 && Get(byte); shift += 7) {
      count |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return true;
    }
    return false;
  }

  std::string_view rest_;
};

// Reads one row and acts on it; or does nothing and is false, if the row has not all arrived.
using RowHandler = std::function<bool(RowReader&)>;

template <typename... Columns>
RowHandler EachRow(auto visit) {
  return [visit](RowReader& reader) {
    std::tuple<Columns...> row;
    if (!std::apply([&](Columns&... columns) { return reader.Read(columns...); }, row))
      return false;
    std::apply(visit, std::move(row));
    return true;
  };
}

// Cuts an answer into rows as it arrives. ClickHouse may write an error as text after status 200
// and some rows, so every query selects kRowMark first: a byte that UTF-8 never has.
class RowStream {
 public:
  static constexpr uint8_t kRowMark = 0xFF;

  explicit RowStream(RowHandler handler) : handler_(std::move(handler)) {}

  // False once something that is no row has come.
  bool Feed(std::string_view piece) {
    pending_ += piece;
    std::string_view rest = pending_;
    while (IsMarked(rest)) {
      RowReader reader(rest.substr(1));
      if (!handler_(reader)) break;
      rest = reader.rest();
    }
    pending_.erase(0, pending_.size() - rest.size());
    return pending_.empty() || IsMarked(pending_);
  }

  // What follows the last whole row; empty at the end of a whole answer.
  const std::string& pending() const { return pending_; }

 private:
  static bool IsMarked(std::string_view bytes) {
    return bytes.starts_with(static_cast<char>(kRowMark));
  }

  RowHandler handler_;
  std::string pending_;
};

}  // namespace seatrial::clickhouse
