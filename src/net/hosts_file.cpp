#include "net/hosts_file.hpp"

#include <algorithm>
#include <istream>
#include <string_view>
#include <vector>

#include "net/host_name.hpp"

namespace netpark::detail {
namespace {

bool lists(std::istream& hosts_file, std::string_view host) {
  constexpr std::string_view blanks = " \t\r";
  for (std::string line; std::getline(hosts_file, line);) {
    for (auto rest = std::string_view(line).substr(0, line.find('#')); !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find_first_of(blanks));
      if (word.size() == host.size() && parse_host_name(word) == host) return true;
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    }
  }
  return false;
}

}  // namespace

sys::HostAddresses look_up_honouring(std::istream& hosts_file, const LookUp& look_up,
                                     const std::string& host, Address::Family family) {
  if (family == Address::Family::none || !lists(hosts_file, host)) return look_up(host, family);
  sys::HostAddresses found = look_up(host, Address::Family::none);
  if (found)
    std::erase_if(*found, [family](const Address& each) { return each.family() != family; });
  return found;
}

}  // namespace netpark::detail
