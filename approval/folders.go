package approval

import (
	"cmp"
	"slices"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
	"automode-ls/approval/rules"
	"automode-ls/approval/tools"
	"automode-ls/settings"
)

// parseIn reads the call with the settings of the workspace folder that it works in.
func (t *trial) parseIn(folders []*settings.Snapshot) error {
	call := tools.Call{Tool: t.call.Tool, Input: t.call.Input, Dir: t.call.Dir, Dialect: t.call.Shell, ClassifierInput: t.call.ClassifierInput}
	call.Settings = folders[max(0, slices.IndexFunc(folders, func(folder *settings.Snapshot) bool { return folder.Root == t.call.Workspace }))]
	action, err := tools.Parse(call)
	if err == nil && len(folders) > 1 {
		// The folder that the call works in leads, and the caller's own still holds it to its rules.
		if holder := t.folderHolding(folders, action.Dir, call.Settings); holder != call.Settings {
			call.Dir, call.Settings = paths.Native.Join(call.Settings.Root, call.Dir), holder
			action, err = tools.Parse(call)
		}
	}
	if err != nil {
		return err
	}
	t.policy = t.engine.policyOf(call.Settings)
	for _, folder := range folders {
		if folder != call.Settings {
			t.others = append(t.others, t.engine.policyOf(folder))
		}
	}
	t.Action, t.Workspace = action, t.policy.workspace
	t.result.Folder, t.result.Effects = call.Settings, action.Effects
	return nil
}

// folderHolding returns the deepest folder that holds dir, else fallback.
func (t *trial) folderHolding(folders []*settings.Snapshot, dir string, fallback *settings.Snapshot) *settings.Snapshot {
	resolved, depth := t.Search.Resolver.Locate(dir).Real[0], 0
	for _, folder := range folders {
		if root := t.Search.Resolver.Locate(folder.Root).Real[0]; folder.Root != "" && len(root) > depth && paths.Within(root, resolved) {
			fallback, depth = folder, len(root)
		}
	}
	return fallback
}

// ownerOf returns the workspace folder that holds a location, else the call's own.
func (t *trial) ownerOf(location paths.Location) *policy {
	if len(t.others) > 0 && !t.Workspace.Contains(location) {
		if i := slices.IndexFunc(t.others, func(p *policy) bool { return p.workspace.Contains(location) }); i >= 0 {
			return t.others[i]
		}
	}
	return t.policy
}

// touches matches the deny or the ask list of each folder that the call concerns, and notes a rule that it may match.
func (t *trial) touches(guards func(*policy) *rules.Guards) rules.Hit {
	hit := guards(t.policy).Touches(&t.Subject)
	for _, other := range t.others {
		subject, theirs := t.Subject, rules.Hit{}
		subject.Workspace = other.workspace
		if other.Root == t.call.Workspace || t.runsIn(other) {
			theirs = guards(other).Touches(&subject)
		} else if t.concerns(other) {
			theirs = guards(other).TouchesFiles(&subject)
		}
		hit = rules.Hit{Rule: cmp.Or(hit.Rule, theirs.Rule), Doubt: cmp.Or(hit.Doubt, theirs.Doubt), Unfinished: hit.Unfinished || theirs.Unfinished}
	}
	t.doubt = cmp.Or(t.doubt, hit.Doubt)
	return hit
}

// runsIn reports whether one of the call's commands runs in another folder.
func (t *trial) runsIn(other *policy) bool {
	return slices.ContainsFunc(t.Effects.Commands, func(c effect.Command) bool {
		return c.Dir != "" && other.workspace.Contains(t.Search.Resolver.Locate(c.Dir))
	})
}

// concerns reports whether the call may use a file of another folder.
func (t *trial) concerns(other *policy) bool {
	return other.Root == t.call.Workspace || slices.ContainsFunc(t.Files, func(f rules.File) bool {
		return f.Path == "" || other.workspace.Contains(f.Location) || f.Tree != nil && len(other.workspace.Root) > 0 &&
			paths.Within(f.Location.Real[0], other.workspace.Root[len(other.workspace.Root)-1])
	})
}
