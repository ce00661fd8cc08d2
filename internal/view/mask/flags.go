package mask

import (
	"slices"
	"strings"
)

// passwordFlag is a flag that takes a password in some programs, and something else in others:
// mysql -p, but not mkdir -p. A flag that says so, as --password does, is a name (names.go).
type passwordFlag struct {
	flag string
	// programs are the starts of names, so mysql stands for mysqldump too.
	programs []string
	// isJoined is set if a space after the flag means that the program will ask.
	isJoined bool
}

var passwordFlags = []passwordFlag{
	{flag: " -p", programs: []string{"mysql", "mariadb", "7z", "unrar"}, isJoined: true},
	{flag: " -p", programs: []string{"sshpass", "mongosh", "mongo ", "mongodump", "mongorestore", "mongoexport",
		"mongoimport", "cqlsh", "docker login", "podman login", "registry login", "az login", "oc login"}},
	{flag: " -P", programs: []string{"sqlcmd", "zip ", "unzip ", "mosquitto_", "ipmitool"}}, //nolint:misspell // its name
	{flag: " -a", programs: []string{"redis-cli", "valkey-cli"}},
	{flag: " -w", programs: []string{"ldap", "add-generic-password"}},
}

func flagRules() []rule {
	var rules []rule
	for _, f := range passwordFlags {
		rules = append(rules, rule{[]string{f.flag}, f.try})
	}
	return rules
}

func (f passwordFlag) try(s *scan, flag span) {
	const longestCommand = 4 * reach
	before := tail(s.text[:flag.from+1], longestCommand)
	// Only a program's first such flag counts: in sshpass -p x ssh -p 22, the second is a port.
	if previous := strings.LastIndex(before, f.flag); previous >= 0 {
		before = before[previous:]
	}
	isRun := func(program string) bool { return endsInCommand(before, program) }
	if !slices.ContainsFunc(f.programs, isRun) {
		return
	}
	from := flag.to
	if strings.HasPrefix(s.text[from:], " ") {
		if f.isJoined {
			return
		}
		from++
	}
	s.argument(from, name{kind: passwordName})
}

// endsInCommand reports whether a text ends among the arguments of a program.
func endsInCommand(text, program string) bool {
	if !strings.Contains(text, program) { // far quicker than LastIndex
		return false
	}
	at := strings.LastIndex(text, program)
	if !startsWord(text, at) {
		return false
	}
	var quote byte
	for i := at; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte("\n;|&`", c) >= 0:
			return false
		}
	}
	return true
}
