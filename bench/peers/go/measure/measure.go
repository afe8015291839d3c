// Package measure is the command line of the Go microbenchmarks. It does COUNT operations of one,
// and prints the nanoseconds that they took and the bytes by which they raised the peak of resident
// memory. bench/netpark/micro does the same work.
//
//	PROGRAM NAME COUNT [ARGUMENT=VALUE...]
//
// The argument workers sets GOMAXPROCS.
package measure

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// Run is what a benchmark is asked to do, and its clock.
type Run struct {
	Count       int
	arguments   map[string]string
	start, stop time.Time
}

var benchmarks = map[string]func(*Run){}

// Register makes a benchmark known to the command line.
func Register(name string, benchmark func(*Run)) { benchmarks[name] = benchmark }

// Require ends the program unless the condition holds.
func Require(condition bool, what string) {
	if !condition {
		log.Fatal("failed: ", what)
	}
}

// Check ends the program on an error.
func Check(err error) {
	if err != nil {
		log.Fatal("failed: ", err)
	}
}

// Must gives a value, or ends the program with its error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Has tells whether the command line has NAME=VALUE.
func (run *Run) Has(name string) bool {
	_, given := run.arguments[name]
	return given
}

// Text gives the value of the command line's NAME=VALUE.
func (run *Run) Text(name string) string {
	value, given := run.arguments[name]
	Require(given, "give "+name+"=VALUE")
	return value
}

// Number is Text for a number.
func (run *Run) Number(name string) int { return Must(strconv.Atoi(run.Text(name))) }

// StartClock leaves out a benchmark's set-up.
func (run *Run) StartClock() { run.start = time.Now() }

// StopClock leaves out its clean-up.
func (run *Run) StopClock() {
	if run.stop.IsZero() {
		run.stop = time.Now()
	}
}

func peakBytes() int {
	_, rest, _ := strings.Cut(string(Must(os.ReadFile("/proc/self/status"))), "VmHWM:")
	return 1024 * Must(strconv.Atoi(strings.Fields(rest)[0]))
}

// Main runs the benchmark that the command line names.
func Main() {
	Require(len(os.Args) >= 3 && benchmarks[os.Args[1]] != nil, "usage: NAME COUNT [ARGUMENT=VALUE...]")
	run := &Run{Count: Must(strconv.Atoi(os.Args[2])), arguments: map[string]string{}}
	Require(run.Count > 0, "COUNT is a positive number")
	for _, word := range os.Args[3:] {
		name, value, found := strings.Cut(word, "=")
		Require(found, "an argument is NAME=VALUE")
		run.arguments[name] = value
	}
	if run.Has("workers") {
		runtime.GOMAXPROCS(run.Number("workers"))
	}

	peakBefore := peakBytes()
	run.StartClock()
	benchmarks[os.Args[1]](run)
	run.StopClock()
	fmt.Println(run.stop.Sub(run.start).Nanoseconds(), peakBytes()-peakBefore)
}
