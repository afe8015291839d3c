#include "checker.hpp"

#include "quantities.hpp"

namespace netpark::cli {

std::size_t Expectation::take(std::string_view bytes) {
  const std::size_t size = messages_.size;
  if (const auto index = messages_.bytes->first_mismatch(start_ + checked_, bytes)) {
    const std::uint64_t offset = checked_ + *index;
    throw WrongReply("byte " + format_count(offset % size) + " of message " +
                     format_count(offset / size) + " on a connection is not what was expected");
  }
  const std::size_t completed = ((checked_ % size) + bytes.size()) / size;
  checked_ += bytes.size();
  return completed;
}

}  // namespace netpark::cli
