package mask

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"acpfs/internal/base/lazy"
)

var builtIn Masker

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
		{"Telegram §.", "1000000001:" + "AA" + body(33)},
		{"https://api.telegram.org/bot§/getMe", "1000000001:" + "AA" + body(33)},
		{"postgres://app:§@db.example.com/x", "pa/ss9#word"},
		{"postgres://app:§@db/x", "123/abc"},
		{"app:§@tcp(db:3306)/x", "swordfish"},
		{"https://host/x?token=§&page=2", "abc"},
		{"password: §\nuser: al", "correct horse battery"},
		{"  password: § # rotate", "the quick fox"},
		{"write to <§>.", "jo.o'neil+x@mail.example.co.uk"},
		{"請寄到§謝謝", "josé@example.com"},
		{"?to=§&x", "jo%40example.com"},
		{"key: §", "4f9a2c7e1b3d"},
		{"the password is § now", "Summer2026"},
		{"| Token | § |", body(12)},
		{"Your token:\n```\n§\n```", body(12)},
		{"token: Bearer § x", "abc"},
		{"SECRET_KEY=§", "MY_SUPER_SECRET"},
	} {
		text := strings.ReplaceAll(c.around, "§", c.secret)
		if got, want := builtIn.Text(text), strings.ReplaceAll(c.around, "§", Mark); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
	if got := builtIn.Text(`PRIVATE_KEY=\n` + begin + lines + end); strings.Contains(got, body(4)) {
		t.Errorf("a key that starts inside a value is left: %q", got)
	}
}

// places are the ways to give a value to a secret's name. § is a value with no space or quote.
var places = []string{
	"DB_PASSWORD=§", "password=§ x", "password: §", "password = §", "API_KEY ?= §", "API_KEY_PROD=§",
	"SMTP_PASS: §", "STRIPE_KEY=§", "API key: §", "client_secret: §", "Pwd=§;", "password2 := §",
	"password: |\n  §", "**Password**: §", `password: str = "§"`, `const apiKey: string = "§";`,
	`var password string = "§"`, `char password[] = "§";`, `const TOKEN: &'static str = "§";`,
	`token: Optional[str] = '§'`, `'password' => '§',`, `secret = b"§"`, `password = """§"""`,
	"const token =\n  '§'", `if password == "§":`, `<password>§</password>`, `<add key="Password" value="§"/>`,
	"- name: DB_PASSWORD\n  value: §", `os.Setenv("TOKEN", "§")`, `user.setPassword("§")`,
	`password = os.getenv("PASSWORD", "§")`, `token = process.env.TOKEN || '§'`, `secret := []byte("§")`,
	`with password "§"`, "The token is '§', which", "the password is `§`", "password “§”",
	`CREATE USER a PASSWORD '§';`, `CREATE USER a IDENTIFIED BY '§';`, "Пароль: §", "contraseña=§", "密码：§，好",
	"Mot de passe : §", "비밀번호: §", "gpg --passphrase § -c", "x --client-secret '§'", "mysqldump -uroot -p§ db",
	`mysql -e "a; b" -p'§'`, "sshpass -p § ssh -p 22 x", "redis-cli -a § ping", "docker login -u al -p §",
	"curl -uadmin:§ x", "curl --user=admin:§ x", `curl -u 'admin:§'`, "openssl rsa -passin pass:§",
}

func TestAValueIsMaskedHoweverMuchItLooksLikeCode(t *testing.T) {
	values := []string{"swordfish", "Summer.Rain1", "Xk9[pQ2vLm", "Tr0ub(4dor3", "Summer(2026)x", "*Sekr3tPass", "a<b>9&c"}
	for _, place := range places {
		for _, value := range values {
			if strings.HasPrefix(place, "<password>") && strings.Contains(value, "<") {
				continue // XML would escape it
			}
			text := strings.ReplaceAll(place, "§", value)
			if got, want := builtIn.Text(text), strings.ReplaceAll(place, "§", Mark); got != want {
				t.Errorf("%q became %q, not %q", text, got, want)
			}
		}
	}
}

