package main

import (
	"io"
	"os"
	"strings"
	"testing"
)

// BenchmarkCommand profiles any command line, given as ETD_BENCH_ARGS with tabs between the arguments.
func BenchmarkCommand(b *testing.B) {
	args := os.Getenv("ETD_BENCH_ARGS")
	if args == "" {
		b.Skip("set ETD_BENCH_ARGS")
	}
	for b.Loop() {
		if code := execute(b.Context(), strings.Split(args, "\t"), io.Discard, os.Stderr); code != 0 {
			b.Fatal("exit code", code)
		}
	}
}
