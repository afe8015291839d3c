#pragma once

#include <string>

#include <netpark/base/buffer.hpp>

namespace netpark::gateway {

/// A message that has no id yet.
struct Publication {
  std::string topic;
  Buffer payload;
};

}  // namespace netpark::gateway
