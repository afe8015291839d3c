#pragma once

#include "payload.hpp"
#include "plan.hpp"
#include "websocket.hpp"

namespace netpark::cli {

/// What connections send and expect, encoded once for all of them.
struct Script {
  [[nodiscard]] static Script of(const Plan& plan);

  Messages requests;
  /// For a WebSocket, only the payloads. HTTP has none: each server words its responses its own
  /// way.
  Messages replies;
};

[[nodiscard]] inline Opcode message_type(const Plan& plan) {
  return plan.text ? Opcode::text : Opcode::binary;
}

}  // namespace netpark::cli
