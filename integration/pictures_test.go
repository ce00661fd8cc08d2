//go:build linux

package integration

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"acpfs/internal/synth"
)

const pngStart = "\x89PNG\r\n\x1a\n"

func inBase64(content string) string { return base64.StdEncoding.EncodeToString([]byte(content)) }

// picturesOf returns the files that the pages in a directory name, oldest first within a page.
func picturesOf(t *testing.T, dir string) []string {
	return strings.Fields(sh(t, dir, "grep -h '^.Image' pages/* | grep -o '`.*`' | tr -d '`'"))
}

func TestAPicturesTypeComesFromItsBytes(t *testing.T) {
	dir := t.TempDir()
	s := synth.New(1)
	session := s.Claude(dir, "/src/shop", s.UUID())
	contents := []string{
		pngStart + "a", "<svg onload=alert(1)>", "\xff\xd8\xff\xff\xff\xff", "GIF89a..", "RIFF....WAVE", "RIFF....WEBPVP8",
	}
	var blocks []string
	for _, content := range contents {
		data := strings.ReplaceAll(inBase64(content), "/", `\/`)
		blocks = append(blocks, `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"`+data+`"}}`)
	}
	session.Chain("user", `"message":{"role":"user","content":[`+strings.Join(blocks, ",")+`]}`)
	session.Close()
	at := mountStores(t, dir).session(session.ID)

	named := strings.Join(picturesOf(t, at), " ")
	equal(t, "names", named, "records/1.1.png records/1.2.jpg records/1.3.gif records/1.4.webp")
	for name, i := range map[string]int{"1.1.png": 0, "1.2.jpg": 2, "1.3.gif": 3, "1.4.webp": 5} {
		equal(t, name, read(t, at+"/records/"+name), contents[i])
	}
	for _, name := range []string{"1.2.png", "1.2.svg", "1.0.png", "1.01.png", "1.5.png", "2.1.png", "1.png"} {
		failsWith(t, at+"/records/"+name, syscall.ENOENT)
	}
	equal(t, "listed", len(names(t, at+"/records")), 0)
	contains(t, read(t, at+"/events/latest.jsonl"), `"file":"records/1.2.jpg"`)
	contains(t, sh(t, dir, `acpfs --store . grep -F 'records/1.4.webp'`), "[Image")
}

func TestAnAgentsPictureOpensFromALineTooLongForAPage(t *testing.T) {
	dir := t.TempDir()
	s := synth.New(1)
	session := s.Claude(dir, "/src/shop", s.UUID())
	session.Prompt("Look")
	session.Close()
	content := pngStart + strings.Repeat("pixels.", 2<<20)
	agent := session.Agent("", "a1", "{}")
	agent.Picture("/src/shop/large.png", "image/png", inBase64(content))
	agent.Close()
	at := mountStores(t, dir).session(session.ID)
	file := picturesOf(t, at+"/trajectories/a1")[0]
	equal(t, file+" is intact", read(t, at+"/"+file) == content, true)
}

func TestCodexPicturesOpen(t *testing.T) {
	samples, err := filepath.Abs("testdata/stores/codex")
	check(t, err)
	at := mountStores(t, samples).session("01a2d523-c1ed-72a3-ab51-e12132277c5a")
	files := picturesOf(t, at)
	equal(t, "a prompt's and a result's", len(files), 2)
	for _, file := range files {
		content := read(t, at+"/"+file)
		equal(t, file, strings.HasPrefix(content, pngStart) && strings.Contains(content, "IEND"), true)
	}

	dir := t.TempDir()
	thread := synth.New(1).Codex(dir, "/src/shop", 0, "")
	thread.Line(`{"type":"response_item","payload":{"type":"image_generation_call","id":"ig","result":%q}}`,
		inBase64(pngStart+"made"))
	thread.Close()
	at = mountStores(t, dir).session(thread.ID)
	equal(t, "a generated picture", read(t, at+"/"+picturesOf(t, at)[0]), pngStart+"made")
}

func TestAnAcpmuxResultsPictureOpens(t *testing.T) {
	dir := t.TempDir()
	writeMuxUsage(t, dir, "shot", `"createdAt":1`, time.Now())
	update := fmt.Sprintf(`{"sessionUpdate":"tool_call","toolCallId":"c","title":"Shoot","status":"completed",`+
		`"content":[{"type":"content","content":{"type":"image","mimeType":"image/png","data":%q}}]}`, inBase64(pngStart))
	write(t, dir+"/sessions/shot/events/000001.ndjson",
		`{"seq":1,"at":5,"dir":"in","kind":"tool_call","msg":{"method":"session/update","params":{"update":`+update+"}}}\n")
	at := mountStores(t, dir).session("shot")
	equal(t, "name", picturesOf(t, at)[0], "records/1.1.png")
	equal(t, "content", read(t, at+"/records/1.1.png"), pngStart)
}
