package rpc

import (
	"slices"

	"automode-ls/approval"
	"automode-ls/rpc/inert"
	"automode-ls/settings"
)

type status struct {
	Mode           approval.Mode    `json:"mode"`
	Blocks         int              `json:"blocks"`
	Unavailable    int              `json:"unavailable"`
	Sessions       []sessionMode    `json:"sessions"`
	WaitingPrompts int64            `json:"waitingPrompts"`
	Trusted        bool             `json:"trusted"`
	SuspendedRules []string         `json:"suspendedRules"`
	AutoMode       autoMode[string] `json:"autoMode"`
	Model          modelStatus      `json:"model"`
	BrokenFiles    []string         `json:"brokenFiles"`
	JournalProblem string           `json:"journalProblem,omitzero"`
	Folders        []folderStatus   `json:"folders"`
}

// autoMode is permissions.autoMode, with each entry as its text or with its place too.
type autoMode[Entry any] struct {
	Hints struct {
		Allow    []Entry `json:"allow"`
		SoftDeny []Entry `json:"softDeny"`
		HardDeny []Entry `json:"hardDeny"`
	} `json:"hints"`
	Environment      []Entry `json:"environment"`
	ClassifyAllShell bool    `json:"classifyAllShell"`
}

func autoModeOf[Entry any](merged *settings.AutoMode, convert func(settings.Entry) Entry) autoMode[Entry] {
	a := autoMode[Entry]{Environment: each(merged.Environment, convert), ClassifyAllShell: merged.ClassifyAllShell}
	a.Hints.Allow, a.Hints.SoftDeny, a.Hints.HardDeny = each(merged.Allow, convert), each(merged.SoftDeny, convert), each(merged.HardDeny, convert)
	return a
}

type modelStatus struct {
	State   string `json:"state"`
	Name    string `json:"name"`
	Problem string `json:"problem,omitzero"`
}

type folderStatus struct {
	Path    string       `json:"path"`
	Trusted bool         `json:"trusted"`
	Files   []fileStatus `json:"files"`
}

type fileStatus struct {
	Path   string         `json:"path"`
	Scope  settings.Scope `json:"scope"`
	Exists bool           `json:"exists"`
	Broken bool           `json:"broken"`
}

func folderStatusOf(folder *settings.Snapshot) folderStatus {
	return folderStatus{folder.Root, folder.Trusted, each(folder.Files, func(f settings.File) fileStatus {
		return fileStatus{f.Path, f.Scope, f.Exists, f.Broken}
	})}
}

func (s *server) getStatus(r *request) (any, error) {
	var params struct {
		Session string `json:"sessionId"`
	}
	if err := r.decode(&params); err != nil {
		return nil, err
	}
	return s.status(params.Session), nil
}

// status reports on one session, or on the server when session is empty.
func (s *server) status(session string) *status {
	folders, engine := s.workspace.snapshots(), s.engine.Status(session)
	first := folders[0]
	report := &status{
		Mode: engine.Mode, Blocks: engine.Blocks, Unavailable: engine.Unavailable,
		Sessions: s.modes.sessions(), WaitingPrompts: s.waitingPrompts.Load(), Trusted: true,
		AutoMode:       autoModeOf(&first.AutoMode, func(e settings.Entry) string { return e.Text }),
		Model:          modelStatus{State: "ready", Name: inert.Line(first.Endpoint.Model)},
		JournalProblem: inert.Line(engine.JournalProblem), Folders: each(folders, folderStatusOf),
	}
	if problem := first.Endpoint.Problem; problem != "" {
		report.Model.State, report.Model.Problem = "unset", inert.Line(problem)
	} else if engine.ModelProblem != "" && slices.ContainsFunc(folders, s.hasFailed) {
		report.Model.State, report.Model.Problem = "down", inert.Line(engine.ModelProblem)
	}
	if engine.Mode == approval.Auto {
		report.SuspendedRules = each(s.suspended.in(folders), func(p placed) string { return p.Text })
	}
	for _, folder := range folders {
		report.Trusted = report.Trusted && folder.Trusted
		for _, file := range folder.Files {
			if file.Broken && !slices.Contains(report.BrokenFiles, file.Path) {
				report.BrokenFiles = append(report.BrokenFiles, file.Path)
			}
		}
	}
	return report
}
