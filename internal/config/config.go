// Package config reads acpfs's settings. config.toml at the top of the repository
// describes each.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/dustin/go-humanize"
	"github.com/sirupsen/logrus"

	"acpfs/internal/catalog"
	"acpfs/internal/log/transcript"
	"acpfs/internal/price"
	"acpfs/internal/view/mask"
	"acpfs/pages"
)

// Config is every setting.
type Config struct {
	Stores      []string `toml:"stores"`
	ExtraStores []string `toml:"extra_stores"`
	ClaudeDir   string   `toml:"claude_dir"`
	Page        struct {
		Bytes PageSize `toml:"bytes"`
	} `toml:"page"`
	Recent struct {
		Count int `toml:"count"`
	} `toml:"recent"`
	Projects catalog.ProjectRules `toml:"projects"`
	Prices   price.List           `toml:"prices"`
	Share    struct {
		Mask []mask.Pattern `toml:"mask"`
	} `toml:"share"`
	Cache struct {
		Dir      string `toml:"dir"`
		Disk     Size   `toml:"disk"`
		Rendered Size   `toml:"rendered"`
		Tables   Size   `toml:"tables"`
	} `toml:"cache"`
	Log struct {
		Level Level  `toml:"level"`
		File  string `toml:"file"`
	} `toml:"log"`
}

// Default returns the settings of an empty file.
func Default() (c Config) {
	c.Stores = []string{}
	c.ExtraStores = []string{}
	c.Page.Bytes = 128 << 10
	c.Recent.Count = 50
	c.Projects = catalog.ProjectRules{}
	c.Prices = price.List{}
	c.Share.Mask = []mask.Pattern{}
	c.Cache.Disk = 4 << 30
	c.Cache.Rendered = Size(transcript.DefaultBudgets.Rendered)
	c.Cache.Tables = Size(transcript.DefaultBudgets.Tables)
	c.Log.Level.Level = logrus.WarnLevel
	return c
}

// UserDir returns acpfs's directory below the XDG base directory that variable names.
func UserDir(variable, fallback string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "acpfs")
	}
	return filepath.Join(os.Getenv("HOME"), fallback, "acpfs")
}

// Load reads the file at path, or with "" the user's own if there is one.
func Load(path string) (Config, error) {
	c := Default()
	named := path != ""
	if !named {
		path = filepath.Join(UserDir("XDG_CONFIG_HOME", ".config"), "config.toml")
	}
	meta, err := toml.DecodeFile(path, &c)
	var unreadable *fs.PathError
	var malformed toml.ParseError
	switch {
	case errors.Is(err, fs.ErrNotExist) && !named:
		return c, nil
	case errors.As(err, &unreadable):
		return c, fmt.Errorf("cannot read the settings in %s: %w; check the path given with --config",
			path, unreadable.Err)
	case errors.As(err, &malformed):
		return c, fmt.Errorf("%s, line %d: %s", path, malformed.Position.Line, malformed.Message)
	case err != nil:
		return c, fmt.Errorf("%s: %w; config.toml in acpfs's sources shows each setting's type", path, err)
	case len(meta.Undecoded()) > 0 && meta.Undecoded()[0][0] == "prices":
		return c, fmt.Errorf("%s: unknown key %q; a model has input, output, cache_read, cache_write, cache_write_1h, "+
			"fast, long_above and long, and a name with a dot needs quotes", path, meta.Undecoded()[0].String())
	case len(meta.Undecoded()) > 0:
		return c, fmt.Errorf("%s: unknown key %q; the keys are stores, extra_stores, claude_dir, page.bytes, "+
			"recent.count, projects, prices, share.mask, cache.dir, cache.disk, cache.rendered, cache.tables, "+
			"log.level and log.file", path, meta.Undecoded()[0].String())
	case c.Recent.Count < 1:
		return c, fmt.Errorf("%s: recent.count is %d; make it 1 or more", path, c.Recent.Count)
	}
	if err := c.Projects.Check(); err != nil {
		return c, fmt.Errorf("%s: in [projects], %w", path, err)
	}
	if err := c.Prices.Check(); err != nil {
		return c, fmt.Errorf("%s: in [prices], %w", path, err)
	}
	c.Projects = withHome(c.Projects)
	for i := range c.Stores {
		resolve(&c.Stores[i], path)
	}
	for i := range c.ExtraStores {
		resolve(&c.ExtraStores[i], path)
	}
	resolve(&c.ClaudeDir, path)
	resolve(&c.Cache.Dir, path)
	resolve(&c.Log.File, path)
	return c, nil
}

// withHome leaves all other patterns as they are, since they may be of another machine, as "C:/src/*" is.
func withHome(rules catalog.ProjectRules) catalog.ProjectRules {
	resolved := catalog.ProjectRules{}
	for pattern, name := range rules {
		if strings.HasPrefix(pattern, "~/") {
			resolve(&pattern, "")
		}
		resolved[pattern] = name
	}
	return resolved
}

func resolve(path *string, file string) {
	if rest, inHome := strings.CutPrefix(*path, "~/"); inHome {
		*path = filepath.Join(os.Getenv("HOME"), rest)
	} else if *path != "" && !filepath.IsAbs(*path) {
		*path = filepath.Join(filepath.Dir(file), *path)
	}
}

// Size is a number of bytes, written as in "128 KiB".
type Size int64

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(strings.TrimSpace(string(text)))
	// humanize drops commas, and so would read 1,5 MiB as 15.
	if err != nil || bytes > 1<<50 || strings.Contains(string(text), ",") {
		return fmt.Errorf("%q is not a size; write one such as \"128 KiB\" or \"1.5 MiB\"", text)
	}
	*s = Size(bytes)
	return nil
}

// PageSize is a Size within a page's bounds. It is also a command-line flag's value.
type PageSize Size

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *PageSize) UnmarshalText(text []byte) error {
	if err := (*Size)(p).UnmarshalText(text); err != nil {
		return err
	}
	if *p < pages.MinBytes || *p > pages.MaxBytes {
		return fmt.Errorf("a page cannot be %q; choose from 4 KiB to 16 MiB", text)
	}
	return nil
}

// Set implements pflag.Value.
func (p *PageSize) Set(text string) error { return p.UnmarshalText([]byte(text)) }

// Type implements pflag.Value.
func (*PageSize) Type() string { return "SIZE" }

func (p *PageSize) String() string {
	if *p == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*p))
}

// Level is how much is logged.
type Level struct{ logrus.Level }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Level) UnmarshalText(text []byte) error {
	if err := l.Level.UnmarshalText(text); err != nil {
		return fmt.Errorf("%q is not a log level; choose error, warn, info, debug or trace", text)
	}
	return nil
}
