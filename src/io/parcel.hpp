#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <netpark/base/buffer.hpp>
#include <netpark/base/detail/pool.hpp>

#include "base/buffer_tail.hpp"
#include "io/message.hpp"

namespace netpark::detail {

/// Bytes on their way out, as a list of buffers that it owns or shares. A method that throws has
/// changed nothing.
class Parcel : public pool::Allocated {
 public:
  /// Marks the messages of one sender, who may take them back before they go.
  using Source = const void*;

  Parcel() = default;
  /// Copies `message`, but for a piece that is all of `owned`, which it takes.
  Parcel(const Message& message, Buffer owned);
  Parcel(const Parcel&) = delete;
  Parcel& operator=(const Parcel&) = delete;
  ~Parcel() { clear(); }

  [[nodiscard]] bool empty() const noexcept { return first_ == nullptr; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /// What its list takes besides the bytes, which for tiny messages is most of it.
  [[nodiscard]] std::size_t overhead() const noexcept { return links_ * sizeof(Link); }
  [[nodiscard]] std::size_t first_buffer_size() const noexcept {
    return empty() ? 0 : first_->bytes.size();
  }

  /// Copies a small message to behind the last, in the same block if there is room.
  void append(const Message& message) {
    const std::size_t size = message.size();
    if (size == 0) return;  // There may be no block to extend.
    if (size > room_) add_room(size);
    message.copy_to(extend(size));
  }
  /// How many bytes `extend` can add.
  [[nodiscard]] std::size_t room() const noexcept { return room_; }
  /// Adds uninitialised bytes, and returns them.
  std::byte* extend(std::size_t count) noexcept {
    std::byte* const added = BufferTail::end_of(last_->bytes);
    BufferTail::extend(last_->bytes, count);
    room_ -= count;
    size_ += count;
    return added;
  }
  void append(Parcel&& other) noexcept;
  void share(const Buffer& message, Source source);

  /// Fills `views` with its first buffers, and returns how many. They stay put until `consume`.
  std::size_t lend(std::span<Bytes> views) noexcept;
  void consume(std::size_t count) noexcept;
  /// Removes whole messages of `source` that are not lent, the oldest first, until it has taken
  /// `excess` down to 0; their overhead counts. Returns how many messages.
  std::size_t take_back(Source source, std::size_t& excess) noexcept;
  void clear() noexcept;

 private:
  struct Link : pool::Allocated {
    Link(Buffer contents, Source sender) noexcept : bytes(std::move(contents)), source(sender) {}

    Buffer bytes;
    Source source;
    Link* next = nullptr;
  };

  /// Where `take_back` goes on, so that it passes other sources' messages only once.
  struct Bookmark {
    Source source;
    Link* last_passed;  // Null at the start.
  };

  /// Deletes the link behind `previous`, or the first if that is null.
  void remove_after(Link* previous) noexcept;
  /// Null if there is no memory for it.
  Bookmark* bookmark_of(Source source) noexcept;
  void add(Buffer bytes, Source source = nullptr);
  void add_room(std::size_t at_least);

  Link* first_ = nullptr;
  Link* last_ = nullptr;
  std::size_t size_ = 0;
  std::size_t room_ = 0;                              // Past the last buffer, if that is its own.
  std::unique_ptr<std::vector<Bookmark>> bookmarks_;  // Few parcels ever have any.
  std::uint32_t links_ = 0;
  bool last_is_own_ = false;
};

}  // namespace netpark::detail
