package parent

import (
	"os"
	"strconv"
	"strings"
)

func inspect(pid int) Process {
	dir := "/proc/" + strconv.Itoa(pid)
	args, err := os.ReadFile(dir + "/cmdline")
	if err != nil {
		return Process{}
	}
	process := Process{args: strings.Split(string(args), "\x00"), onTerminal: isTerminal(dir+"/fd/0") && isTerminal(dir+"/fd/1")}
	// The line is "pid (name) state parent ...", and the name may hold anything.
	stat, _ := os.ReadFile(dir + "/stat")
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 1 {
		process.parent, _ = strconv.Atoi(fields[1])
	}
	return process
}

func isTerminal(descriptor string) bool {
	target, _ := os.Readlink(descriptor)
	return strings.HasPrefix(target, "/dev/pts/") || strings.HasPrefix(target, "/dev/tty")
}
