#include "poll/descriptor.hpp"
#include "poll/file_call.hpp"
#include "sys/foreign.hpp"

namespace netpark::poll {

sys::Outcome<std::size_t> make_file_call(Operation& operation) {
  const sys::FileHandle file{operation.descriptor->handle.get(), operation.descriptor->kind};
  const auto read_into = [file](MutableBytes into) { return sys::read_file(file, {&into, 1}); };
  const auto write = [file](Bytes bytes) { return sys::write_file(file, {&bytes, 1}); };
  switch (operation.kind) {
    case Operation::Kind::receive:
      return read_into(operation.items<std::byte>());
    case Operation::Kind::receive_slices:
      return sys::read_file(file, operation.items<const MutableBytes>());
    case Operation::Kind::receive_pooled:
      return read_into(operation.buffer);
    case Operation::Kind::peek:
      return sys::peek_file(file);
    case Operation::Kind::send:
      return write(operation.items<std::byte>());
    case Operation::Kind::send_slices:
      return sys::write_file(file, operation.items<const Bytes>());
    default:
      return std::unexpected(std::errc::not_a_socket);
  }
}

}  // namespace netpark::poll
