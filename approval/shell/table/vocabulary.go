package table

// Mark is a set of facts about a program, or about a call that has a certain option.
type Mark uint64

// The marks, in the order of markNames.
const (
	ReadOnly     Mark = 1 << iota // changes nothing, given only listed options and expected operands
	Query                         // read-only as the only argument, like --version
	Tame                          // no option, listed or not, writes or runs anything
	Unsafe                        // known, and not read-only
	Runs                          // runs other code, so no wildcard covers it
	Deletes                       // deletes or discards data
	Network                       // uses the network
	Privileged                    // raises privilege, or acts on other processes or the system
	Secret                        // shows credentials or the environment
	Subcommands                   // the first operand may name another entry
	Words                         // options are whole words after one dash or two, never clusters
	Ordered                       // some versions take an option after an operand for an operand
	Separate                      // a one-letter option takes the next word, even from inside a cluster
	Wary                          // an option's value may be taken for an option
	Assigns                       // NAME=value words may come before the command
	SameShell                     // the command may run in the calling shell
	Interprets                    // runs its input as code
	AfterDashes                   // the command follows "--"
	Inspects                      // only describes the command, and does not run it
	Recursive                     // uses everything below its file operands
	Here                          // uses the working directory when it has no file operand, and lists or is recursive
	Skips                         // leaves out hidden and ignored files
	Hidden                        // takes in hidden files after all
	Ignored                       // takes in ignored files after all
	Untracked                     // takes in files that git does not track
	Follows                       // follows symbolic links
	Excludes                      // before a glob, keeps that glob from narrowing the search
	InPlace                       // writes the files that it would read
	Saves                         // saves a download under its own name
	Diverts                       // does not put a download or a copy under its own name
	Extracts                      // writes files that its input names
	Lists                         // only lists: it opens no file, and its operands are patterns
	Patternless                   // no operand is a pattern or a script
	Counts                        // prints numbers or metadata, never contents
	Filter                        // prints some of its input's lines, if all its options are keeps-lines
	PrintsNames                   // prints the paths of files, if all its options are keeps-lines
	PrintsHashes                  // prints object names, if all its options are keeps-lines
	KeepsLines                    // chooses or orders lines, and does not change them
	Null                          // names end with a zero byte
	Index                         // git compares the work tree with the index
	Diffs                         // git may compare or convert contents
	Contents                      // git prints contents, unless a summary is asked for
	Summary                       // git prints a summary in place of contents
	Patch                         // git prints contents in any case
)

var markNames = [...]string{
	"read-only", "query", "tame", "unsafe", "runs", "deletes", "network", "privileged", "secret",
	"subcommands", "words", "ordered", "separate", "wary", "assigns", "same-shell", "interprets", "after-dashes", "inspects", "recursive",
	"here", "skips", "hidden", "ignored", "untracked", "follows", "excludes", "in-place", "saves", "diverts", "extracts", "lists", "patternless",
	"counts", "filter", "prints-names", "prints-hashes", "keeps-lines", "null", "index", "diffs", "contents",
	"summary", "patch",
}

// Has reports whether m holds any of the given marks.
func (m Mark) Has(marks Mark) bool { return m&marks != 0 }

// Role is what an operand, or the value of an option, is to its program.
type Role uint8

// The roles, in the order of roleNames.
const (
	Unexpected  Role = iota // an operand that makes the command not read-only
	Operand                 // perhaps a file, which may be read or written
	Text                    // plain text
	Number                  // a number, with any sign or unit
	Format                  // a date format, which starts with a plus sign
	Pattern                 // a search pattern
	Glob                    // a pattern for the names of the files to search
	Read                    // a file whose contents are used
	Load                    // the same, but never recursive or changed in place
	List                    // a file whose name or metadata is used
	Write                   // a file that is changed
	Source                  // a file that is copied or moved
	Target                  // where the sources go
	Folder                  // the directory that the command works in
	Host                    // a URL or a host
	Remote                  // a URL, host:path, or else a local name
	Data                    // text in which @ brings in a file
	Variable                // the name of a variable that is shown
	Setting                 // NAME=value, for a command's environment or git's configuration
	Revision                // a git revision, path, or revision:path
	Placeholder             // text that xargs replaces with each name
	Sed                     // a sed script
	Awk                     // an awk program
	Jq                      // a jq filter
	Yq                      // a yq expression
	Code                    // inline code in some other language
	Shell                   // a shell script
	Joined                  // this and all later words, joined into a shell script
	Command                 // this and all later words, as a command
)

var roleNames = [...]string{
	"unexpected", "operand", "text", "number", "format", "pattern", "glob", "read", "load",
	"list", "write", "source", "target", "folder", "host", "remote", "data", "variable",
	"setting", "revision", "placeholder", "sed", "awk", "jq", "yq", "code", "shell",
	"joined", "command",
}
