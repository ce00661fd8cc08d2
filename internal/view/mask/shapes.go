package mask

import (
	"strings"

	"acpfs/internal/base/lazy"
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
	// A user that is a number, as in docker's -u 1000:1000, is followed by a group.
	user            = `(?:\d*[A-Za-z$][\w.@$+-]*|\$\{\w+\})?`
	userAndPassword = `(?:"` + user + `:([^"$\n][^"\n]*)|'` + user + `:([^'\n]+)|` +
		user + `:["']?([^\s"'$/\x60][^\s"'\x60]*))`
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
	{"IDENTIFIED BY |identified by ", `'([^'\n]+)'|"([^"\n]+)"`},            // SQL
	{"-passin pass:|-passout pass:|-pass pass:", `([^\s"'$\x60]+)`},         // openssl
	{" -u| -su| -sSu| -U| --user| --proxy-user", `[ =]?` + userAndPassword}, // curl
}

func shapeRules() []rule {
	rules := []rule{{[]string{":AA"}, (*scan).telegramToken}}
	for _, s := range shapes {
		rules = append(rules, s.rule())
	}
	return rules
}

func (sh shape) rule() rule {
	rest := lazy.Regexp(`^(?:` + sh.rest + `)`)
	try := func(s *scan, start span) {
		mustStartWord := start.to-start.from <= 3 && isAlphanumeric(rune(s.text[start.from]))
		if mustStartWord && !startsWord(s.text, start.from) {
			return
		}
		match := rest().FindStringSubmatchIndex(s.text[start.to:])
		switch {
		case len(match) > 2:
			s.found(matchedGroup(match, start.to))
		case match != nil:
			s.found(span{start.from, start.to + match[1]})
		}
	}
	return rule{strings.Split(sh.starts, "|"), try}
}

// telegramToken finds a bot's number, a colon, AA and some 33 more characters.
func (s *scan) telegramToken(start span) {
	const fewestDigits, shortestRest = 6, 30
	digits := trailing(s.text[:start.from], isDigit)
	rest := leading(s.text[start.to:], isInName)
	if digits >= fewestDigits && rest >= shortestRest {
		s.found(span{start.from - digits, start.to + rest})
	}
}
