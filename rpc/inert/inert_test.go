package inert

import "testing"

func TestTextCannotActOrHide(t *testing.T) {
	for text, want := range map[string]string{
		"echo 'héllo' 한글":    "echo 'héllo' 한글",
		"[ok](command:x)":    "[ok] (command:x)",
		"a\nb\r\x1b[2J\x7f":  `a\nb\r\x1b[2J\x7f`,
		"a\u202eb\u200b":     `a\u202eb\u200b`,
		"a\u00a0b\u3164\x85": `a\u00a0b\u3164` + "\ufffd",
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
	if got, want := Block("a\n\tb\rc"), "a\n\tb\\rc"; got != want {
		t.Errorf("Block gave %q, want %q", got, want)
	}
}
