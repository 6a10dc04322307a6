package parent

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

func inspect(pid int) Process {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}
	}
	// The block holds the number of arguments, the program's path, padding, the arguments, then the environment.
	block, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(block) < 4 {
		return Process{}
	}
	_, rest, _ := strings.Cut(string(block[4:]), "\x00")
	args := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(len(args), int(binary.NativeEndian.Uint32(block)))
	return Process{args: args[:count], onTerminal: info.Eproc.Tdev != -1, parent: int(info.Eproc.Ppid)}
}
