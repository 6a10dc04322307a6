package jsonc

import (
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func TestLocatorAgreesWithCounting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "\t", "é", "한", "😀", "b\n", "\r\n", "\r"}), 0, 200).Draw(t, "pieces")
		var text []byte
		for _, piece := range pieces {
			text = append(text, piece...)
		}
		lines, offset, at := NewLocator(text), 0, Position{}
		for _, piece := range append(pieces, "") {
			if lines.Position(offset) != at || lines.Offset(at) != offset {
				t.Fatalf("%d is %v, got %v and %d", offset, at, lines.Position(offset), lines.Offset(at))
			}
			if piece == "\r\n" && lines.Offset(Position{at.Line, 999}) != offset {
				t.Fatalf("line %d does not end at %d", at.Line, offset)
			}
			if offset += len(piece); piece == "b\n" || piece == "\r\n" || piece == "\r" {
				at = Position{Line: at.Line + 1}
			} else {
				at.Column += len(utf16.Encode([]rune(piece)))
			}
		}
	})
}
