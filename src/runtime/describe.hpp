#pragma once

#include <exception>
#include <string>

#include <netpark/runtime/detail/task_record.hpp>

namespace netpark::detail {

/// `Task<> echo(Conn) at echo.cpp:5, started at echo.cpp:12`.
std::string describe(const Origin& origin);
std::string describe(const std::exception_ptr& exception);

}  // namespace netpark::detail
