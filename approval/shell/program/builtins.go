package program

import (
	"slices"
	"strings"
)

func (j *judge) echo() {
	// Shells differ on options and backslashes, so only plain words give exact output.
	args, exact := j.args, true
	for len(args) > 0 && args[0].looksLikeOption() && strings.Trim(args[0].Text[1:], "neE") == "" {
		args, exact = args[1:], false
	}
	text := texts(args)
	exact = exact && !strings.Contains(text, `\`) && !strings.HasPrefix(text, "- ") && text != "-" &&
		!slices.ContainsFunc(args, func(arg Arg) bool { return !arg.Known() })
	j.Output = Stream{Text: strings.ReplaceAll(text, `\n`, "\n") + "\n", Exact: exact}
}

// printf assigns a variable with -v or %n, and zsh evaluates the value of a numeric conversion as code.
func (j *judge) printf() {
	args := j.args
	if len(args) > 0 && args[0].is("--") {
		args = args[1:]
	} else if len(args) > 0 && args[0].looksLikeOption() && !strings.HasPrefix(args[0].Text, "--") {
		j.RefuseAsCode("printf may assign a variable", args[0].Source)
	}
	if len(args) == 0 {
		return
	}
	numeric, ok := conversions(args[0].Text)
	if !ok || !args[0].Known() {
		j.RefuseAsCode("the format of printf may assign a variable", args[0].Source)
	}
	shifted, anyNumeric := false, ok && slices.Contains(numeric, true)
	for i, arg := range args[1:] {
		if shifted = shifted || arg.Many; anyNumeric && (shifted || numeric[i%len(numeric)]) && !arg.IsNumber() && !isDecimal(arg) {
			j.RefuseAsCode("printf may evaluate "+arg.Source, arg.Source)
		}
	}
	j.Output.Text = strings.ReplaceAll(strings.ReplaceAll(texts(args), `\n`, "\n"), "%s", "")
}

func isDecimal(arg Arg) bool { return arg.Known() && isDigits(strings.Replace(arg.Text, ".", "", 1)) }

// conversions reports, for each argument that a format takes, whether it is a number.
func conversions(format string) (numeric []bool, ok bool) {
	for {
		// zsh expands escapes before it looks for conversions.
		at := strings.IndexAny(format, `%\`)
		if at < 0 || at == len(format)-1 {
			return numeric, true
		}
		if format[at] == '\\' {
			if strings.IndexByte("uU%", format[at+1]) >= 0 || slices.ContainsFunc([]string{"x25", "45", "045"}, func(code string) bool {
				return strings.HasPrefix(format[at+1:], code)
			}) {
				return nil, false
			}
			format = format[at+2:]
			continue
		}
		format = strings.TrimLeft(format[at+1:], "-+ #'.0123456789")
		switch {
		case format == "":
			return nil, false
		case strings.IndexByte("sbqc", format[0]) >= 0:
			numeric = append(numeric, false)
		case strings.IndexByte("diouxXeEfgG", format[0]) >= 0:
			numeric = append(numeric, true)
		case format[0] != '%':
			return nil, false
		}
		format = format[1:]
	}
}

// test evaluates the subscript in the operand of -v, and zsh evaluates that of -t.
func (j *judge) test() {
	for i, arg := range j.args {
		var next *Arg
		if i+1 < len(j.args) {
			next = &j.args[i+1]
		}
		switch {
		case arg.Many && (arg.Dashed && arg.Kind != Numbers && (arg.Names == nil || arg.mayBeOption(true))):
			j.hiddenOption(&arg)
		case next == nil || next.IsNumber() && !next.Many || next.Known() && isTestOperator(next.Text):
		case arg.is("-v") || arg.is("-R") || arg.is("-t") || arg.Dashed || arg.Dynamic && strings.HasPrefix(arg.Text, "-"):
			j.RefuseAsCode(j.name+" may evaluate "+next.Source, next.Source)
		}
	}
}

func isTestOperator(text string) bool {
	switch text {
	case "]", ")", "=", "==", "!=", "<", ">", "-a", "-o", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef":
		return true
	}
	return false
}
