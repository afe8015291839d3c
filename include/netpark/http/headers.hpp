#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <netpark/base/buffer.hpp>

namespace netpark::http {

struct Header {
  std::string_view name;
  std::string_view value;
};

/// The header fields of a message, in order. Names are compared without regard to case. Views last
/// until it changes. Whatever takes a name, other than `add`, goes through all the fields.
class Headers {
 public:
  class Iterator {
   public:
    using value_type = Header;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(std::string_view lines) noexcept : rest_(lines) { ++*this; }

    const Header& operator*() const noexcept { return header_; }
    const Header* operator->() const noexcept { return &header_; }
    Iterator& operator++() noexcept;
    void operator++(int) noexcept { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const noexcept { return header_.name.empty(); }

   private:
    Header header_;
    std::string_view rest_;
  };

  Headers() = default;
  Headers(std::initializer_list<Header> headers);
  Headers(const Headers& other) : Headers(Buffer::copy_of(other.lines())) {}
  Headers(Headers&&) noexcept = default;
  Headers& operator=(const Headers& other) { return *this = Headers(other); }
  Headers& operator=(Headers&&) noexcept = default;
  ~Headers() = default;

  /// The first value of that name.
  [[nodiscard]] std::optional<std::string_view> get(std::string_view name) const noexcept;
  /// The comma-separated items of all fields of that name, in order, without the blanks around them
  /// and without the empty ones. A comma between quotes is part of its item.
  [[nodiscard]] std::vector<std::string_view> items(std::string_view name) const;
  /// Whether `token` is one of those items, in any case.
  [[nodiscard]] bool lists(std::string_view name, std::string_view token) const noexcept;

  /// Throws `std::invalid_argument`, and changes nothing, for a name that is no token or a value
  /// with a line break or another control character.
  void add(std::string_view name, std::string_view value);
  /// `add`, in the place of those of that name.
  void set(std::string_view name, std::string_view value);
  /// All of that name.
  void remove(std::string_view name);

  [[nodiscard]] Iterator begin() const noexcept { return Iterator(lines()); }
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }

 private:
  friend struct HeaderLines;

  explicit Headers(Buffer lines) noexcept
      : lines_(std::move(lines)), has_connection_fields_(true) {}

  [[nodiscard]] std::string_view lines() const noexcept {
    return constant_lines_ != nullptr ? *constant_lines_ : lines_.view();
  }
  /// For a change.
  Buffer& own_lines();

  Buffer lines_;  // As they travel: `Name: value`, each with its line break.
  const std::string_view* constant_lines_ = nullptr;  // In their place, until the first change.
  bool has_connection_fields_ = false;  // It may hold some that the library writes itself.
};

}  // namespace netpark::http