func TestAGeneratedPasswordIsMasked(t *testing.T) {
	const alphabet = "abcdefXYZ0123456789!#$%&()*+,-./:;<=>?@[]^_{|}~"
	random := rand.New(rand.NewPCG(1, 1))
	symbols := func() string {
		chosen := make([]byte, 1+random.IntN(6))
		for i := range chosen {
			chosen[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(chosen)
	}
	for range 2000 {
		password := "k" + symbols() + "Q7Z" + symbols()
		for _, place := range []string{"DB_PASSWORD=§", `"password": "§"`, "mysql -p§", "db://app:§@host"} {
			if got := builtIn.Text(strings.ReplaceAll(place, "§", password)); strings.Contains(got, "Q7Z") {
				t.Fatalf("%q is left in %q", password, got)
			}
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"", "token=", "task-" + body(30), "password: string", "token = lexer.next()", "TOKEN=$GH_TOKEN", "max_tokens=40960000",
		"f(token=token)", "API_KEY=<your key>", "secret: true", "http://localhost:8080/a@b",
		"Authorization: who may do what", "password = os.environ['X']", "PWD=/srv/a", "docker run -u 1000:1000 x",
		"git@github.com:a/b", "Bearer tokens expire", "token: config.token,", `password: "${DB_PASSWORD}"`,
		"the password: it is long", "if token == other {", "TOKEN=/run/secrets/token",
		`token := os.Getenv("GH_PAT")`, `TOKEN="$(gh auth token)"`, "token: ${{ secrets.PAT }}",
		"apiKey: process.env.KEY,", "const token = await fetchToken(user);", "this.password = password;",
		"token::Kind", "func login(password string) error {", "token?: string;", "token: CancellationToken)",
		`input("Password: ")`, `grep "token=" a | grep "b"`, `echo "${TOKEN:0:4}"`, `("token", "user", "host")`,
		`getSecret("stripe")`, "key: value", "folderKey: Uint8Array):", "setToken: (token) => x", `-v "$PWD:/app"`,
		"token = await new Promise((done) => {\n", "token_type: bearer", "--- PASS: TestTide (0.01s)",
		"Run it with --password from the keychain.", "docker login --password-stdin", "mysql -p shop",
		"mysql x; find . -print", "mkdir -p a/b", "Введите пароль ещё раз", "the token is refreshed", "secret: {\n",
		"token: 42", "password = [masked]", "db://app:${PASSWORD}@db.example.com", "react@19.0.0-rc.next",
		"logo@2x.png", "@types/node", "+@pytest.mark.skip", "ssh pi@10.0.0.1", "-U ${DB_USER:-app}",
	} {
		if got := builtIn.Text(text); got != text {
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
		if got := builtIn.Title(title); got != want {
			t.Errorf("%q became %q, not %q", title, got, want)
		}
	}
}

func TestEveryHomeDirectoryReadsAsATilde(t *testing.T) {
	for text, want := range map[string]string{
		"/home/al/x /home/bo. (/Users/a.b) /var/home/cy/x PATH=/bin:/home/di/bin":        "~/x ~. (~) ~/x PATH=/bin:~/bin",
		`c:\users\al\x C:\\Users\\Jo Ann\\y /c/Users/al/y /mnt/c/Users/al D:/Users/josé`: `~\x ~\\y ~/y ~ ~`,
		`file:///home/al/x "\/home\/al\/x" a\n/home/al ?p=%2Fhome%2Fal%2Fx`:              `file://~/x "~\/x" a\n~ ?p=~%2Fx`,
		`cc -I/home/al/x a/home/al/x /mnt/old/home/al \\wsl$\Ubuntu\home\al`: "" +
			`cc -I/~/x a/~/x /mnt/old/~ \\wsl$\Ubuntu\~`,
		"projects/-home-al-shop -Users-bo-x C--Users-cy-x p/-root-x": "projects/~-shop ~-x ~-x p/~-x",
		"sessions/--home-al-shop--/a .cursor/projects/Users-al-shop": "sessions/~-shop--/a .cursor/projects/~-shop",
		"/root/x /var/root f=@/home/al":                              "~/x ~ f=@~",
	} {
		if got := builtIn.Text(text); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
	for _, text := range []string{
		"src/home/Page.tsx", "https://example.com/home/news", "GET /users/42", "/home/$USER", "x --home-dir y",
		"my-home-page", "fs/root/y ./root non-root </root> /rooted",
	} {
		if got := builtIn.Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestTheSessionsOwnHomeIsKnownByName(t *testing.T) {
	for _, c := range []struct{ cwd, text, want string }{
		{"/Users/jo.ann/x", "projects/-Users-jo-ann-shop/ /Users/jo.ann.b", "projects/~-shop/ ~"},
		{"/home/al", "/srv/jail/home/al/x /srv/jail/home/alpha", "/srv/jail/~/x /srv/jail/home/alpha"},
		{`C:\Users\Al B\x`, `c:\users\al b\x C:\\Users\\Al B C--Users-Al-B-x`, `~\x ~ ~-x`},
	} {
		if got := (Masker{Home: HomeOf(c.cwd)}).Text(c.text); got != c.want {
			t.Errorf("in %s, %q became %q, not %q", c.cwd, c.text, got, c.want)
		}
	}
}

func TestAUsersPatternIsMaskedToo(t *testing.T) {
	var ticket Pattern
	if err := ticket.UnmarshalText([]byte(`(ACME|ask)-?\d*`)); err != nil {
		t.Fatal(err)
	}
	own := Masker{Patterns: []Pattern{ticket}}
	if got, want := own.Text("ACME-12 and token=x9"), Mark+" and token="+Mark; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if own.Key() == builtIn.Key() {
		t.Errorf("two maskers have the key %s", own.Key())
	}
}

// Each text repeats a start of a rule, so a rule that reads on to the end each time costs the square.
// At this length that takes minutes.
func TestALongRunOfNearSecretsIsReadOnce(t *testing.T) {
	units := []string{
		"token=a&", "?token=$A&", "key=a", `key="`, "token=f(", "token=a.b,", "<token>", "cookie:a", "token",
		"a://b:", "a@", "a%40", "1:AA", " -p", "mysql -p ", " -ua", "/home/", "-home-a", "/root", "eyJ.", "sk-",
		"SG.", "Bearer ",
		"-----BEGIN PRIVATE" + " KEY-----", "password: $A ", `key="""`, "authorization:digest ",
	}
	const size = 512 << 10
	for _, unit := range units {
		masked := builtIn.Text(strings.Repeat(unit, size/len(unit)) + "\n\ntoken=x9")
		if strings.HasSuffix(masked, "x9") {
			t.Errorf("a secret after a run of %q is not masked", unit)
		}
	}
}

func FuzzMasking(f *testing.F) {
	for _, place := range places {
		f.Add(place, "/home/al")
	}
	f.Fuzz(func(t *testing.T, text, cwd string) {
		masker := Masker{Home: HomeOf(cwd)}
		masker.Title(text)
		if got := masker.Text(text); utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("%q became %q", text, got)
		}
	})
}
