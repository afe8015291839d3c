#pragma once

// What `Conn`'s methods return. Await them; there is no need to name them.

#include <cstddef>
#include <iterator>
#include <new>
#include <type_traits>
#include <utility>

#include <netpark/base/buffer.hpp>
#include <netpark/base/bytes.hpp>
#include <netpark/base/error.hpp>
#include <netpark/io/detail/endpoint_operation.hpp>

namespace netpark {
namespace detail {

/// An operation on its own copy of a list of views, less the empty ones.
template <class Slice, class Range>
poll::Operation on_slices(poll::Operation::Kind kind, Range& range) {
  poll::Operation operation(kind);
  operation.buffer = Buffer(std::size(range) * sizeof(Slice));
  operation.target = operation.buffer.data();
  for (auto& item : range) {
    const Slice slice = item;
    if (slice.size() != 0)
      new (static_cast<Slice*>(operation.target) + operation.size++) Slice(slice);
  }
  return operation;
}

template <class Range, class Slice>
concept RangeOf = requires(Range& range) {
  std::size(range);
  requires std::is_convertible_v<decltype(*std::begin(range)), Slice>;
};

}  // namespace detail

class [[nodiscard]] ReadOperation final : public detail::EndpointOperation {
 public:
  static constexpr bool selectable = true;

  explicit ReadOperation(detail::Endpoint* from) noexcept
      : EndpointOperation(from, detail::WaitKind::read, poll::Operation(Kind::receive_pooled)) {}

  Result<Buffer> await_resume() {
    if (!succeeded()) return failure();
    return std::move(buffer);
  }
};

class [[nodiscard]] ReadIntoOperation final : public detail::EndpointOperation {
 public:
  static constexpr bool selectable = true;

  ReadIntoOperation(detail::Endpoint* from, poll::Operation operation) noexcept
      : EndpointOperation(from, detail::WaitKind::read, std::move(operation)) {}

  Result<std::size_t> await_resume() const {
    if (!succeeded()) return failure();
    return transferred;
  }
};

class [[nodiscard]] ReadableOperation final : public detail::EndpointOperation {
 public:
  static constexpr bool selectable = true;

  explicit ReadableOperation(detail::Endpoint* from) noexcept
      : EndpointOperation(from, detail::WaitKind::read, poll::Operation(Kind::peek)) {}

  Result<void> await_resume() const { return succeeded() ? Result<void>() : failure(); }
};

class [[nodiscard]] WriteOperation final : public detail::EndpointOperation {
 public:
  WriteOperation(detail::Endpoint* to, poll::Operation operation) noexcept
      : EndpointOperation(to, detail::WaitKind::write, std::move(operation)) {}

  Result<void> await_resume() const { return succeeded() ? Result<void>() : failure(); }
};

}  // namespace netpark
