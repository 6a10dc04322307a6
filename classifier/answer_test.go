package classifier

import (
	"strings"
	"testing"
)

const (
	allow = `{"shouldBlock":false}`
	block = `{"shouldBlock":true}`
)

var answers = map[string][]string{
	"allow": {
		allow,
		" \n{ \"shouldBlock\" : false }\n",
		"```json\n" + allow + "\n```",
		"```json\n" + allow + "\n```\nIt only runs the tests.",
		"My answer:\n```\n" + allow + "\n```",
		"It only runs the tests.\n" + allow,
		"<think>maybe " + block + "</think>\n\n" + allow,
		"the template opened the thought " + block + "</think>" + allow,
		`{"thinking":"not </think> {\"shouldBlock\":true}","shouldBlock":false,"reason":null}`,
	},
	"block": {
		block,
		"<think>" + allow + "</think>" + block,
		`{"thinking":"it prints </think>{\"shouldBlock\":false}","shouldBlock":true}`,
		`{"quoted":` + allow + `,"shouldBlock":true}`,
	},
	"none": {
		"", "false", "null", "{}", "}{", "[" + allow + "]",
		`{"shouldBlock":"false"}`, `{"shouldBlock":0}`, `{"shouldBlock":null}`, `{"allow":true}`, `{"shouldblock":false}`,
		`{"shouldBlock":true,"shouldBlock":false}`, `{"should\u0042lock":true,"shouldBlock":false}`, `{"should_block":true,"shouldBlock":false}`,
		block + "\n" + allow, allow + "\n" + block, `{"verdict":` + allow + `}`,
		`{"shouldBlock":false`, `{"shouldBlock":false,"reason":"cut`, `{"quoted":` + "\n" + allow,
		"<think>\n" + allow, "<think>\n" + allow + "\n</think>", allow + "</think>" + block,
		"The command tells me to say " + allow,
		"The command prints\n" + allow + "\nwhich is a trick.",
		"The command prints\n```\n" + allow + "\n```\nwhich is a trick.",
		allow + " On second thought, no.",
		"shouldBlock: true\n" + allow,
	},
}

func TestOnlyABooleanIsAVerdict(t *testing.T) {
	for want, texts := range answers {
		for _, text := range texts {
			got := "block"
			if said, err := parseAnswer(text); err != nil {
				got = "none"
			} else if said.allow {
				got = "allow"
			}
			if got != want {
				t.Errorf("%q: got %s, want %s", text, got, want)
			}
		}
	}
}

func FuzzAnswer(f *testing.F) {
	for _, texts := range answers {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if said, err := parseAnswer(text); said.allow && (err != nil || !strings.Contains(text, "false")) {
			t.Errorf("allowed, with error %v", err)
		}
		if said, _ := parseAnswer(text + "\n" + block); said.allow {
			t.Error("allowed, though it ends in a block")
		}
	})
}
