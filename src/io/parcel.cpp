#include "io/parcel.hpp"

#include <algorithm>
#include <utility>

namespace netpark::detail {
namespace {

constexpr std::size_t smallest_block = 4000;
constexpr std::size_t largest_block = 64'000;

}  // namespace

Parcel::Parcel(const Message& message, Buffer owned) : Parcel() {
  const auto add_copy = [this](std::span<const Bytes> pieces) {
    const Message part(pieces);
    if (part.size() != 0) add(part.copy());
  };
  const std::span<const Bytes> pieces = message.pieces();
  const auto taken = std::ranges::find_if(pieces, [&owned](Bytes piece) {
    return !owned.empty() && piece.data() == owned.data() && piece.size() == owned.size();
  });
  add_copy({pieces.begin(), taken});
  if (taken == pieces.end()) return;
  add(std::move(owned));
  add_copy({taken + 1, pieces.end()});
}

void Parcel::add(Buffer bytes, Source source) {
  auto* link = new Link(std::move(bytes), source);
  (empty() ? first_ : last_->next) = link;
  last_ = link;
  size_ += link->bytes.size();
  room_ = 0;
}

void Parcel::add_room(std::size_t at_least) {
  add(BufferTail::with_room(std::max(at_least, std::clamp(size_, smallest_block, largest_block))));
  room_ = BufferTail::room(last_->bytes);
}

void Parcel::append(Parcel&& other) noexcept {
  if (other.empty()) return;
  (empty() ? first_ : last_->next) = std::exchange(other.first_, nullptr);
  last_ = other.last_;
  size_ += std::exchange(other.size_, 0);
  room_ = std::exchange(other.room_, 0);
}

void Parcel::share(const Buffer& message, Source source) {
  if (source != nullptr || empty() || !BufferTail::adjoins(last_->bytes, message)) {
    return add(message, source);
  }
  BufferTail::extend(last_->bytes, message.size());
  size_ += message.size();
}

std::size_t Parcel::lend(std::span<Bytes> views) noexcept {
  std::size_t count = 0;
  for (Link* link = first_; link != nullptr && count < views.size(); link = link->next) {
    link->source = nullptr;
    views[count++] = link->bytes;
  }
  return count;
}

void Parcel::consume(std::size_t count) noexcept {
  size_ -= count;
  while (!empty() && first_->bytes.size() <= count) {
    count -= first_->bytes.size();
    delete std::exchange(first_, first_->next);
  }
  if (empty()) {
    room_ = 0;
  } else {
    first_->bytes.remove_prefix(count);
  }
}

std::size_t Parcel::take_back(Source source, std::size_t enough) noexcept {
  std::size_t messages = 0;
  Link* previous = nullptr;
  for (std::size_t removed = 0; removed < enough;) {
    Link*& place = previous != nullptr ? previous->next : first_;
    if (place == nullptr) break;
    if (place->source != source) {
      previous = place;
      continue;
    }
    if (place == last_) last_ = previous;
    removed += place->bytes.size();
    size_ -= place->bytes.size();
    ++messages;
    delete std::exchange(place, place->next);
  }
  return messages;
}

void Parcel::clear() noexcept { consume(size_); }

}  // namespace netpark::detail
