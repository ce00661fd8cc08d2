package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestTheShippedFileHasEverySettingAtItsDefault(t *testing.T) {
	var shipped Config // zero, so that a setting left out shows
	meta, err := toml.DecodeFile("../../config.toml", &shipped)
	emptyOnesDefined := meta.IsDefined("claude_dir") && meta.IsDefined("log", "file")
	if err != nil || len(meta.Undecoded()) > 0 || !reflect.DeepEqual(shipped, Default()) || !emptyOnesDefined {
		t.Errorf("got %+v and %v, want %+v", shipped, err, Default())
	}
}

func TestABadPatternIsNamed(t *testing.T) {
	for _, pattern := range []string{`ACME-(\d+`, `x*`} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte("[share]\nmask = ['good', '"+pattern+"']\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Load(path)
		if err == nil || !strings.Contains(err.Error(), "line 2: the pattern '"+pattern+"'") {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
}

func TestBadPricesAreNamed(t *testing.T) {
	for prices, want := range map[string]string{
		`m = { input = 1 }`:                              `"m" needs input and output`,
		`m = {}`:                                         `"m" needs input and output`,
		`m = { input = 1, output = -2 }`:                 `"m" has a price of -2`,
		`m = { input = 1, output = nan }`:                `"m" has a price of NaN`,
		`m = { input = 1, output = 2, long_above = 10 }`: `"m" needs long_above, long.input and long.output`,
		`m = { input = 1, output = 2, cacheRead = 1 }`:   `unknown key "prices.m.cacheRead"`,
		`gpt-5.5 = { input = 1, output = 2 }`:            "a name with a dot needs quotes",
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte("[prices]\n"+prices+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", prices, err)
		}
	}
}
