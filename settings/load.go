package settings

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"time"

	"automode-ls/settings/jsonc"
	"automode-ls/watch"
)

// Load reads the settings once, for a short-lived process. It waits up to 500 ms for a file that is being saved.
// Since the process may be an agent's hook, it does not believe an endpoint that the environment got from the project.
func Load(options Options) *Snapshot {
	l := newLoader(options)
	l.underAgent = true
	return l.load()
}

// A loader makes snapshots, and remembers from one to the next what it has read.
type loader struct {
	options Options
	// assumeTrust is for showing what trust would grant, never for deciding.
	assumeTrust bool
	// underAgent is set when the environment may be an agent's.
	underAgent bool
	versions   map[File]*versions
	// reads holds the last look at each path, and inputs the paths that the last load looked at.
	reads  map[string]jsonc.File
	inputs []string
	// changed is set when something is no longer as the last snapshot has it.
	changed bool
	// began is when the last load did, and so is no later than any of its reads.
	began time.Time
	// recheck is when to load again although nothing seems to have changed. It is zero for never.
	recheck time.Time
	last    *Snapshot
}

// versions is what is known of one settings file.
type versions struct {
	saved *document
	// good is the version in force. It is nil when the file is broken and none is known.
	good *document
	// blankSince is when saved became blank.
	blankSince time.Time
}

// stampGrain is how close in time two writes may be and still get the same time stamp.
const stampGrain = 20 * time.Millisecond

func newLoader(options Options) *loader {
	return &loader{options: options, versions: map[File]*versions{}, reads: map[string]jsonc.File{}, changed: true}
}

// load returns the previous snapshot if nothing has changed.
func (l *loader) load() *Snapshot {
	l.inputs, l.began, l.recheck = nil, time.Now(), time.Time{}
	p := l.locate()
	from := ingredients{root: p.root, home: p.home, own: p.variables, model: l.options.Model}
	distrust := "there is no workspace folder"
	if p.root != "" {
		distrust = judgeTrust(p.root, l.options.EditorTrust, p.trust, l.read(p.trust))
	}
	if from.trusted = distrust == "" || l.assumeTrust; from.trusted {
		from.ofWorkspace = l.dotenv(p.workspaceDotenv, true)
	} else if p.workspaceDotenv != "" {
		l.read(p.workspaceDotenv) // It is an input all the same, and so is protected.
	}
	var unreadable string
	for i, file := range p.files {
		v := l.refresh(file)
		if v.good != nil {
			from.documents = append(from.documents, v.good)
		} else {
			unreadable = cmp.Or(unreadable, v.saved.cause())
		}
		p.files[i].Exists, p.files[i].Broken = l.reads[file.Path].Info != nil || v.saved.broken(), v.saved.broken()
		p.files[i].saved = v.saved
	}
	if l.underAgent {
		from.inherited = from.findInheritance()
	}
	if l.changed {
		s := newMerger(from).merge()
		s.Files, s.Inputs, s.Distrust, s.Unreadable = p.files, l.inputs, distrust, cmp.Or(unreadable, s.Unreadable)
		s.Digest = s.digest()
		l.last, l.changed = s, false
	}
	return l.last
}

// stale reports whether a load might give another snapshot. It costs one stat for each input.
func (l *loader) stale() bool {
	if l.changed || !l.recheck.IsZero() && !time.Now().Before(l.recheck) {
		return true
	}
	for _, path := range l.inputs {
		if info, _ := os.Stat(path); !watch.Unchanged(info, l.reads[path].Info) {
			return true
		}
	}
	return false
}

func (l *loader) recheckAt(when time.Time) {
	if l.recheck.IsZero() || when.Before(l.recheck) {
		l.recheck = when
	}
}

// read takes a look at an input that has no last good version.
func (l *loader) read(path string) jsonc.File {
	if path == "" {
		return jsonc.File{}
	}
	file := jsonc.Read(path)
	l.note(path, file)
	return file
}

