package mask

import (
	"strings"
	"testing"

	"acpfs/internal/lazy"
)

// body is made here, so that no file holds what a scanner takes for a key.
func body(size int) string { return strings.Repeat("Q7ZX", size)[:size] }

func TestEveryShapeCompiles(t *testing.T) {
	for _, s := range shapes {
		if lazy.Regexp(s.rest)().MatchString("") {
			t.Errorf("%s is a secret with nothing after it", s.starts)
		}
	}
}

func TestSecretsAreMaskedAndTheirSurroundingsKept(t *testing.T) {
	begin, end := "-----BEGIN RSA PRIVATE"+" KEY-----", "-----END RSA PRIVATE"+" KEY-----"
	lines := "\n" + body(64) + "\n" + body(9) + "\n"
	for _, c := range []struct{ around, secret string }{
		{"use § now", "sk-" + "ant-api03-" + body(90)},
		{`a\n§`, "sk-" + body(48)},
		{"(§).", "ghp" + "_" + body(36)},
		{"§,", "AK" + "IA" + body(16)},
		{"§.", "ey" + "J" + body(20) + "." + body(30) + "." + body(40)},
		{begin + "§" + end + " after", lines},
		{begin + "§\nand so on.", "\n" + body(64)},
		{"postgres://app:§@db/x", "p@" + body(4)},
		{"redis://:§@db", body(6)},
		{"https://§:§@host", "ghp" + "_" + body(36)},
		{`-H "Authorization: Basic §" x`, body(12) + "=="},
		{`{"authorization": "Bearer §"}`, body(8)},
		{"Cookie: §\nnext", "id=" + body(20) + "; b=c"},
		{"export GH_TOKEN=§ && x", "abcdefgh"},
		{"password=§ x", "letmein"},
		{`password = "§"`, "two (odd) words"},
		{`{\"apiKey\":\"§\"}`, body(20)},
		{"aws_secret_access_key = §", body(20) + "/" + body(19)},
		{"AWS_SECRET_ACCESS_KEY=§", "/" + body(39)},
		{"**Password:** `§`", body(8)},
		{"curl -u me:§ x", body(8)},
		{"login --password § x", body(8)},
	} {
		text := strings.ReplaceAll(c.around, "§", c.secret)
		if got, want := Secrets(text), strings.ReplaceAll(c.around, "§", Mark); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
	if got := Secrets(`PRIVATE_KEY=\n` + begin + lines + end); strings.Contains(got, body(4)) {
		t.Errorf("a key that starts inside a value is left: %q", got)
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"", "token=", "task-" + body(30), "password: string", "token = lexer.next()", "TOKEN=$GH_TOKEN", "max_tokens=40960000",
		"f(token=token)", "API_KEY=<your key>", "secret: true", "http://localhost:8080/a@b", "Authorization: who may do what",
		"password = os.environ['X']", "PWD=/srv/a", "docker run -u 1000:1000 x", "git@github.com:a/b", "Bearer tokens expire",
		"token: config.token,", `password: "${DB_PASSWORD}"`, "the password: it is long", "if token == other {",
		"TOKEN=/run/secrets/token",
	} {
		if got := Secrets(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestATitleKeepsNoStartOfASecret(t *testing.T) {
	for title, want := range map[string]string{
		"Use ghp" + "_" + body(5):       "Use " + Mark,
		"Open db://me:" + body(5) + "…": "Open …",
		"Fix the table":                 "Fix the table",
	} {
		if got := SecretsInTitle(title); got != want {
			t.Errorf("%q became %q, not %q", title, got, want)
		}
	}
}

func TestTheHomeDirectoryReadsAsATilde(t *testing.T) {
	for _, c := range []struct{ cwd, text, want string }{
		{"/home/al/x", "/home/al/x /home/al. /home/alice /home/al.b", "~/x ~. /home/alice /home/al.b"},
		{"/Users/a.b", "/Users/a.b/.claude/projects/-Users-a-b-shop/", "~/.claude/projects/~-shop/"},
		{`C:\Users\Al B\x`, `c:\users\al b\x C:\\Users\\Al B /c/Users/Al B/y C--Users-Al-B-x`, `~\x ~ ~/y ~-x`},
		{"/root/x", "/root/x fs/root/y ./root non-root </root> p/-root-x", "~/x fs/root/y ./root non-root </root> p/~-x"},
		{"/srv/x", "/srv/x", "/srv/x"},
	} {
		if got := HomeOf(c.cwd).Shortener()(c.text); got != c.want {
			t.Errorf("in %s, %q became %q, not %q", c.cwd, c.text, got, c.want)
		}
	}
}
