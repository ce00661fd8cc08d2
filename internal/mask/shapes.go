package mask

import (
	"regexp"
	"strings"
	"sync"

	"acpfs/internal/lazy"
)

// shape is a kind of secret that has a literal start.
type shape struct {
	// starts are separated by |. One of up to three characters counts only at the start of a word.
	starts string
	// rest matches what follows. If it has groups, the one that matched is the secret; otherwise all is.
	rest string
}

const (
	keyLabel = `[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----`
	// closedKey runs to the END line. openKey is the lines of a key that has none.
	closedKey = `((?:-{0,4}[^-])+)-{5,6}END`
	openKey   = `((?:(?:[\s>"',]|\\[nr])*(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]+$|[A-Z][\w-]+: \S+))+)`
)

var shapes = []shape{
	{"sk-", `(?:ant|proj|svcacct|admin|or|lf)-[\w-]{16,}|[A-Za-z0-9]{20}[\w-]*`}, // Anthropic, OpenAI and the like
	{"xai-|gsk_|pplx-|hf_|r8_|npm_", `[A-Za-z0-9]{30,}`},
	{"ghp_|gho_|ghu_|ghs_|ghr_|github_pat_", `\w{20}[\w.-]*\w|\w{20}`},
	{"glpat-|glrt-|gldt-|glptt-", `[\w-]{20,}(?:\.[\w-]+)*`},     // GitLab
	{"AKIA|ASIA", `[A-Z0-9]{16,}`},                               // AWS
	{"AIza|GOCSPX-|ya29.", `[\w-][\w.-]{22,}[\w-]`},              // Google
	{"xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xoxe-|xapp-", `\d[\w-]{9,}`}, // Slack
	{"hooks.slack.com/services/|discord.com/api/webhooks/", `([\w/-]{20,})`},
	{"sk_live_|sk_test_|rk_live_|rk_test_|whsec_", `[A-Za-z0-9+/=]{16,}`}, // Stripe
	{"pypi-AgE|dckr_pat_|lin_api_|sntrys_|sntryu_|sb_secret_|AGE-SECRET-KEY-1", `[\w+/=-]{20,}`},
	{"dop_v1_|doo_v1_|shpat_|shpss_|sbp_|dapi", `[0-9a-fA-F]{32,}`}, // DigitalOcean, Shopify, Supabase, Databricks
	{"hvs.|hvb.|tskey-", `[\w-]{24,}`},                              // Vault, Tailscale
	{"SG.", `[\w-]{20,30}\.[\w-]{20,}`},                             // SendGrid
	{"eyJ", `[\w-]{8,}(?:\.[\w=-]*)+[\w=-]|[\w+/=-]{40,}`},          // a JWT, or other JSON in base64
	{"-----BEGIN ", keyLabel + `(?:` + closedKey + `|` + openKey + `)`},
	{"Bearer |bearer ", `([\w.~+/-]{19,}[\w~+/-]=*)`},
	{"://", `[^\s:/"'<>]{0,256}:([^\s/"<>$][^\s/"<>]{0,999})@`},
	{"--password |--token |--api-key |--secret ", `(?:"([^"$\n][^"\n]*)"|'([^'\n]+)'|([A-Za-z]*\d[^\s"'\x60]*))`},
	{" -u | --user ", `["']?[A-Za-z][\w.@-]{0,99}:([^\s"'$/\x60][^\s"'\x60]{5,})`}, // curl
}

// start is one of a shape's starts.
type start struct {
	literal string
	rest    func() *regexp.Regexp
}

// startIndex finds starts by their first two bytes.
type startIndex struct {
	byFirst [256][]start
	pairs   [1 << 16]bool
}

var shapesByStart = sync.OnceValue(func() *startIndex {
	index := new(startIndex)
	for _, s := range shapes {
		rest := lazy.Regexp(`^(?:` + s.rest + `)`)
		for literal := range strings.SplitSeq(s.starts, "|") {
			index.byFirst[literal[0]] = append(index.byFirst[literal[0]], start{literal, rest})
			index.pairs[pair(literal[0], literal[1])] = true
		}
	}
	return index
})

func pair(first, second byte) uint16 { return uint16(first)<<8 | uint16(second) }

func (index *startIndex) mayStart(first, second byte) bool { return index.pairs[pair(first, second)] }

// secretAt returns the secret of a shape that starts at an offset.
func (index *startIndex) secretAt(text string, at int) span {
	for _, s := range index.byFirst[text[at]] {
		if !strings.HasPrefix(text[at:], s.literal) {
			continue
		}
		mustStartWord := len(s.literal) <= 3 && isAlphanumeric(s.literal[0])
		if mustStartWord && !startsWord(text, at) {
			continue
		}
		restAt := at + len(s.literal)
		match := s.rest().FindStringSubmatchIndex(text[restAt:])
		switch {
		case len(match) > 2:
			return matchedGroup(match, restAt)
		case match != nil:
			return span{at, restAt + match[1]}
		}
	}
	return span{}
}

// matchedGroup returns the first group that took part in a match, which was made from an offset on.
func matchedGroup(match []int, offset int) span {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return span{offset + match[i], offset + match[i+1]}
		}
	}
	return span{}
}
