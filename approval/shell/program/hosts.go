package program

import (
	"net/url"
	"strings"

	"automode-ls/approval/effect"
)

// url reports the host of a word that is a URL, or the file if it is a file URL.
func (j *judge) url(arg Arg) bool {
	scheme, rest, found := strings.Cut(arg.Text, "://")
	if !found || strings.ContainsAny(scheme, " \n/=") {
		return false
	}
	if strings.EqualFold(scheme, "file") {
		arg.Text = unescape(strings.TrimPrefix(rest, "localhost"))
		j.use(arg, effect.Read, nil)
		return true
	}
	j.authority(rest)
	return true
}

// host reports a word that is a URL or starts with a host.
func (j *judge) host(arg Arg) {
	if j.url(arg) {
		return
	}
	// curl accepts a single slash after the scheme.
	if scheme, rest, found := strings.Cut(arg.Text, ":/"); found && (scheme == "http" || scheme == "https" || scheme == "file") {
		if arg.Text = scheme + "://" + rest; scheme == "file" {
			arg.Text = "file:///" + rest
		}
		j.url(arg)
		return
	}
	if !isDigits(arg.Text) {
		j.authority(arg.Text)
	}
}

// remote reports a word that is a URL or has the form host:path.
func (j *judge) remote(arg Arg) bool {
	if j.url(arg) {
		return true
	}
	host, _, found := strings.Cut(arg.Text, ":")
	if found = found && len(host) > 1 && !strings.ContainsAny(host, `/\`); found {
		j.authority(host)
	}
	return found
}

// authority reports the host in text of the form [user@]host[:port][/path].
func (j *judge) authority(text string) {
	j.Traits |= effect.Network
	text = strings.TrimLeft(text, "/")
	if end := strings.IndexAny(text, "/?#"); end >= 0 {
		text = text[:end]
	}
	text = text[strings.LastIndexByte(text, '@')+1:]
	host, _, _ := strings.Cut(text, ":")
	if address, found := strings.CutPrefix(text, "["); found {
		host, _, _ = strings.Cut(address, "]")
	}
	if host = strings.TrimSuffix(strings.ToLower(unescape(host)), "."); host != "" {
		j.Hosts = append(j.Hosts, host)
	}
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// data reports the file in a value such as @file, name=@file;type=x or name=<file.
func (j *judge) data(arg Arg) {
	known := arg.known()
	at := strings.IndexAny(known, "@<")
	if at < 0 || strings.ContainsAny(known[:at], " :{\"") {
		return
	}
	file := arg.from(at + 1)
	file.Text, _, _ = strings.Cut(file.Text, ";")
	j.use(file, effect.Read, nil)
}
