#include "io/parcel.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace netpark::detail {
namespace {

constexpr std::size_t first_block = 4000;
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
  if (taken == pieces.end()) {
    add_copy(pieces);
    return;
  }
  // A frame that is passed on has the room of its old header, and then goes out in one piece.
  if (const Message header({pieces.begin(), taken});
      BufferTail::try_extend_front(owned, header.size())) {
    header.copy_to(owned.data());
  } else {
    add_copy(header.pieces());
  }
  add(std::move(owned));
  add_copy({taken + 1, pieces.end()});
}

void Parcel::add(Buffer bytes, Source source) {
  auto* link = new Link(std::move(bytes), source);
  (empty() ? first_ : last_->next) = link;
  last_ = link;
  size_ += link->bytes.size();
  ++links_;
  room_ = 0;
  last_is_own_ = false;
}

void Parcel::add_room(std::size_t at_least) {
  // Only a block that has filled earns a larger one. A shared buffer may follow at any time, and
  // what is left of the block is then lost.
  const std::size_t earned =
      last_is_own_ && !empty() ? std::min(2 * last_->bytes.capacity(), largest_block) : 0;
  add(BufferTail::with_room(std::max(at_least, empty() ? first_block : earned)));
  last_is_own_ = true;
  room_ = BufferTail::room(last_->bytes);
}

void Parcel::append(Parcel&& other) noexcept {
  if (other.empty()) return;
  (empty() ? first_ : last_->next) = std::exchange(other.first_, nullptr);
  last_ = other.last_;
  size_ += std::exchange(other.size_, 0);
  links_ += std::exchange(other.links_, 0);
  room_ = std::exchange(other.room_, 0);
  last_is_own_ = other.last_is_own_;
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
    remove_after(nullptr);
  }
  if (empty()) {
    room_ = 0;
  } else {
    first_->bytes.remove_prefix(count);
  }
}

void Parcel::remove_after(Link* previous) noexcept {
  Link*& place = previous != nullptr ? previous->next : first_;
  if (place == last_) last_ = previous;
  if (bookmarks_) [[unlikely]] {
    for (Bookmark& bookmark : *bookmarks_) {
      if (bookmark.last_passed == place) bookmark.last_passed = previous;
    }
  }
  --links_;
  delete std::exchange(place, place->next);
}

Parcel::Bookmark* Parcel::bookmark_of(Source source) noexcept try {
  if (!bookmarks_) bookmarks_ = std::make_unique<std::vector<Bookmark>>();
  const auto found = std::ranges::find(*bookmarks_, source, &Bookmark::source);
  if (found != bookmarks_->end()) return &*found;
  // Those that mark nothing would otherwise pile up as broadcasts come and go.
  std::erase_if(*bookmarks_, [](const Bookmark& other) { return other.last_passed == nullptr; });
  return &bookmarks_->emplace_back(Bookmark{source, nullptr});
} catch (const std::bad_alloc&) {
  return nullptr;
}

std::size_t Parcel::take_back(Source source, std::size_t& excess) noexcept {
  Bookmark* const bookmark = bookmark_of(source);
  Link* previous = bookmark != nullptr ? bookmark->last_passed : nullptr;
  std::size_t messages = 0;
  while (excess != 0) {
    Link* const link = previous != nullptr ? previous->next : first_;
    if (link == nullptr) break;
    if (link->source != source) {
      previous = link;
      continue;
    }
    excess -= std::min(excess, link->bytes.size() + sizeof(Link));
    size_ -= link->bytes.size();
    ++messages;
    remove_after(previous);
  }
  if (bookmark != nullptr) bookmark->last_passed = previous;
  return messages;
}

void Parcel::clear() noexcept { consume(size_); }

}  // namespace netpark::detail
