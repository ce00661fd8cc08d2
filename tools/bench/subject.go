package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"acpfs/internal/synth"
)

// A command names what it works on by variables. acpfs itself is asked for most, so they hold for any kind.
//
//	$STORE   the store
//	$COPY    a copy of it
//	$S       the directory of its largest session
//	$LOGS    that session's log files, or its database
//	$LOG     the largest of those
//	$MID     a position in the middle of the session
//	$EDITED  a file that was often edited, as project/path
//	$FILE    that file on the disk

// define works out the variables that some commands use, unless an earlier case has.
func (r *runner) define(commands string) error {
	definitions := map[string]func() error{
		"COPY": r.copyStore, "S": r.findSession, "LOGS": r.findSession, "LOG": r.findSession,
		"MID": r.findMiddle, "EDITED": r.makeClone, "FILE": r.makeClone,
	}
	var err error
	os.Expand(commands, func(name string) string {
		if define := definitions[name]; define != nil && r.variables[name] == "" && err == nil {
			err = define()
		}
		return ""
	})
	return err
}

// copyStore works as a user's timer would, so that the mtimes are kept.
func (r *runner) copyStore() error {
	r.variables["COPY"] = filepath.Join(r.scratch, "copy")
	defer settle()
	return exec.Command("rsync", "-a", "--delete", r.variables["STORE"]+"/", r.variables["COPY"]).Run()
}

// sessionInfo is part of an info.json.
type sessionInfo struct {
	ID, Cwd, Project string
	SourcePaths      []string
}

func (r *runner) sessions() ([]sessionInfo, error) {
	return outputRows[sessionInfo](r, "acpfs cat index/sessions.jsonl")
}

func outputRows[Row any](r *runner, command string) ([]Row, error) {
	output, err := r.output(command)
	var rows []Row
	for line := range strings.Lines(output) {
		var row Row
		err = errors.Join(err, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows, err
}

func (r *runner) findSession() error {
	listing, err := r.output("acpfs ls -l sessions/*/whole/raw.jsonl")
	if err != nil {
		return err
	}
	var largest int64
	for line := range strings.Lines(listing) {
		var size int64
		var day, minute, name string
		if _, err := fmt.Sscan(line, &size, &day, &minute, &name); err != nil {
			return err
		}
		if size > largest {
			largest = size
			r.variables["S"] = strings.TrimSuffix(name, "/whole/raw.jsonl")
		}
	}
	info, err := r.output("acpfs cat $S/info.json")
	var session sessionInfo
	if err := errors.Join(err, json.Unmarshal([]byte(info), &session)); err != nil {
		return err
	}
	if session.SourcePaths == nil { // a database, which has credentials too
		session.SourcePaths = []string{r.variables["STORE"]}
	}
	files, err := filesBelow(session.SourcePaths...)
	var logs []string
	for _, file := range files {
		if slices.Contains([]string{".ndjson", ".jsonl", ".db", ".vscdb", ".zst"}, filepath.Ext(file.path)) || file == files[0] {
			logs = append(logs, file.path)
		}
	}
	if err != nil || logs == nil {
		return errors.Join(err, fmt.Errorf("found no log of %s", session.ID))
	}
	r.variables["LOG"] = logs[0]
	r.variables["LOGS"] = strings.Join(logs, wordBreak)
	return nil
}

func (r *runner) findMiddle() error {
	link, err := r.output("acpfs ls -l $S/latest.md") // ... -> pages/0001_4201-4388.md
	if err != nil {
		return err
	}
	last, err := strconv.Atoi(strings.TrimSuffix(link[strings.LastIndexByte(link, '-')+1:], ".md\n"))
	r.variables["MID"] = strconv.Itoa(last / 2)
	return err
}

// editHeading is a hit of `acpfs grep`, with the session and the file.
var editHeading = regexp.MustCompile("(?m)^sessions/([^/]+)/[^:]*:\\d+:### (?:Edit|Write) `([^`]+)`")

// mostEdited returns the file with the most of the newest edits, among those in their session's project.
func (r *runner) mostEdited() (project, name string, err error) {
	sessions, listErr := r.sessions()
	r.pattern = pattern{text: "^### (Edit|Write) `"}
	hits, err := r.output(grep + " | head -n 2000")
	if err := errors.Join(listErr, err); err != nil {
		return "", "", err
	}
	byID := map[string]sessionInfo{}
	for _, session := range sessions {
		byID[session.ID] = session
	}
	edits := map[[2]string]int{}
	for _, hit := range editHeading.FindAllStringSubmatch(hits, -1) {
		session := byID[hit[1]]
		below := strings.TrimPrefix(hit[2], session.Cwd+"/")
		if session.Cwd == session.Project && filepath.IsLocal(below) && !strings.HasPrefix(below, ".") {
			edits[[2]string{session.Project, below}]++
		}
	}
	if len(edits) == 0 {
		return "", "", errors.New("no session edits a file in its project")
	}
	most := slices.MaxFunc(slices.Collect(maps.Keys(edits)), func(a, b [2]string) int {
		return cmp.Or(cmp.Compare(edits[a], edits[b]), slices.Compare(a[:], b[:]))
	})
	return most[0], most[1], nil
}

// makeClone writes a file of up to 1,000 lines that its newest edits added, and tells acpfs whose it is.
func (r *runner) makeClone() error {
	const mostLines, mostEdits = 1000, 50
	project, name, err := r.mostEdited()
	if err != nil {
		return err
	}
	clone := filepath.Join(r.scratch, "clone")
	file := filepath.Join(clone, name)
	synth.WriteFile(filepath.Join(r.home, ".config", "acpfs", "config.toml"),
		fmt.Sprintf("[projects]\n%q = \"clone\"\n%q = \"clone\"\n", project, clone))
	synth.WriteFile(file, "")
	r.variables["FILE"] = file
	r.variables["EDITED"] = path.Join("clone", name)
	edits, err := outputRows[struct{ Diff string }](r, fmt.Sprint("acpfs log --json $FILE | head -n ", mostEdits))
	if err != nil {
		return err
	}
	var lines []string
	for _, edit := range edits {
		diff, err := r.output("acpfs cat " + edit.Diff)
		if err != nil {
			return err
		}
		for line := range strings.Lines(diff) {
			if !strings.HasPrefix(line, "-") {
				lines = append(lines, strings.TrimPrefix(line, "+"))
			}
		}
	}
	synth.WriteFile(file, strings.Join(lines[:min(len(lines), mostLines)], ""))
	return nil
}

type sizedFile struct {
	path string
	size int64
}

// filesBelow lists the regular files at or below some paths, largest first.
func filesBelow(roots ...string) (files []sizedFile, err error) {
	for _, root := range roots {
		err = errors.Join(err, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() {
				files = append(files, sizedFile{path, info.Size()})
			}
			return err
		}))
	}
	slices.SortStableFunc(files, func(a, b sizedFile) int { return cmp.Compare(b.size, a.size) })
	return files, err
}

// warm brings the store into the page cache, and notes its size.
func (r *runner) warm() error {
	files, err := filesBelow(r.variables["STORE"])
	if err != nil {
		return err
	}
	for _, each := range files {
		file, err := os.Open(each.path)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		r.storeBytes += each.size
	}
	return nil
}
