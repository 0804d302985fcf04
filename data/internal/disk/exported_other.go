//go:build !linux && !darwin

package disk

func markExported(string) {}

func isMarkedExported(string) bool { return false }
