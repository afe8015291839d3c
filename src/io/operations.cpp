// Out of line, since their temporaries would otherwise take room in every awaiting frame.

#include <netpark/io/operations.hpp>

namespace netpark {

Result<Buffer> ReadOperation::await_resume() {
  if (!succeeded()) return failure();
  return std::move(buffer);
}

Result<std::size_t> ReadIntoOperation::await_resume() const {
  if (!succeeded()) return failure();
  return transferred;
}

}  // namespace netpark
