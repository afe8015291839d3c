#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <netpark/base/buffer.hpp>
#include <netpark/base/detail/pool.hpp>
#include <netpark/io/buffered_operations.hpp>
#include <netpark/io/framing.hpp>
#include <netpark/poll/detail/operation.hpp>

#include "base/copy.hpp"
#include "base/small_buffer.hpp"

namespace netpark::detail {

/// Bytes that have left the transport, and that no read has consumed. It grows with what has
/// arrived, never with what a header announces. A method that throws has changed nothing.
class Inbox : public pool::Allocated {
 public:
  [[nodiscard]] bool empty() const noexcept { return bytes_.empty(); }
  [[nodiscard]] std::string_view view() const noexcept { return bytes_.view(); }
  [[nodiscard]] bool holds(const Framing::Scan& scan) const noexcept {
    // With one of its parts this large, the sum could have wrapped.
    return scan.is_frame && (scan.prefix | scan.payload | scan.suffix) >> 31 == 0 &&
           scan.size() <= bytes_.size();
  }

  /// Scans, within the framing's limit. `again` says that the last scan was by the same read.
  [[gnu::always_inline]] Framing::Scan scan(const Framing& framing, bool again) noexcept {
    Framing::Scan found = framing.scan(view(), progress_ == 0 ? 0 : progress_for(framing, again));
    if (!holds(found) || found.payload > framing.limit()) [[unlikely]]
      judge(found, framing);
    return found;
  }
  /// Takes a frame that it `holds`.
  Buffer cut(const Framing::Scan& frame, Cut how);
  /// The same, into an empty buffer. False if there is no memory.
  [[gnu::always_inline]] bool try_cut(const Framing::Scan& frame, Cut how, Buffer& into) noexcept {
    std::byte* place =
        how == Cut::payload ? try_small_copy(frame.payload, frame.size(), into) : nullptr;
    if (place == nullptr) return try_cut_slowly(frame, how, into);
    copy_bytes(place, view().data() + frame.prefix, frame.payload);
    consume(frame.size());
    return true;
  }
  /// Where to copy a payload that would not be a view, if that is quick. Then `consume` its frame.
  [[gnu::always_inline]] std::byte* try_small_copy(std::size_t payload, std::size_t frame,
                                                   Buffer& into) const noexcept {
    const bool is_copied = payload - 1 < smallest_view - 1 && frame != bytes_.size();
    return is_copied ? SmallBuffer::try_fill(into, payload) : nullptr;
  }
  void consume(std::size_t count) noexcept {
    bytes_.remove_prefix(count);
    progress_ = 0;
  }
  /// Finishes a plain receive or a peek.
  void serve(poll::Operation& receive);

  /// Makes `receive` ask for more of what `scan` lacks.
  void prepare(poll::Operation& receive, const Framing::Scan& scan);
  /// Keeps what it got.
  void keep(poll::Operation& receive);

 private:
  /// Copying fewer bytes costs less than sharing their block.
  static constexpr std::size_t smallest_view = 256;

  [[nodiscard]] std::uint64_t progress_for(const Framing& framing, bool again) const noexcept;
  /// Notes how far a scan has come, and refuses what is past the limit.
  void judge(Framing::Scan& found, const Framing& framing) noexcept;
  bool try_cut_slowly(const Framing::Scan& frame, Cut how, Buffer& into) noexcept;
  Buffer take(std::size_t offset, std::size_t size, std::size_t consumed);
  std::size_t copy_into(MutableBytes into) noexcept;

  Buffer bytes_;
  std::uint64_t progress_ = 0;
  std::size_t progress_key_ = 0;
};

}  // namespace netpark::detail
