// A token's signature is checked first, by the gateway's own algorithm, so none of a stranger's
// JSON is ever parsed. `jwt::decode` works the other way round, and takes a token with no expiry.

#include "gateway/jwt.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <utility>

#include <nlohmann/json.hpp>

#include "gateway/base64.hpp"

namespace netpark::gateway {
namespace {

using Json = nlohmann::json;
using std::chrono::sys_seconds;

/// How far the clock of a back end that sets `nbf` may be ahead of ours.
constexpr std::chrono::seconds clock_tolerance{5};

/// What is wrong with a token that has a good signature.
struct BadToken : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

Json parse_object(std::string_view part) {
  const Buffer text = from_base64url(part).value_or(Buffer());
  Json object = Json::parse(text.view(), nullptr, /*allow_exceptions=*/false);
  if (!object.is_object()) throw BadToken("the token's header and claims must be JSON objects");
  return object;
}

/// Null for `null` too, which is how some languages write an empty list.
const Json* find_claim(const Json& claims, const char* name) {
  const auto found = claims.find(name);
  return found == claims.end() || found->is_null() ? nullptr : &*found;
}

[[noreturn]] void refuse_claim(const char* name, const char* expected) {
  throw BadToken(std::string("the token's '") + name + "' must be " + expected);
}

std::optional<sys_seconds> read_time(const Json& claims, const char* name) {
  // A time in milliseconds lies beyond this, and would make a token that never expires.
  constexpr double year_10000 = 253'402'300'800;
  const Json* const claim = find_claim(claims, name);
  if (claim == nullptr) return std::nullopt;
  const double seconds = claim->is_number() ? claim->get<double>() : -1;
  if (seconds < 0 || seconds >= year_10000) refuse_claim(name, "a time in seconds since 1970");
  return sys_seconds(std::chrono::seconds(static_cast<std::int64_t>(seconds)));
}

std::vector<std::string> read_patterns(const Json& claims, const char* name) {
  std::vector<std::string> patterns;
  const auto add = [&](const Json& item) {
    const auto* const pattern = item.get_ptr<const std::string*>();
    if (pattern == nullptr || pattern->empty() || pattern->contains(',')) {
      refuse_claim(name, "a pattern or an array of them, none empty or with a comma");
    }
    patterns.push_back(*pattern);
  };
  if (const Json* const claim = find_claim(claims, name)) {
    if (claim->is_array()) {
      for (const Json& item : *claim) add(item);
    } else {
      add(*claim);
    }
  }
  return patterns;
}

Claims read_claims(const Json& json) {
  const auto expiry = read_time(json, "exp");
  if (!expiry) throw BadToken("the token has no expiry: give it an 'exp' claim");
  Claims claims{.subscribe = read_patterns(json, "subscribe"),
                .publish = read_patterns(json, "publish"),
                .expiry = *expiry};
  if (const Json* const user = find_claim(json, "sub")) {
    if (!user->is_string()) refuse_claim("sub", "a string");
    claims.user = user->get<std::string>();
  }
  if (const Json* const admin = find_claim(json, "admin")) {
    if (!admin->is_boolean()) refuse_claim("admin", "true or false");
    claims.admin = admin->get<bool>();
  }
  return claims;
}

std::string write_claims(const Claims& claims) {
  Json json{{"exp", claims.expiry.time_since_epoch().count()}};
  if (!claims.user.empty()) json["sub"] = claims.user;
  if (!claims.subscribe.empty()) json["subscribe"] = claims.subscribe;
  if (!claims.publish.empty()) json["publish"] = claims.publish;
  if (claims.admin) json["admin"] = true;
  (void)read_claims(json);  // Its maker should hear of a fault, and not its bearer.
  try {
    return json.dump();
  } catch (const Json::type_error&) {
    throw BadToken("the token's user and patterns must be UTF-8");
  }
}

void check_header(const Json& header, const std::string& algorithm) {
  const Json* const named = find_claim(header, "alg");
  if (named == nullptr || *named != algorithm) refuse_claim("alg", algorithm.c_str());
  if (header.contains("crit")) throw BadToken("the token needs an extension, by its 'crit'");
}

std::string too_long() {
  return "a token may have at most " + std::to_string(max_token_size) + " bytes";
}

}  // namespace

TokenVerifier::TokenVerifier(const std::vector<std::string>& keys, std::string_view algorithm)
    : algorithm_(algorithm) {
  const JwtAlgorithm& pinned = jwt_algorithm(algorithm);
  for (const std::string& key : keys) {
    try {
      keys_.emplace_back(pinned, key, JwtKey::Use::verify);
    } catch (const std::invalid_argument& fault) {
      if (keys.size() == 1) throw;
      throw std::invalid_argument("key " + std::to_string(keys_.size() + 1) + ": " + fault.what());
    }
  }
}

OrRefusal<Claims> TokenVerifier::verify(std::string_view token, sys_seconds now) const {
  if (token.size() > max_token_size) return refuse(401, too_long());
  if (std::ranges::count(token, '.') != 2) return refuse(401, "the token is not a JWT");

  const std::string_view message = token.substr(0, token.rfind('.'));
  const std::optional<Buffer> signature = from_base64url(token.substr(message.size() + 1));
  const auto has_signed = [&](const JwtKey& key) {
    return signature && key.has_signed(message, signature->view());
  };
  if (std::ranges::none_of(keys_, has_signed)) {
    return refuse(401, "the token is not signed with " + algorithm_ + " and a key of this gateway");
  }

  try {
    const std::size_t dot = message.find('.');
    check_header(parse_object(message.substr(0, dot)), algorithm_);
    const Json json = parse_object(message.substr(dot + 1));
    Claims claims = read_claims(json);
    if (now >= claims.expiry) return refuse(401, "the token has expired");
    if (now + clock_tolerance < read_time(json, "nbf").value_or(now)) {
      return refuse(401, "the token is not valid yet, by its 'nbf'");
    }
    return claims;
  } catch (const BadToken& fault) {
    return refuse(401, fault.what());
  }
}

std::string make_token(const Claims& claims, std::string_view key, std::string_view algorithm) {
  const JwtKey signer(jwt_algorithm(algorithm), key, JwtKey::Use::sign);
  const Json header{{"alg", algorithm}, {"typ", "JWT"}};
  const std::string message =
      to_base64url(header.dump()) + '.' + to_base64url(write_claims(claims));
  std::string token = message + '.' + to_base64url(signer.sign(message));
  if (token.size() > max_token_size) throw std::invalid_argument(too_long());
  return token;
}

}  // namespace netpark::gateway
