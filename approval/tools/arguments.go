package tools

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// arguments is a call's input object. Its getters keep the first error in err.
type arguments struct {
	fields map[string]jsontext.Value
	err    error
}

func decodeArguments(input jsontext.Value) (arguments, error) {
	if input.Kind() != '{' {
		return arguments{}, errors.New("input must be an object")
	}
	decoded := arguments{fields: map[string]jsontext.Value{}}
	if err := json.Unmarshal(input, &decoded, jsontext.AllowInvalidUTF8(true)); err != nil {
		return arguments{}, fmt.Errorf("input: %w", err)
	}
	return decoded, nil
}

// maxArguments is far above what any tool takes.
const maxArguments = 1024

// UnmarshalJSONFrom reads the object's members, and stops at the first one too many.
func (a *arguments) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		key := name.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if a.fields[key] = value.Clone(); len(a.fields) > maxArguments {
			return fmt.Errorf("over the limit of %d arguments", maxArguments)
		}
	}
	_, err := decoder.ReadToken()
	return err
}

func (a *arguments) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

func (a *arguments) has(name string) bool {
	kind := a.fields[name].Kind()
	return kind != 0 && kind != 'n'
}

// optional returns a string that the decision rests on, so it must be exactly what the agent will use.
func (a *arguments) optional(name string) string {
	text, valid := a.unquote(name)
	if !valid {
		a.fail(fmt.Errorf("input.%s is not valid Unicode", name))
	}
	return text
}

func (a *arguments) required(name string) string {
	a.require(name)
	return a.optional(name)
}

// prose returns a string that is only shown. Broken Unicode, as in a text cut short, is replaced.
func (a *arguments) prose(name string, required bool) string {
	if required {
		a.require(name)
	}
	text, _ := a.unquote(name)
	return text
}

func (a *arguments) require(name string) {
	if !a.has(name) {
		a.fail(fmt.Errorf("input.%s is required", name))
	}
}

func (a *arguments) unquote(name string) (text string, valid bool) {
	if !a.has(name) {
		return "", true
	}
	if a.fields[name].Kind() != '"' {
		a.fail(fmt.Errorf("input.%s must be a string", name))
		return "", true
	}
	unquoted, err := jsontext.AppendUnquote(nil, a.fields[name])
	return string(unquoted), err == nil
}

func (a *arguments) flag(name string) bool {
	kind := a.fields[name].Kind()
	if a.has(name) && kind != 't' && kind != 'f' {
		a.fail(fmt.Errorf("input.%s must be true or false", name))
	}
	return kind == 't'
}

func (a *arguments) scalar(name string) (string, bool) {
	switch value := a.fields[name]; value.Kind() {
	case '"':
		text, _ := a.unquote(name)
		return text, true
	case '0':
		return string(value), true
	}
	return "", false
}
