//go:build !linux

package disk

import "os"

func startWriteback(*os.File, int64, int64) {}

// ReleaseCache does nothing on this system.
func ReleaseCache(*os.File, int64) {}
