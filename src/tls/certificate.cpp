#include "tls/certificate.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <string_view>

#include <openssl/pem.h>
#include <openssl/sha.h>

#include <netpark/base/address.hpp>

namespace netpark::tls::detail {
namespace {

std::string text_of(const X509_NAME* name) {
  constexpr unsigned long as_utf8 =
      XN_FLAG_RFC2253 & ~static_cast<unsigned long>(ASN1_STRFLGS_ESC_MSB);
  return printed([name](BIO* bio) { X509_NAME_print_ex(bio, name, 0, as_utf8); });
}

std::chrono::sys_seconds time_of(const ASN1_TIME* time) noexcept {
  using namespace std::chrono;
  std::tm utc{};
  if (ASN1_TIME_to_tm(time, &utc) != 1) return {};
  return sys_days(year(utc.tm_year + 1900) / (utc.tm_mon + 1) / utc.tm_mday) + hours(utc.tm_hour) +
         minutes(utc.tm_min) + seconds(utc.tm_sec);
}

std::string fingerprint_of(const X509& certificate) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  require(X509_digest(&certificate, EVP_sha256(), digest.data(), nullptr) == 1);
  std::string text;
  for (const unsigned byte : digest) text += {digits[byte / 16], digits[byte % 16]};
  return text;
}

template <class Ip>
std::string host_of(std::string_view bytes) {
  Ip ip{};
  std::ranges::copy(bytes, ip.begin());
  return Address(ip, 0).host();
}

}  // namespace

std::vector<std::string> alternative_names(const X509& certificate, int type) {
  const Owned<GENERAL_NAMES> all(static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(&certificate, NID_subject_alt_name, nullptr, nullptr)));
  std::vector<std::string> names;
  for (int index = 0; index < sk_GENERAL_NAME_num(all.get()); ++index) {
    int its_type = 0;
    const void* value = GENERAL_NAME_get0_value(sk_GENERAL_NAME_value(all.get(), index), &its_type);
    if (its_type != type) continue;
    const auto* string = static_cast<const ASN1_STRING*>(value);
    const std::string_view bytes(reinterpret_cast<const char*>(ASN1_STRING_get0_data(string)),
                                 static_cast<std::size_t>(ASN1_STRING_length(string)));
    if (type != GEN_IPADD) {
      names.emplace_back(bytes);
    } else if (bytes.size() == sizeof(Address::Ipv4)) {
      names.push_back(host_of<Address::Ipv4>(bytes));
    } else if (bytes.size() == sizeof(Address::Ipv6)) {
      names.push_back(host_of<Address::Ipv6>(bytes));
    }
  }
  return names;
}

bool has_expired(const X509& certificate) noexcept {
  return X509_cmp_current_time(X509_get0_notAfter(&certificate)) <= 0;
}

Certificate describe(const X509& certificate) {
  return {.subject = text_of(X509_get_subject_name(&certificate)),
          .issuer = text_of(X509_get_issuer_name(&certificate)),
          .dns_names = alternative_names(certificate, GEN_DNS),
          .ip_addresses = alternative_names(certificate, GEN_IPADD),
          .uris = alternative_names(certificate, GEN_URI),
          .not_before = time_of(X509_get0_notBefore(&certificate)),
          .not_after = time_of(X509_get0_notAfter(&certificate)),
          .fingerprint = fingerprint_of(certificate),
          .pem = printed([&certificate](BIO* bio) { PEM_write_bio_X509(bio, &certificate); })};
}

}  // namespace netpark::tls::detail
