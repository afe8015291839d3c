#include <netpark/net/watch.hpp>

#include <string>

#include "io/endpoint.hpp"
#include "poll/custom_attempt.hpp"
#include "poll/descriptor.hpp"
#include "poll/driver.hpp"
#include "sys/foreign.hpp"

namespace netpark {
namespace {

/// The owner reads behind the driver's back, so an event proves nothing: each wait asks the kernel.
class Watched final : public detail::Endpoint, private poll::Attempt {
 public:
  Watched(sys::OwnedHandle duplicate, const Address& name) noexcept
      : descriptor_(std::move(duplicate)), name_(name) {
    descriptor_.is_shared = true;
  }

  [[nodiscard]] const Address& address() const noexcept override { return name_; }

 private:
  bool begin(Operation& operation) noexcept override {
    operation.descriptor = &descriptor_;
    operation.target = static_cast<poll::Attempt*>(this);
    operation.eager = true;  // It asks first, and so a regular file never meets the poller.
    return operation.start_io();
  }

  sys::Outcome<Progress> make(poll::Operation& operation) noexcept override {
    const auto wanted =
        operation.direction() == poll::inbound ? sys::Readiness::to_read : sys::Readiness::to_write;
    const sys::Outcome<void> ready = sys::check_ready(descriptor_.handle.get(), wanted);
    if (!ready) return std::unexpected(ready.error());
    return Progress::finished;
  }

  bool is_over(Operation& /*operation*/) noexcept override { return true; }

  bool withdraw(Operation& operation) noexcept override {
    return poll::Driver::cancel(descriptor_, operation);
  }

  void release(Closing /*how*/) noexcept override { poll::take_handle(descriptor_); }

  poll::Descriptor descriptor_;
  Address name_;
};

}  // namespace

void Watch::close() const noexcept {
  if (watched_.get() != nullptr) watched_.get()->close(detail::Endpoint::Closing::gracefully);
}

Result<Watch> watch(int descriptor) {
  const Address name = Address::named("fd " + std::to_string(descriptor));
  auto duplicate = sys::duplicate(sys::Handle{descriptor});
  if (!duplicate)
    return std::unexpected(Error(std::make_error_code(duplicate.error()), "watch", name));
  return Watch(detail::EndpointHandle(new Watched(std::move(*duplicate), name)));
}

}  // namespace netpark
