package rpc

import (
	"fmt"
	"slices"

	"automode-ls/rpc/inert"
	"automode-ls/settings"
	"automode-ls/settings/rule"
)

func (s *server) allowOnce(r *request) (any, error) {
	var params struct {
		ID string `json:"id"`
	}
	if err := r.decode(&params); err != nil {
		return nil, err
	}
	if err := s.engine.AllowOnce(params.ID); err != nil {
		return nil, err
	}
	s.activity.update(params.ID, func(d *decision) { d.CanAllowOnce = false })
	s.activityChanged()
	return nil, nil
}

type savedRules struct {
	Rules    []string `json:"rules"`
	Warnings []string `json:"warnings"`
}

func (s *server) alwaysAllow(r *request) (any, error) {
	var params struct {
		ID      string `json:"id"`
		File    string `json:"file"`
		Preview bool   `json:"preview"`
	}
	if err := r.decode(&params); err != nil {
		return nil, err
	}
	recent := s.activity.list()
	at := slices.IndexFunc(recent, func(d decision) bool { return d.ID == params.ID })
	if at < 0 || len(recent[at].Suggested) == 0 {
		return nil, invalid("no recent decision with id %.100q has rules to suggest", params.ID)
	}
	entry := &recent[at]
	folder, isOpen := s.workspace.find(entry.Folder)
	if !isOpen {
		return nil, fmt.Errorf("the folder %s is no longer open", entry.Folder)
	}
	snapshot := folder.store.Snapshot()
	at = slices.IndexFunc(snapshot.Files, func(f settings.File) bool { return f.Path == params.File })
	if at < 0 {
		return nil, invalid("%.200q is not one of the folder's settings files", params.File)
	}
	warnings := obstacles(entry, snapshot, snapshot.Files[at].Scope)
	if !params.Preview {
		r.detach()
		if err := settings.AddAllowRules(params.File, entry.Suggested); err != nil {
			return nil, err
		}
	}
	return &savedRules{each(entry.Suggested, inert.Line), each(warnings, inert.Line)}, nil
}

// obstacles says what would keep an entry's suggested rules from taking effect in a file of this scope.
func obstacles(entry *decision, folder *settings.Snapshot, scope settings.Scope) (warnings []string) {
	if scope == settings.Workspace && !folder.Trusted {
		warnings = append(warnings, "This folder is not trusted, so its allow rules are held back until it is.")
	}
	var stricter rule.Shadows[*settings.Rule]
	var inTheWay []*settings.Rule
	for _, list := range [][]settings.Rule{folder.Deny, folder.Ask} {
		for i := range list {
			stricter.Add(list[i].Rule, &list[i])
			if list[i].Text == entry.Rule.Text {
				inTheWay = append(inTheWay, &list[i])
			}
		}
	}
	isShell := false
	for _, text := range entry.Suggested {
		allow, _ := rule.Parse(text) // The engine suggests only valid rules.
		isShell = isShell || allow.Kind == rule.Command
		if r, found := stricter.Find(allow); found && !slices.Contains(inTheWay, r) {
			inTheWay = append(inTheWay, r)
		}
	}
	for _, r := range inTheWay {
		warnings = append(warnings, fmt.Sprintf("The rule %s (%s, line %d) comes before any allow rule.", r.Text, r.Source.File, r.Source.Line))
	}
	if isShell && folder.AutoMode.ClassifyAllShell {
		warnings = append(warnings, "classifyAllShell is on, so in Auto Mode the classifier reviews every command, whatever the allow rules.")
	}
	return warnings
}
