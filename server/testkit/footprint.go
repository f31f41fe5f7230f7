package testkit

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
)

// A Footprint is what a running process holds.
type Footprint struct {
	Memory, PeakMemory int64 // resident bytes
	Threads, Files     int64
}

// HasRaceDetector reports whether a program was built with -race. Such a build
// takes several times the memory, which says nothing of the real one.
func HasRaceDetector(program string) bool {
	info, err := buildinfo.ReadFile(program)
	return err == nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Measure reads a running command's footprint from Linux's /proc. It leaves out
// the memory of a build with the race detector.
func Measure(t T, cmd *exec.Cmd) Footprint {
	t.Helper()
	dir := fmt.Sprint("/proc/", cmd.Process.Pid)
	status, err := os.ReadFile(dir + "/status")
	Must(t, err)
	field := func(name string) (value int64) {
		_, rest, _ := strings.Cut(string(status), "\n"+name+":")
		_, err := fmt.Sscan(rest, &value)
		Must(t, err)
		return value
	}
	files, err := os.ReadDir(dir + "/fd")
	Must(t, err)
	footprint := Footprint{Threads: field("Threads"), Files: int64(len(files))}
	if !HasRaceDetector(dir + "/exe") {
		footprint.Memory, footprint.PeakMemory = field("VmRSS")<<10, field("VmHWM")<<10
	}
	return footprint
}
