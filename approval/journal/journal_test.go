package journal

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func appendID(t testing.TB, file *File, id string) {
	_, err := file.Append(&Record{Kind: Decision, ID: id, Time: time.Now()})
	must(t, err)
}

func replayIDs(t testing.TB, file *File) (ids []string) {
	must(t, file.Replay(func(record *Record) { ids = append(ids, record.ID) }))
	return ids
}

func open(t testing.TB, dir, session string) *File {
	file := Open(dir, session)
	t.Cleanup(file.Close)
	return file
}

// TestMain lets the test binary act as a writer that prints each id once it is stored.
func TestMain(m *testing.M) {
	dir := os.Getenv("JOURNAL_WRITER_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	file := Open(dir, "s")
	for n := range 2000 {
		id := fmt.Sprint(os.Getpid(), "-", n)
		if _, err := file.Append(&Record{Kind: Decision, ID: id, Reason: strings.Repeat("x", n%7*1500)}); err != nil {
			os.Exit(1)
		}
		fmt.Println(id)
	}
}

func TestWritersKilledAtAnyPointLoseNoStoredRecord(t *testing.T) {
	dir := t.TempDir()
	stored := make(chan []string)
	const writers = 6
	for n := range writers {
		writer := exec.Command(os.Args[0])
		writer.Env = []string{"JOURNAL_WRITER_DIR=" + dir}
		out, err := writer.StdoutPipe()
		must(t, err)
		must(t, writer.Start())
		go func() {
			var ids []string
			for lines := bufio.NewScanner(out); lines.Scan(); {
				if ids = append(ids, lines.Text()); len(ids) == 20+n*30 {
					_ = writer.Process.Kill()
				}
			}
			_ = writer.Wait()
			stored <- ids
		}()
	}
	var wanted []string
	for range writers {
		wanted = append(wanted, <-stored...)
	}
	found := map[string]int{}
	for _, id := range replayIDs(t, open(t, dir, "s")) {
		found[id]++
	}
	for _, id := range wanted {
		if found[id] != 1 {
			t.Fatalf("%s is stored %d times", id, found[id])
		}
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	dir := t.TempDir()
	file := open(t, dir, "s")
	appendID(t, file, "a")
	whole, err := os.ReadFile(file.path)
	must(t, err)
	for cut := range len(whole) - 1 {
		must(t, os.WriteFile(file.path, slices.Concat(whole, whole[:cut]), 0o600))
		reader := open(t, dir, "s")
		ids := replayIDs(t, reader)
		appendID(t, file, "b")
		if ids = append(ids, replayIDs(t, reader)...); !slices.Equal(ids, []string{"a", "b"}) {
			t.Fatalf("cut at %d: %q", cut, ids)
		}
	}
}

func TestReplayStartsAtTheCheckpointAndMissesNothing(t *testing.T) {
	dir := t.TempDir()
	first, second := open(t, dir, "s"), open(t, dir, "s")
	for n := range 3000 {
		appendID(t, first, strconv.Itoa(n))
	}
	replayIDs(t, first)
	appendID(t, second, "between")
	must(t, first.Checkpoint(&Record{ID: "checkpoint", State: []byte("{}")}))
	appendID(t, second, "after")
	if ids := replayIDs(t, open(t, dir, "s")); !slices.Equal(ids, []string{"checkpoint", "between", "after"}) {
		t.Errorf("%d records, starting %q", len(ids), ids[0])
	}
}

func TestFormatOneIsRead(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(sessionsDir(dir), os.DirFS("testdata/v1")))
	records, err := (&Reader{Dir: dir}).Next("s")
	must(t, err)
	if len(records) != 3 || records[0].Entry.Text != "fix the test" || records[1].Remember.Key != "k" || records[2].Count != CountBlock || records[2].Usage.PromptTokens != 9 {
		t.Errorf("%+v", records)
	}
}

func TestPruningByAgeAndSize(t *testing.T) {
	dir := t.TempDir()
	for session, idle := range map[string]time.Duration{"expired": MaxAge + time.Hour, "oldest": 3 * time.Hour, "older": 2 * time.Hour, "new": 0} {
		file := open(t, dir, session)
		_, err := file.Append(&Record{Kind: Decision, ID: session, Reason: strings.Repeat("x", 1000)})
		must(t, err)
		must(t, os.Chtimes(file.path, time.Time{}, time.Now().Add(-idle)))
	}
	left := func() int { files, _ := sessionFiles(dir); return len(files) }
	must(t, os.Remove(filepath.Join(dir, "pruned")))
	if pruneIfDue(dir); left() != 3 {
		t.Errorf("%d files left by age", left())
	}
	live := open(t, dir, "oldest")
	replayIDs(t, live)
	if prune(dir, 2500); left() != 2 {
		t.Errorf("%d files left by size", left())
	}
	appendID(t, live, "again")
	if ids := replayIDs(t, open(t, dir, "oldest")); !slices.Equal(ids, []string{"again"}) {
		t.Errorf("a pruned session goes on with %q", ids)
	}
}

func TestReaderFollows(t *testing.T) {
	dir := t.TempDir()
	reader := Reader{Dir: dir}
	for _, id := range []string{"a", "b", "c"} {
		appendID(t, open(t, dir, "../"+id), id)
		if records, err := reader.Next(""); err != nil || len(records) != 1 || records[0].ID != id {
			t.Fatalf("after %s: %+v, %v", id, records, err)
		}
	}
}

// FuzzReplay checks that whatever a file holds, the next record is read.
func FuzzReplay(f *testing.F) {
	f.Add([]byte("\n{\"v\":1,\"kind\":\"user\",\"entry\":{\"text\":\"a\"}}\n"), false)
	f.Add([]byte("\n{\"v\":1,\"kind\":\"checkpoint\",\"upTo\":5,\"state\":{}}\n"), true)
	dir := f.TempDir()
	must(f, os.MkdirAll(sessionsDir(dir), 0o700))
	f.Fuzz(func(t *testing.T, text []byte, long bool) {
		file := open(t, dir, "s")
		if long {
			text = slices.Concat(make([]byte, checkpointEvery), text)
		}
		must(t, os.WriteFile(file.path, text, 0o600))
		appendID(t, file, "last")
		if ids := replayIDs(t, file); len(ids) == 0 || ids[len(ids)-1] != "last" {
			t.Fatalf("read %q", ids)
		}
	})
}
