package event

// ProcessState is where a background process stands, in acpmux's words.
type ProcessState string

// The states. Unknown is for a process whose log would not show that it died.
const (
	ProcessRunning ProcessState = "running"
	ProcessExited  ProcessState = "exited"
	ProcessFailed  ProcessState = "failed"
	ProcessKilled  ProcessState = "killed"
	ProcessLost    ProcessState = "lost"
	ProcessUnknown ProcessState = "unknown"
)

// Ended reports whether the process is known to be over.
func (s ProcessState) Ended() bool { return s != ProcessRunning && s != ProcessUnknown && s != "" }

// Process is what a log says of a background process. Its strings are its own.
type Process struct {
	ID         string // without the session's
	Subagent   string
	ToolCallID string
	TaskID     string
	Harness    string
	Command    string
	Cwd        string
	StartedAt  Time
	EndedAt    Time
	ExpiresAt  Time // when its client will stop it, if it has a limit
	State      ProcessState
	Exit       Exit
	Signal     string
	Reason     string
	Detail     string
	Origin     string
	OutputFile string
	// RunByStore is set for a process that the store's own program runs. It outlives the
	// agent, and store.Log.TaskOutput has its output.
	RunByStore bool

	// Where there is no file, the record at OutputRecord may hold the output.
	OutputRecord Position
	OutputBytes  int64
}

// ProcessOp says how a change applies to the process table.
type ProcessOp uint8

// The operations.
const (
	StartProcess   ProcessOp = iota // add a row, unless this call's is there
	EndProcess                      // end the row with this TaskID, if there is one
	AmendProcess                    // EndProcess, but its exit code or output also replaces an end that had no output
	ReportProcess                   // StartProcess, then end the row if State says so
	ReplaceProcess                  // replace or add the row with this ID
	LoseProcesses                   // every running row is lost
)

// ProcessChange is one step of the process table.
type ProcessChange struct {
	Op ProcessOp
	At Time // of the record that tells of it
	Process
}

// Tokens counts a model's input and output. Input leaves out what the cache held.
type Tokens struct {
	Input, Output, CacheRead, CacheWrite int64
}

// Add adds other to t.
func (t *Tokens) Add(other Tokens) {
	t.Input += other.Input
	t.Output += other.Output
	t.CacheRead += other.CacheRead
	t.CacheWrite += other.CacheWrite
}

// Usage is what a record says of tokens and cost. Its strings are its own.
type Usage struct {
	At      Time   // of the record
	Reply   string // with Tokens: the reply that used them, which several records may repeat
	Model   string
	Tokens  Tokens
	CostUSD float64 // the total so far
	// PriceUSD is the logged cost of this reply alone.
	PriceUSD float64
	Billing  Billing
	// IsCopy is set for a reply that a fork copied from the log that paid for it.
	IsCopy bool
	// IsAgents is set for the reply of an agent whose lines are among its session's.
	IsAgents bool
	// Likeness is set if Reply names the reply only in this log. It is what a fork's copy has
	// in common with the original, and seldom with any other reply.
	Likeness string
	// Link is set if Reply is an id that the server chose. A proxy may give that to many replies.
	Link Link
}

// Billing is what the list price of some tokens depends on, besides their model.
type Billing struct {
	// HourWrites is how many of the cache writes are kept for an hour, which costs more than five minutes.
	HourWrites int64
	// IsFast is set for a reply in fast mode.
	IsFast bool
	// IsSum is set if the tokens are those of several replies, so that they do not tell a prompt's length.
	IsSum bool
}

// Link is a line's place in a conversation. The client chooses these ids, so they are unique.
type Link struct {
	ID, Parent string
	// Original is the ID that the line had before a fork copied it, if the log says.
	Original string
	// CallsTool is set if a result is to follow, which may be logged before the rest of the reply.
	CallsTool bool
}
