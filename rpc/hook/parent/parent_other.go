//go:build !linux && !darwin

package parent

// inspect learns nothing here, so no ask is left to a terminal UI that may not exist.
func inspect(int) Process { return Process{} }
