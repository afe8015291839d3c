#include "runtime/describe.hpp"

#include <source_location>

namespace netpark::detail {
namespace {

std::string place_of(std::source_location location) {
  return std::string(location.file_name()) + ':' + std::to_string(location.line());
}

}  // namespace

std::string describe(const Origin& origin) {
  std::string text = origin.function.function_name() + (" at " + place_of(origin.function));
  if (origin.started_at.line() != 0) text += ", started at " + place_of(origin.started_at);
  return text;
}

std::string describe(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& thrown) {
    return thrown.what();
  } catch (const Error& error) {
    return error.message();
  } catch (...) {
    return "not a std::exception";
  }
}

}  // namespace netpark::detail
