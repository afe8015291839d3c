// Command micro does COUNT operations of one microbenchmark and prints the
// nanoseconds that they took. bench/netpark/micro does the same work.
//
//	micro NAME COUNT
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"time"
)

var benchmarks = map[string]func(count int){
	"spawn":       spawn,
	"spawn-batch": spawnBatch,
	"fork-join":   forkJoin,
	"sleepers":    sleepers,
	"deadline":    deadline,
	"rendezvous":  rendezvous,
	"senders":     senders,
	"select":      selectOnFour,
	"mutex":       mutex,
}

func require(condition bool, what string) {
	if !condition {
		log.Fatal("failed: ", what)
	}
}

func main() {
	require(len(os.Args) == 3 && benchmarks[os.Args[1]] != nil, "usage: micro NAME COUNT")
	count, err := strconv.Atoi(os.Args[2])
	require(err == nil && count > 0, "COUNT is a positive number")

	start := time.Now()
	benchmarks[os.Args[1]](count)
	fmt.Println(time.Since(start).Nanoseconds())
}
