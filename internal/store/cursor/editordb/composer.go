package editordb

import (
	"cmp"
	"io/fs"
	"slices"
	"sync/atomic"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/event"
	"acpfs/internal/log/sqlitefile"
	"acpfs/internal/store"
	"acpfs/internal/store/cursor/chat"
	"acpfs/safeopen"
)

// composer is the editor's word for a chat.
type composer struct {
	database *Database
	id       string

	lastSummary atomic.Pointer[summary]
}

// summary is what is kept of a chat's own row, which may be megabytes.
type summary struct {
	state sqlitefile.State
	size  int64

	header      chat.Header
	hasMessages bool
	parent      string
	children    []string
	workspaceID string
	// someFile is the path of a file that the chat is about, or "".
	someFile string
}

func (c *composer) ID() string { return c.id }

func (c *composer) Files() (files []store.LogFile) {
	for _, name := range c.database.file.PossibleFiles() {
		files = append(files, store.SessionLog(c.database.root, name))
	}
	return files
}

func (c *composer) bubblePrefix() string { return "bubbleId:" + c.id + ":" }

func (c *composer) orderPrefix() string { return "composerConvHeaders:" + c.id + ":" }

// row returns the chat's own row, and its size. A damaged one reads as empty.
func (c *composer) row(r *sqlitefile.Reader) (row jsonv.Value, size int64, err error) {
	stored, isThere, err := valueOf(r, chatPrefix+c.id)
	if !isThere {
		return "", 0, cmp.Or(err, fs.ErrNotExist)
	}
	return chat.Object(stored), int64(len(stored)), nil
}

// summary reads the row once for each state of the database.
func (c *composer) summary() (*summary, error) {
	found, err := sqlitefile.Read(c.database.file, func(r *sqlitefile.Reader) (*summary, error) {
		if last := c.lastSummary.Load(); last != nil && last.state == r.State() {
			return last, nil
		}
		row, size, err := c.row(r)
		if err != nil {
			return nil, err
		}
		found := summarise(row)
		found.state = r.State()
		found.size = size
		if !found.hasMessages {
			from, to := keysBelow(c.orderPrefix())
			keys, err := sqlitefile.Rows(r, firstColumn, anyKeyQuery, from, to)
			found.hasMessages = keys != nil
			return found, err
		}
		return found, nil
	})
	if err == nil {
		c.lastSummary.Store(found)
	}
	return found, err
}

func summarise(row jsonv.Value) *summary {
	s := new(summary)
	for key, value := range row.Members() {
		switch key {
		case "name":
			s.header.Title = store.Title(value.Text())
		case "createdAt":
			s.header.Created = timeOf(value)
		case "lastUpdatedAt", "conversationCheckpointLastUpdatedAt":
			s.header.Updated = max(s.header.Updated, timeOf(value))
		case "fullConversationHeadersOnly", "conversation":
			s.hasMessages = s.hasMessages || firstItem(value) != ""
		case "workspaceIdentifier":
			s.workspaceID = value.Get("id").Copy()
			s.header.Cwd = cmp.Or(value.Get("uri", "fsPath").Copy(), value.Get("uri", "path").Copy())
		case "trackedGitRepos":
			s.header.Branch = firstItem(firstItem(value).Get("branches")).Get("branchName").Copy()
		case "allAttachedFileCodeChunksUris":
			s.someFile = cmp.Or(s.someFile, chat.PathOf(firstItem(value).Copy()))
		case "originalFileStates", "codeBlockData":
			for uri := range value.Members() {
				s.someFile = cmp.Or(s.someFile, chat.PathOf(uri.Clone().Plain()))
			}
		case "subagentInfo":
			s.parent = value.Get("parentComposerId").Copy()
			s.header.AgentType = value.Get("subagentTypeName").Copy()
		case "subagentComposerIds", "subComposerIds":
			for id := range value.Items() {
				s.children = append(s.children, id.Copy())
			}
		}
	}
	s.header.Updated = max(s.header.Updated, s.header.Created)
	slices.Sort(s.children)
	s.children = slices.Compact(s.children)
	return s
}

func firstItem(array jsonv.Value) jsonv.Value {
	for item := range array.Items() {
		return item
	}
	return ""
}

// timeOf reads Unix milliseconds or an RFC 3339 time.
func timeOf(value jsonv.Value) event.Time {
	return cmp.Or(event.ParseTime(value.Text()), event.TimeOf(value))
}

// isSession is false for a draft and for a subagent. The editor writes all the time, and a
// chat stops being either only when its row grows. So a row of the known size is not read again.
func (c *composer) isSession(size int64) (bool, error) {
	s := c.lastSummary.Load()
	if s == nil || s.size != size {
		var err error
		if s, err = c.summary(); err != nil {
			return false, err
		}
	}
	return s.hasMessages && !c.isListedBy(s.parent), nil
}

// isListedBy reports whether another chat has this one among its Subagents.
func (c *composer) isListedBy(parentID string) bool {
	if parentID == "" || parentID == c.id || !safeopen.IsPlainName(c.id) {
		return false
	}
	parent, err := c.database.composer(parentID).summary()
	return err == nil && parent.hasMessages && slices.Contains(parent.children, c.id)
}

func (c *composer) Subagents() ([]chat.Chat, error) {
	s, err := c.summary()
	if err != nil {
		return nil, err
	}
	var found []chat.Chat
	for _, id := range s.children {
		child := c.database.composer(id)
		its, err := store.Optional(child.summary())
		if err != nil {
			return found, err
		}
		if its != nil && its.parent == c.id && child.isListedBy(c.id) {
			found = append(found, child)
		}
	}
	return found, nil
}

func (c *composer) Header() (chat.Header, error) {
	s, err := c.summary()
	if err != nil {
		return chat.Header{}, err
	}
	header := s.header
	header.IsSubagent = s.parent != ""
	if header.Cwd == "" {
		header.Cwd = c.database.workspaces.folderOf(s.workspaceID, s.someFile)
	}
	return header, nil
}
