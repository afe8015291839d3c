#include <malloc.h>

#include "gateway/heap.hpp"

namespace netpark::gateway {

void trim_heap() noexcept { ::malloc_trim(0); }

}  // namespace netpark::gateway
