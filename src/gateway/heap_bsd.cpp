#include "gateway/heap.hpp"

namespace netpark::gateway {

void trim_heap() noexcept {}

}  // namespace netpark::gateway
