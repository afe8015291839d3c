#pragma once

// Everything in the target `netpark::tls`, and the core that it builds on.

#include <netpark/netpark.hpp>
#include <netpark/tls/context.hpp>
#include <netpark/tls/error.hpp>
#include <netpark/tls/handshake.hpp>
#include <netpark/tls/options.hpp>
#include <netpark/tls/session.hpp>
