#include <thread>

#include "support/socket_pair.hpp"

namespace netpark::test {

std::pair<sys::OwnedHandle, sys::OwnedHandle> socket_pair() {
  const sys::OwnedHandle listener = sys::open_tcp_socket(Address::Family::ipv4).value();
  sys::bind(listener.get(), Address(Address::Ipv4{127, 0, 0, 1}, 0)).value();
  sys::listen(listener.get(), 1).value();
  const Address address = sys::local_address(listener.get()).value();
  const auto until_done = [](const auto& call) {
    for (;; std::this_thread::yield()) {
      if (auto done = call(); done || done.error() != std::errc::operation_would_block) return done;
    }
  };

  sys::OwnedHandle dialled = sys::open_tcp_socket(Address::Family::ipv4).value();
  until_done([&] { return sys::connect(dialled.get(), address); }).value();
  sys::OwnedHandle accepted =
      until_done([&] { return sys::accept(listener.get()); }).value().socket;
  for (const auto* end : {&dialled, &accepted}) {
    sys::set_option(end->get(), sys::Option::no_delay, 1).value();
  }
  return {std::move(dialled), std::move(accepted)};
}

}  // namespace netpark::test
