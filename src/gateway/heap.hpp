#pragma once

namespace netpark::gateway {

/// Has `malloc` give back what it holds unused, where it does not by itself.
void trim_heap() noexcept;

}  // namespace netpark::gateway
