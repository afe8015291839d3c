// Command micro has the microbenchmarks that need only Go's standard library. Each file registers
// its own.
package main

import "netpark/bench/peers/measure"

func main() { measure.Main() }
