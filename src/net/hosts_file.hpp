#pragma once

#include <functional>
#include <iosfwd>
#include <string>

#include "sys/names.hpp"

namespace netpark::detail {

using LookUp = std::function<sys::HostAddresses(const std::string& host, Address::Family family)>;

/// `look_up(host, family)`, except that a name in the hosts file is asked for in both families, and
/// the answer filtered. Asked for IPv6 alone, the system passes over a line that pins the name to
/// an IPv4 address and goes on to a name server, whose answer `dial` would then prefer.
sys::HostAddresses look_up_honouring(std::istream& hosts_file, const LookUp& look_up,
                                     const std::string& host, Address::Family family);

}  // namespace netpark::detail
