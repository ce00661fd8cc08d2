package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"acpfs/fs"
	"acpfs/internal/base/cache"
	"acpfs/internal/catalog"
	"acpfs/internal/config"
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/store/acpmux"
	"acpfs/internal/store/antigravity"
	"acpfs/internal/store/claude"
	"acpfs/internal/store/codex"
	"acpfs/internal/store/copilot"
	"acpfs/internal/store/cursor"
	"acpfs/internal/store/gemini"
	"acpfs/internal/store/opencode"
	"acpfs/internal/store/pi"
	"acpfs/internal/synth"
	"acpfs/pages"
	"acpfs/safeopen"
)

// kinds wires in the kinds of store. Of two that recognise a directory or a file the first has it.
func kinds(claudeDir string) []store.Kind {
	claudeKind := sharedKind(claude.Kind)
	wrapped := acpmux.Claude{
		Open:     claudeKind.Open,
		Override: claudeDir,
		Defaults: claudeKind.Places(os.Getenv),
		Home:     os.Getenv("HOME"),
	}
	return []store.Kind{
		acpmux.Kind(wrapped),
		claudeKind,
		codex.Kind,
		opencode.Kind,
		copilot.Kind,
		gemini.Kind,
		pi.Kind,
		cursor.Kind,
		antigravity.Kind,
	}
}

// sharedKind opens each store once, whether it is mounted or reached through acpmux.
func sharedKind(kind store.Kind) store.Kind {
	var opened cache.Registry[safeopen.Root, store.Store]
	shared := kind
	shared.OpenStore = func(root safeopen.Root, engine *transcript.Engine) store.Store {
		return opened.Get(root, func() store.Store { return kind.Open(root, engine) })
	}
	return shared
}

type globalFlags struct {
	stores            []string
	claudeDir, config string
	pageBytes         config.PageSize
	demo, noCache     bool
}

func (f *globalFlags) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringArrayVar(&f.stores, "store", nil,
		"show the store at `PATH`, such as ~/.claude, or one transcript file (repeatable; default: all found)")
	flags.StringVar(&f.claudeDir, "claude-dir", "",
		"only for acpmux: find its sessions' subagents in the Claude Code store at `PATH` (to show one, use --store)")
	flags.Var(&f.pageBytes, "page-bytes", "the most that a page holds, from 4KiB to 16MiB (default 128KiB)")
	flags.StringVar(&f.config, "config", "", "read settings from `FILE` (default ~/.config/acpfs/config.toml)")
	flags.BoolVar(&f.demo, "demo", false, "show a built-in sample store")
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor write the cache")
	_ = root.MarkPersistentFlagDirname("claude-dir")
}

// app is what a command works with.
type app struct {
	config  config.Config
	catalog *catalog.Catalog
	tree    *fs.Tree
}

// pageOptions returns those of the pages that a command searches.
func (a *app) pageOptions(onlyChat bool) pages.Options {
	options := pages.Options{Format: pages.Markdown, Bytes: int(a.config.Page.Bytes)}
	if onlyChat {
		return options.ForChat()
	}
	return options
}

// run sets up an app for a command, and cleans up after it.
func (f *globalFlags) run(command func(*app, []string) error) func(*cobra.Command, []string) error {
	return func(invoked *cobra.Command, args []string) error {
		settings, err := f.settings()
		if err != nil {
			return err
		}
		if err := startLog(settings); err != nil {
			return err
		}
		named := f.stores
		if f.demo {
			demo, err := synth.NewDemo()
			if err != nil {
				return fmt.Errorf(
					"cannot write the sample store: %w; set TMPDIR to a directory that you may write to", err)
			}
			defer demo.Remove()
			named, settings.ClaudeDir = demo.Stores, demo.ClaudeDir
		}
		engine := newEngine(settings)
		f.useCache(engine, settings)
		if invoked.Name() != "mount" {
			safeopen.KeepRoots()
			statusLine.start(engine.BytesPassed)
			defer statusLine.stop()
		}
		defer engine.Close()
		sessions, err := findStores(engine, settings, named)
		if err != nil {
			return err
		}
		sessions.Projects = settings.Projects
		tree := fs.New(sessions, fs.Options{
			PageBytes: int(settings.Page.Bytes),
			Recent:    settings.Recent.Count,
			Mask:      settings.Share.Mask,
			Prices:    settings.Prices,
		})
		began := safeopen.Now()
		err = command(&app{settings, sessions, tree}, args)
		if shortage := safeopen.ShortageSince(began); shortage != nil && invoked.Name() != "mount" {
			return shortage // the output may lack something
		}
		return err
	}
}

func (f *globalFlags) settings() (config.Config, error) {
	settings, err := config.Load(f.config)
	if err != nil {
		return settings, err
	}
	if f.demo && f.stores != nil {
		return settings, errors.New("--demo shows its own store; leave out --store or --demo")
	}
	settings.Page.Bytes = cmp.Or(f.pageBytes, settings.Page.Bytes)
	if f.claudeDir != "" && !mayBeClaudeStore(f.claudeDir) {
		return settings, fmt.Errorf(
			"--claude-dir %s is not a Claude Code store; name the directory that holds projects/", f.claudeDir)
	}
	if dir := cmp.Or(f.claudeDir, settings.ClaudeDir); dir != "" {
		settings.ClaudeDir, err = filepath.Abs(dir)
	}
	return settings, err
}

func mayBeClaudeStore(dir string) bool {
	err := catalog.Recognise(claude.Kind, dir)
	if errors.Is(err, catalog.ErrStalled) {
		complain(fmt.Errorf("--claude-dir %s: %w", dir, err))
		return true
	}
	return err == nil
}

func isSearch(command *cobra.Command) bool {
	return command.Name() == "grep" || command.Name() == "sessions"
}

func newEngine(settings config.Config) *transcript.Engine {
	budgets := transcript.Budgets{Rendered: int64(settings.Cache.Rendered), Tables: int64(settings.Cache.Tables)}
	return transcript.NewEngine(budgets)
}

func findStores(engine *transcript.Engine, settings config.Config, named []string) (*catalog.Catalog, error) {
	known := kinds(settings.ClaudeDir)
	switch {
	case named != nil:
		return catalog.Named(engine, known, named, false)
	case len(settings.Stores) > 0: // at login, a network filesystem may not be there yet
		return catalog.Named(engine, known, slices.Concat(settings.Stores, settings.ExtraStores), true)
	default:
		return catalog.Discover(engine, known, settings.ExtraStores)
	}
}

func startLog(settings config.Config) error {
	logrus.SetLevel(settings.Log.Level.Level)
	path := settings.Log.File
	if path == "" && isDaemon() {
		path = filepath.Join(config.UserDir("XDG_STATE_HOME", ".local/state"), "acpfs.log")
	}
	// Quoted even on a terminal, since messages hold names from the stores.
	logrus.SetFormatter(&logrus.TextFormatter{DisableColors: true})
	if path == "" {
		return nil
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o700) // the open says what went wrong
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("cannot write the log: %w; set log.file to a file that you may write to", err)
	}
	logrus.SetOutput(file)
	return debug.SetCrashOutput(file, debug.CrashOptions{})
}
