//go:build !linux && !darwin

package store

func markExported(string) {}

func isMarkedExported(string) bool { return false }
