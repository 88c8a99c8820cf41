package sandbox

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/lensreview/lensreview/internal/sys/proc"
)

// limited returns the start of a command line that has the kernel hold each process to some limits. They bound what
// can happen between two looks of [watch]. No file may pass 1 GB, or 2 where the shell counts in larger blocks.
func limited(l Limits) []string {
	script := "ulimit -c 0; ulimit -f 2097152; "
	if runtime.GOOS == "linux" {
		const threadsEach = 16 // the kernel counts threads as processes
		script += fmt.Sprintf("ulimit -d %d; ulimit -u %d || ulimit -p %[2]d; ",
			2*l.Memory>>10, l.Processes*threadsEach)
	}
	return []string{"/bin/sh", "-c", "{ " + script + `} 2>/dev/null; exec "$@"`, "sandbox"}
}

// process is one that is running. Its memory is what is resident, in bytes.
type process struct {
	id, parent int
	memory     int64
}

// watch stops a process once it and its descendants are together over a limit. It returns when ctx ends.
func watch(ctx context.Context, pid int, l Limits, stop context.CancelCauseFunc) {
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		switch count, memory := family(processes(ctx), pid); {
		case count > l.Processes:
			stop(fmt.Errorf("%w: over %d", ErrProcesses, l.Processes))
		case memory > l.Memory:
			stop(fmt.Errorf("%w: over %d MB", ErrMemory, l.Memory>>20))
		}
	}
}

// family counts the descendants of a process, and their memory.
func family(all []process, pid int) (count int, memory int64) {
	children := map[int][]process{}
	for _, p := range all {
		children[p.parent] = append(children[p.parent], p)
	}
	for queue := []int{pid}; len(queue) > 0; queue = queue[1:] {
		for _, p := range children[queue[0]] {
			count++
			memory += p.memory
			queue = append(queue, p.id)
		}
		delete(children, queue[0])
	}
	return count, memory
}

// processes lists those of the machine. One that ends meanwhile is left out.
func processes(ctx context.Context) (all []process) {
	if runtime.GOOS != "linux" {
		listed, _ := proc.Run(ctx, proc.Command{Path: "/bin/ps", Args: []string{"-axo", "pid=,ppid=,rss="}})
		for line := range strings.Lines(string(listed.Stdout)) {
			var p process
			if _, err := fmt.Sscan(line, &p.id, &p.parent, &p.memory); err == nil {
				all = append(all, process{p.id, p.parent, p.memory << 10})
			}
		}
		return all
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		const parentField, pagesField = 1, 21 // after the name, which may itself hold spaces and brackets
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:])); len(fields) > pagesField {
			parent, _ := strconv.Atoi(fields[parentField])
			pages, _ := strconv.ParseInt(fields[pagesField], 10, 64)
			all = append(all, process{id, parent, pages * int64(os.Getpagesize())})
		}
	}
	return all
}
