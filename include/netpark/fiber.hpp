#pragma once

// Everything in the target `netpark::fiber`, and the core that it builds on.

#include <netpark/fiber/conn_stream.hpp>
#include <netpark/fiber/fiber.hpp>
#include <netpark/netpark.hpp>
