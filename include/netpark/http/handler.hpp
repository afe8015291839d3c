#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

#include <netpark/http/request.hpp>
#include <netpark/http/response.hpp>
#include <netpark/runtime/task.hpp>

namespace netpark::http {

/// Takes a `Request&`, and gives a `Task<Response>`, or a `Response` if it has nothing to wait for.
/// It is called as `const`, from many tasks at once.
template <class Function>
concept HandlerFunction =
    std::same_as<std::invoke_result_t<const Function&, Request&>, Response> ||
    std::same_as<std::invoke_result_t<const Function&, Request&>, Task<Response>>;

/// Any handler, a `Router` included. Copies share the function, and keep a lambda's captures alive.
class Handler {
 public:
  template <class Function>
    requires(!std::same_as<Function, Handler> && HandlerFunction<Function>)
  Handler(Function function)
      : function_(std::make_shared<const Function>(std::move(function))), call_(call<Function>) {}

  Task<Response> operator()(Request& request) const { return call_(function_.get(), request); }

 private:
  template <class Function>
  static Task<Response> call(const void* erased, Request& request) {
    const auto& function = *static_cast<const Function*>(erased);
    if constexpr (std::same_as<decltype(function(request)), Response>) {
      return call_as_task(function, request);
    } else {
      return function(request);
    }
  }

  template <class Function>
  static Task<Response> call_as_task(const Function& function, Request& request) {
    co_return function(request);
  }

  std::shared_ptr<const void> function_;
  Task<Response> (*call_)(const void*, Request&);
};

}  // namespace netpark::http
