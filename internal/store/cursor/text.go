package cursor

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/internal/store/cursor/chat"
	"acpfs/safeopen"
)

// convertText makes a line of each message of the oldest generation, which is plain text.
func convertText(w io.Writer, file *safeopen.File) error {
	lines := bufio.NewReader(io.NewSectionReader(file, 0, file.Stamp.Size))
	role := "assistant" // text before the first mark is not known to be the person's
	var text strings.Builder
	for {
		line, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if line == "" {
			return writeMessage(w, role, text.String())
		}
		mark := strings.Trim(line, "\ufeff\r\n")
		if mark != "user:" && mark != "assistant:" {
			text.WriteString(line)
			continue
		}
		if err := writeMessage(w, role, text.String()); err != nil {
			return err
		}
		role = strings.TrimSuffix(mark, ":")
		text.Reset()
	}
}

func startsWithUser(start string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(start), "\n")
	return strings.TrimSpace(first) == "user:"
}

func writeMessage(w io.Writer, role, text string) error {
	text = strings.Trim(text, "\r\n")
	m := chat.Message{Role: jsonv.Text(role), Blocks: []jsonv.Value{chat.Text(chat.Escape(text))}}
	if role == chat.Assistant {
		m.Blocks = blocksOfReply(text)
	}
	if text == "" || m.Blocks == nil {
		return nil
	}
	_, err := fmt.Fprintln(w, m.Line())
	return err
}
