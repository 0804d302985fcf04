//go:build !linux

package store

import "os"

func startWriteback(*os.File, int64, int64) {}

func releaseCache(*os.File, int64) {}
