#pragma once

// HTTP, from the target `netpark::http`. WebSocket is in <netpark/websocket.hpp>.

#include <netpark/http/body_writer.hpp>
#include <netpark/http/client.hpp>
#include <netpark/http/event_stream.hpp>
#include <netpark/http/files.hpp>
#include <netpark/http/handler.hpp>
#include <netpark/http/headers.hpp>
#include <netpark/http/request.hpp>
#include <netpark/http/response.hpp>
#include <netpark/http/router.hpp>
#include <netpark/http/server.hpp>
#include <netpark/http/url.hpp>
#include <netpark/netpark.hpp>
