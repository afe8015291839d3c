#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <netpark/base/buffer.hpp>
#include <netpark/base/detail/pool.hpp>
#include <netpark/io/buffered_operations.hpp>
#include <netpark/io/framing.hpp>
#include <netpark/poll/detail/operation.hpp>

namespace netpark::detail {

/// Bytes that have left the transport, and that no read has consumed. It grows with what has
/// arrived, never with what a header announces. A method that throws has changed nothing.
class Inbox : public pool::Allocated {
 public:
  [[nodiscard]] bool empty() const noexcept { return bytes_.empty(); }
  [[nodiscard]] std::string_view view() const noexcept { return bytes_.view(); }
  [[nodiscard]] bool holds(const Framing::Scan& scan) const noexcept {
    return scan.is_frame && scan.size() <= bytes_.size();
  }

  /// Scans, within the framing's limit. `again` says that the last scan was by the same read.
  Framing::Scan scan(const Framing& framing, bool again) noexcept;
  /// Takes a frame that it `holds`.
  Buffer cut(const Framing::Scan& frame, Cut how);
  /// Finishes a plain receive or a peek.
  void serve(poll::Operation& receive);

  /// Makes `receive` ask for more of what `scan` lacks.
  void prepare(poll::Operation& receive, const Framing::Scan& scan);
  /// Keeps what it got.
  void keep(poll::Operation& receive);

 private:
  Buffer take(std::size_t offset, std::size_t size, std::size_t consumed);
  std::size_t copy_into(MutableBytes into) noexcept;
  void consume(std::size_t count) noexcept;

  Buffer bytes_;
  std::uint64_t progress_ = 0;
  std::size_t progress_key_ = 0;
};

}  // namespace netpark::detail
