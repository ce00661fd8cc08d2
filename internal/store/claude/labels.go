package claude

import "acpfs/internal/decode"

// labels, borrowers and echoes tell a search what events hold beyond their own line. See decode.Format.
const labels = `Claude Code Model changed Monitor Notice Notification Recap Refused Workflow Blocked by
	advisor another session automatic tokens hook timer monitor parent teammate scheduled idle retry request
	links no output`

var (
	borrowers = decode.Hints(sideFileMarker)
	echoes    = decode.Hints(`"queue-operation"`)
)
