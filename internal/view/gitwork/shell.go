package gitwork

import "strings"

// simpleCommand is one program and its arguments, with their quotes taken off.
type simpleCommand struct {
	words []string
	// isFed is set if it reads from a pipe or a here-document.
	isFed bool
	// isCaptured is set within $(...).
	isCaptured bool
}

// splitScript returns a shell script's commands in the order that they end. It knows enough of
// the shell to tell a command from a mention of one in quotes, a comment or a here-document.
func splitScript(script string) []simpleCommand {
	s := splitter{rest: script}
	s.readList(0)
	return s.commands
}

type splitter struct {
	rest     string
	commands []simpleCommand
	// delimiters end the here-documents that start on the next line.
	delimiters []string
}

// skip crosses a prefix, and reports whether it was there.
func (s *splitter) skip(prefix string) bool {
	rest, found := strings.CutPrefix(s.rest, prefix)
	s.rest = rest
	return found
}

// readList reads to the end of the script, or at a depth above 0 to the end of a $(...).
func (s *splitter) readList(depth int) {
	var command simpleCommand
	endCommand := func() {
		if command.words != nil {
			command.isCaptured = depth > 0
			s.commands = append(s.commands, command)
			command = simpleCommand{}
		}
	}
	defer endCommand()
	for s.rest != "" {
		switch {
		case s.skip(" "), s.skip("\t"), s.skip("\r"), s.skip("\\\n"):
		case s.skip("#"):
			comment, _, _ := strings.Cut(s.rest, "\n")
			s.skip(comment)
		case s.skip("\n"):
			endCommand()
			s.skipDocuments()
		case s.skip("<<<"):
			command.isFed = true
		case s.skip("<<-"), s.skip("<<"):
			command.isFed = true
			s.rest = strings.TrimLeft(s.rest, " \t")
			s.delimiters = append(s.delimiters, s.readWord(depth))
		case s.skip(">&"), s.skip("&>"), s.skip(">"), s.skip("<"):
		case s.skip("||"), s.skip("&"), s.skip(";"), s.skip("("):
			endCommand()
		case s.skip("|"):
			endCommand()
			command.isFed = true
		case s.skip(")"):
			if depth > 0 {
				return
			}
			endCommand()
		default:
			command.words = append(command.words, s.readWord(depth))
		}
	}
}

func (s *splitter) skipDocuments() {
	for _, delimiter := range s.delimiters {
		for s.rest != "" {
			var line string
			line, s.rest, _ = strings.Cut(s.rest, "\n")
			if strings.TrimSpace(line) == delimiter {
				break
			}
		}
	}
	s.delimiters = nil
}

// readWord leaves out what a $(...) would put in the word.
func (s *splitter) readWord(depth int) string {
	const maxDepth = 16 // so that no script can exhaust the stack
	var word strings.Builder
	inQuotes := false // double ones
	for s.rest != "" {
		switch {
		case !inQuotes && strings.IndexByte(" \t\r\n;&|()<>", s.rest[0]) >= 0:
			return word.String()
		case s.skip(`"`):
			inQuotes = !inQuotes
		case depth < maxDepth && s.skip("$("):
			s.readList(depth + 1)
		case !inQuotes && s.skip("$'"): // within these, a backslash escapes a quote
			for s.rest != "" && !s.skip("'") {
				s.copyCharacter(&word)
			}
		case !inQuotes && s.skip("'"):
			var quoted string
			quoted, s.rest, _ = strings.Cut(s.rest, "'")
			word.WriteString(quoted)
		default:
			s.copyCharacter(&word)
		}
	}
	return word.String()
}

// copyCharacter copies a byte, less any backslash before it.
func (s *splitter) copyCharacter(word *strings.Builder) {
	s.skip(`\`)
	if s.rest != "" {
		word.WriteByte(s.rest[0])
		s.rest = s.rest[1:]
	}
}
