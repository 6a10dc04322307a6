package testbed

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Exited waits for the server to end, and returns its exit status: -1 if a signal ended it.
func (e *Editor) Exited() int {
	e.t.Helper()
	select {
	case <-e.ended:
	case <-time.After(Patience):
		e.t.Error("the server did not end")
		_ = e.Process.Kill()
		<-e.ended
	}
	return e.command.ProcessState.ExitCode()
}

// Close closes the server's input and returns its exit status.
func (e *Editor) Close() int {
	e.t.Helper()
	_ = e.Input.Close()
	return e.Exited()
}

// Log returns what the server has written to stderr.
func (e *Editor) Log() string {
	data, _ := os.ReadFile(e.logFile)
	return string(data)
}

// ResidentMiB returns a process's resident memory now, and at its peak. It skips the test except on Linux.
func ResidentMiB(t testing.TB, pid int) (now, peak float64) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("memory is read from /proc")
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(t, err)
	for line := range strings.Lines(string(status)) {
		_, _ = fmt.Sscanf(line, "VmRSS: %f", &now)
		_, _ = fmt.Sscanf(line, "VmHWM: %f", &peak)
	}
	return now / 1024, peak / 1024
}

// Goroutines ends the server, and returns how many goroutines it had. It skips the test on Windows.
func (e *Editor) Goroutines() int {
	e.t.Helper()
	if err := e.Process.Signal(syscall.SIGQUIT); err != nil {
		e.t.Skip("no stack dump:", err)
	}
	e.dumped = true
	e.Exited()
	return strings.Count(e.Log(), "\ngoroutine ")
}
