package cursor

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"acpfs/internal/base/jsonv"
	"acpfs/safeopen"
)

// convertText makes a line of each message of the oldest generation, which is plain text. A
// message stays as it stands, since nothing tells its marks of calls from a file's contents.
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
	content := jsonv.Escape(strings.Trim(text, "\r\n"))
	if content == "" {
		return nil
	}
	_, err := fmt.Fprintf(w, `{"role":%q,"message":{"content":%s}}`+"\n", role, content.Value())
	return err
}