// note records a look at an input, and reports whether it found anything new.
func (l *loader) note(path string, file jsonc.File) (isNew bool) {
	before, known := l.reads[path]
	isNew = !known || !sameContent(before, file)
	l.reads[path], l.inputs, l.changed = file, append(l.inputs, path), l.changed || isNew
	if file.Torn() || l.justWritten(file.Info) {
		l.recheckAt(l.began)
	}
	return isNew
}

func sameContent(a, b jsonc.File) bool {
	return bytes.Equal(a.Text, b.Text) && (a.Info == nil) == (b.Info == nil) && fmt.Sprint(a.Err) == fmt.Sprint(b.Err)
}

// justWritten reports whether a file may have been written again since this load read it, under the same time stamp.
func (l *loader) justWritten(info fs.FileInfo) bool {
	return info != nil && l.began.Sub(info.ModTime()) < stampGrain && time.Until(info.ModTime()) < stampGrain
}

func (l *loader) dotenv(path string, ofWorkspace bool) variables {
	text := l.read(path).Text
	if len(text) == 0 {
		return nil
	}
	values := parseDotenv(text)
	return variables{{origin{path, ofWorkspace}, func(name string) string { return values[name] }}}
}

// refresh reads a settings file and decides which version of it is in force.
func (l *loader) refresh(file File) *versions {
	v := l.versions[file]
	if v == nil {
		content, root, err := jsonc.ReadSettled(file.Path)
		l.note(file.Path, content)
		v = &versions{saved: newDocument(file, content.Text, root, err)}
		if l.versions[file], l.changed = v, true; !v.saved.broken() {
			v.good = v.saved
		}
		return v
	}
	before, content := l.reads[file.Path], jsonc.Read(file.Path)
	if content.Torn() {
		content = before
		l.recheckAt(l.began)
	}
	if !watch.Unchanged(before.Info, content.Info) {
		v.blankSince = time.Now()
	}
	if l.note(file.Path, content) || !bytes.Equal(content.Text, v.saved.text) {
		root, err := content.Parse()
		v.saved, v.blankSince = newDocument(file, content.Text, root, err), time.Now()
	}
	if good := l.inForce(v); good != v.good {
		v.good, l.changed = good, true
	}
	return v
}

func (l *loader) inForce(v *versions) *document {
	hadContent := v.good != nil && !v.good.blank()
	saveEnds := v.blankSince.Add(jsonc.SaveTime)
	switch {
	case v.saved.broken() && !hadContent:
		return nil // The absence of a file says nothing of the deny rules that are now being written.
	case v.saved.broken():
		return v.good
	case v.saved.blank() && (hadContent || v.good == nil) && l.began.Before(saveEnds):
		l.recheckAt(saveEnds)
		return v.good
	}
	return v.saved
}

func (s *Snapshot) digest() string {
	var text []byte
	add := func(parts ...string) {
		for _, part := range parts {
			text = append(append(text, part...), 0xff) // No UTF-8 text holds this byte.
		}
	}
	for _, rules := range [][]Rule{s.Allow, s.Ask, s.Deny} {
		for _, r := range rules {
			add(r.Tool, r.Specifier)
		}
		text = append(text, 0xfe)
	}
	a, e := s.AutoMode, s.Endpoint
	for _, entries := range [][]Entry{a.Allow, a.SoftDeny, a.HardDeny, a.Environment} {
		for _, entry := range entries {
			add(entry.Text)
		}
		text = append(text, 0xfe)
	}
	add(s.Root, s.Unreadable, e.BaseURL, e.Model, e.Key)
	text = fmt.Appendf(text, "%q %q %v %v %v %v %v %d %d", s.ContextFiles, s.IncludeDirectories,
		s.Trusted, e.ThinkingMandatory, a.ClassifyAllShell, a.Stage2Thinking, a.ForwardMCPArguments, a.Stage1Timeout, a.Stage2Timeout)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}
