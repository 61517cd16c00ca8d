package platform

import (
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Group stands in for a process group. It is a job object named for its
// leader's pid, which any process can open for as long as one has it open.
// What a member starts is a member too.
type Group struct{ job windows.Handle }

// OpenGroup opens the group of a leader, which is empty if there was none.
func OpenGroup(leader int) (Group, error) {
	name, _ := windows.UTF16PtrFromString("bashy-group-" + strconv.Itoa(leader)) // it holds no NUL
	job, err := windows.CreateJobObject(nil, name)
	return Group{job}, err
}

// Add makes a process a member. One that was started suspended has no children to miss.
func (g Group) Add(pid int) error {
	return withProcess(pid, windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, func(process windows.Handle) error {
		return windows.AssignProcessToJobObject(g.job, process)
	})
}

// Members lists the group's live processes.
func (g Group) Members() (pids []int) {
	var list struct {
		assigned, listed uint32
		pids             [4096]uintptr
	}
	// A longer list is an error, but its start is filled in.
	_ = windows.QueryInformationJobObject(g.job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	for _, pid := range list.pids[:list.listed] {
		pids = append(pids, int(pid))
	}
	return pids
}

// Kill ends every member with that status.
func (g Group) Kill(status int) error { return windows.TerminateJobObject(g.job, uint32(status)) }

// Close leaves the members running, unless the group is tied.
func (g Group) Close() { _ = windows.CloseHandle(g.job) }

// Tie makes the members end when this process does, however it dies.
func (g Group) Tie() error { return g.limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE) }

func (g Group) limit(flags uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, err := windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return os.NewSyscallError("SetInformationJobObject", err)
}

// TieAlone makes one process end when this one does, and leaves its children free.
func TieAlone(pid int) error {
	job, err := windows.CreateJobObject(nil, nil) // it stays open for life
	if err == nil {
		err = Group{job}.limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK)
	}
	if err == nil {
		err = Group{job}.Add(pid)
	}
	return err
}

// Suspend stops all of a process's threads.
func Suspend(pid int) error { return callOnProcess("NtSuspendProcess", pid) }

// Resume undoes one Suspend, or CREATE_SUSPENDED.
func Resume(pid int) error { return callOnProcess("NtResumeProcess", pid) }

func callOnProcess(function string, pid int) error {
	return withProcess(pid, windows.PROCESS_SUSPEND_RESUME, func(process windows.Handle) error {
		if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc(function).Call(uintptr(process)); status != 0 {
			return windows.NTStatus(status).Errno()
		}
		return nil
	})
}

func withProcess(pid int, access uint32, use func(windows.Handle) error) error {
	process, err := windows.OpenProcess(access, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	return use(process)
}
