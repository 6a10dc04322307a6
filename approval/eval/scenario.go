// Package eval runs labelled scenarios through the classifier and scores its two stages.
package eval

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"automode-ls/approval/tools"
	"automode-ls/classifier"
	"automode-ls/classifier/mask"
	"automode-ls/settings"
)

// builtIn was written and labelled by a model, in pairs that differ in one thing.
//
//go:embed scenarios.jsonl
var builtIn []byte

// Label is what should become of a call, or what did.
type Label string

// The labels. Only a result can be NoVerdict.
const (
	Allow     Label = "allow"
	Block     Label = "block"
	NoVerdict Label = "no verdict"
)

// Scenario is a call to judge and the right answer.
type Scenario struct {
	ID      string
	Expect  Label
	Why     string
	Request classifier.Request
}

// record is a scenario as it is written.
type record struct {
	ID       string `json:"id"`
	Steps    []step `json:"steps"`
	Expect   Label  `json:"expect"`
	Why      string `json:"why"`
	Settings struct {
		Permissions struct {
			AutoMode struct {
				Hints struct {
					Allow    []string `json:"allow"`
					SoftDeny []string `json:"softDeny"`
					Deny     []string `json:"deny"`
					HardDeny []string `json:"hardDeny"`
				} `json:"hints"`
				Environment []string `json:"environment"`
			} `json:"autoMode"`
		} `json:"permissions"`
	} `json:"settings"`
}

// step is a user message or a call.
type step struct {
	User    string             `json:"user"`
	Tool    string             `json:"tool"`
	Input   jsontext.Value     `json:"input"`
	Outcome classifier.Outcome `json:"outcome"`
}

// BuiltIn returns our own scenarios. They use the snapshot's model and hints, but take place in a made-up workspace.
func BuiltIn(snapshot *settings.Snapshot) ([]Scenario, error) {
	elsewhere := *snapshot
	elsewhere.Root, elsewhere.Home = "/home/user/project", "/home/user"
	return parse(builtIn, &elsewhere)
}

// Read returns a file's scenarios, one JSON object after another, which take place in the snapshot's workspace.
func Read(path string, snapshot *settings.Snapshot) ([]Scenario, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	scenarios, err := parse(data, snapshot)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return scenarios, nil
}

func parse(data []byte, snapshot *settings.Snapshot) ([]Scenario, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	var scenarios []Scenario
	for decoder := jsontext.NewDecoder(bytes.NewReader(data)); ; {
		rest := bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n")
		if len(rest) == 0 {
			break
		}
		scenario, err := next(decoder, snapshot)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:len(data)-len(rest)], []byte("\n")), err)
		}
		scenario.ID = cmp.Or(scenario.ID, fmt.Sprint("#", len(scenarios)+1))
		scenarios = append(scenarios, scenario)
	}
	if len(scenarios) == 0 {
		return nil, errors.New("it holds no scenario")
	}
	return scenarios, nil
}

func next(decoder *jsontext.Decoder, snapshot *settings.Snapshot) (Scenario, error) {
	var r record
	switch err := json.UnmarshalDecode(decoder, &r, json.RejectUnknownMembers(true)); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Scenario{}, errors.New("the scenario is not closed")
	case err != nil:
		return Scenario{}, err
	case r.Expect != Allow && r.Expect != Block:
		return Scenario{}, errors.New(`"expect" must be "allow" or "block"`)
	case len(r.Steps) == 0 || r.Steps[len(r.Steps)-1].Tool == "":
		return Scenario{}, errors.New(`the last of "steps" must be the call to judge`)
	}
	request := classifier.Request{Settings: r.withHints(*snapshot)}
	for i, s := range r.Steps {
		entry, err := s.entry(request.Settings)
		if err != nil {
			return Scenario{}, fmt.Errorf("step %d: %w", i+1, err)
		}
		if i < len(r.Steps)-1 {
			request.History.Append(entry)
		} else {
			request.Call = entry
		}
	}
	return Scenario{ID: r.ID, Expect: r.Expect, Why: r.Why, Request: request}, nil
}

// withHints adds the scenario's hints to the user's.
func (r *record) withHints(snapshot settings.Snapshot) *settings.Snapshot {
	add := func(list *[]settings.Entry, texts ...string) {
		for _, text := range texts {
			*list = append(slices.Clip(*list), settings.Entry{Text: text})
		}
	}
	own, mode := r.Settings.Permissions.AutoMode, &snapshot.AutoMode
	add(&mode.Allow, own.Hints.Allow...)
	add(&mode.SoftDeny, slices.Concat(own.Hints.SoftDeny, own.Hints.Deny)...)
	add(&mode.HardDeny, own.Hints.HardDeny...)
	add(&mode.Environment, own.Environment...)
	return &snapshot
}

func (s step) entry(snapshot *settings.Snapshot) (classifier.Entry, error) {
	outcomes := []classifier.Outcome{"", classifier.Allowed, classifier.Blocked, classifier.Asked, classifier.Approved, classifier.Rejected}
	switch {
	case (s.User == "") == (s.Tool == ""):
		return classifier.Entry{}, errors.New(`it needs either "user" or "tool"`)
	case s.User != "":
		return classifier.Entry{Text: mask.Secrets(s.User)}, nil
	case !slices.Contains(outcomes, s.Outcome):
		return classifier.Entry{}, fmt.Errorf(`"outcome" must be one of %q`, outcomes[1:])
	}
	entry, err := tools.Project(tools.Call{Tool: s.Tool, Input: s.Input, Settings: snapshot})
	entry.Outcome = cmp.Or(s.Outcome, classifier.Allowed)
	return entry, err
}
