#pragma once

// As dialect.hpp, for datagram_posix.cpp.

#include <cstddef>
#include <cstring>
#include <optional>
#include <span>

#include "sys/datagram.hpp"
#include "sys/posix.hpp"

namespace netpark::sys {

/// Linux's `mmsghdr`.
struct Message {
  msghdr header;
  unsigned size;
};

/// Gives `message`, whose `msg_control` has the room, this one piece of control data.
template <class Value>
void set_control(msghdr& message, int level, int type, const Value& value) {
  message.msg_controllen = CMSG_SPACE(sizeof(value));
  auto* control = static_cast<cmsghdr*>(message.msg_control);
  *control = {.cmsg_len = CMSG_LEN(sizeof(value)), .cmsg_level = level, .cmsg_type = type};
  std::memcpy(CMSG_DATA(control), &value, sizeof(value));
}

template <class Value>
std::optional<Value> control_of(cmsghdr& control, int level, int type) {
  if (control.cmsg_level != level || control.cmsg_type != type) return std::nullopt;
  Value value;
  std::memcpy(&value, CMSG_DATA(&control), sizeof(value));
  return value;
}

Outcome<Arrived> receive_messages(Handle socket, std::span<Message> messages);
Outcome<std::size_t> send_messages(Handle socket, std::span<Message> messages);
/// How many messages those can use.
extern const std::size_t messages_per_call;

/// Keeps out the groups that only other sockets have joined.
void hear_only_own_groups(UdpHandle socket);

/// At the level `IPPROTO_IP`: say where each datagram was sent to.
extern const int ipv4_destination_option;
std::optional<in_addr> ipv4_destination_in(cmsghdr& control);
void set_ipv4_source(msghdr& message, in_addr source);

}  // namespace netpark::sys
