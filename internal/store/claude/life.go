package claude

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"acpfs/internal/base/alive"
	"acpfs/internal/base/jsonv"
	"acpfs/internal/base/lazy"
	"acpfs/internal/event"
	"acpfs/internal/store"
)

// signsDir has a file for each client, which outlasts one that is killed.
const signsDir = "sessions"

// signName matches those files, and not the secret keys that lie beside them.
var signName = lazy.Regexp(`^[0-9]+\.json$`)

func (s *session) Client() store.Client { return s.store.clients.Of(s.id, s.store.liveClients) }

func (s *claudeStore) liveClients() map[string]store.Client {
	clients := map[string]store.Client{}
	entries, _ := s.root.ReadDir(signsDir)
	for _, entry := range entries {
		if !signName().MatchString(entry.Name) {
			continue
		}
		id, client := s.readSign(entry.Name)
		// Two terminals may have one session open, and then the one at work speaks for it.
		known := clients[id].Status
		if client.Status != "" && (known == "" || known == "idle") {
			clients[id] = client
		}
	}
	return clients
}

// readSign returns the zero Client unless the process that wrote the sign still runs here.
func (s *claudeStore) readSign(name string) (session string, client store.Client) {
	const signLimit = 64 << 10
	file, err := s.root.Open(signsDir + "/" + name)
	if err != nil {
		return "", store.Client{}
	}
	defer file.Close()
	text, _ := file.ReadAll(signLimit)
	sign, _ := jsonv.Object(text)
	process, found := writerOf(sign)
	if !found {
		return "", store.Client{}
	}
	// After a reboot, or on another machine, a process may have the same pid and ticks.
	const clockSlack = time.Minute
	started := process.StartedAt()
	written := time.Unix(0, file.Stamp.Modified)
	if started.UTC().Sub(written) > clockSlack {
		return "", store.Client{}
	}
	status := cmp.Or(store.Title(sign.Get("status").Text()), store.StatusRunning)
	return sign.Get("sessionId").Copy(), store.Client{Status: status, Since: started}
}

func writerOf(sign jsonv.Value) (process alive.Process, found bool) {
	domain := sign.Get("pidDomain").Str()
	if domain != "" && !isThisDomain(domain) {
		return alive.Process{}, false
	}
	process, found = alive.Find(sign.Get("pid").Int())
	ticks := strconv.FormatInt(process.StartTicks, 10)
	return process, found && sign.Get("procStart").Str() == ticks
}

// isThisDomain reports whether pids count here as they did for a client, whose domain is
// "linux:<machine>:<namespace>". The machine's id may be cut short, or left out.
func isThisDomain(domain string) bool {
	rest, isLinux := strings.CutPrefix(domain, "linux:")
	machine, namespace, _ := strings.Cut(rest, ":")
	return isLinux && strings.HasPrefix(alive.Machine(), machine) && namespace == alive.Namespace()
}

// Observe goes by a command's output file, which is its standard output for as long as it
// runs, even after its client is killed. A monitor feeds the client, so it also goes by that.
func (s *session) Observe(p event.Process) event.Process {
	for _, held := range s.store.heldOutputs()[p.TaskID] {
		if p.OutputFile == "" || sessionFolderOf(held) == sessionFolderOf(p.OutputFile) {
			p.State = event.ProcessRunning
			p.OutputFile = cmp.Or(p.OutputFile, held)
			return p
		}
	}
	hasExpired := p.ExpiresAt != 0 && time.Now().After(p.ExpiresAt.UTC())
	if p.Origin == monitorOrigin && !hasExpired && s.Client().Started(p) {
		p.State = event.ProcessRunning
	}
	return p
}

// sessionFolderOf returns the name above tasks/ in an output file's path. What lies further
// up may be spelled in two ways, through a link.
func sessionFolderOf(outputFile string) string { return path.Base(path.Dir(path.Dir(outputFile))) }

// heldOutputs returns the output files that processes write to now, by task id.
func (s *claudeStore) heldOutputs() map[string][]string {
	byTask, _ := s.outputs.Get(func(map[string][]string) (map[string][]string, error) {
		byTask := map[string][]string{}
		for _, file := range alive.Outputs() {
			dir, name := path.Split(file)
			task, isOutput := strings.CutSuffix(name, ".output")
			if isOutput && path.Base(dir) == "tasks" {
				byTask[task] = append(byTask[task], file)
			}
		}
		return byTask, nil
	})
	return byTask
}
