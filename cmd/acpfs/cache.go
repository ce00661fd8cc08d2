package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"acpfs/internal/base/diskcache"
	"acpfs/internal/base/plaintext"
	"acpfs/internal/config"
	"acpfs/internal/log/transcript"
	"acpfs/safeopen"
)

// cacheDir returns "" if there can be no cache, as when $HOME is not set.
func cacheDir(settings config.Config) string {
	dir := settings.Cache.Dir
	if usual, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(usual, "acpfs")
	}
	if dir != "" {
		dir, _ = filepath.Abs(dir) // a mount leaves its working directory
	}
	return dir
}

func (f *globalFlags) useCache(engine *transcript.Engine, settings config.Config) {
	dir := cacheDir(settings)
	if f.noCache || f.demo || settings.Cache.Disk == 0 || dir == "" {
		return
	}
	build, isKnown := buildID()
	if !isKnown {
		return
	}
	scope := transcript.EveryStore
	if f.stores != nil {
		scope = transcript.NearbyStores
	}
	engine.UseCache(diskcache.New(dir, int64(settings.Cache.Disk), build), scope)
}

// buildID changes whenever the program's file does. Its version would not tell two builds of a changed checkout apart.
func buildID() (id uint64, isKnown bool) {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return 0, false
	}
	stamp, err := safeopen.Root(filepath.Dir(program)).Lstat(filepath.Base(program))
	return xxhash.Sum64(fmt.Append(nil, stamp.Inode, stamp.Size, stamp.Modified, stamp.Changed)), err == nil
}

func cacheCommand(flags *globalFlags) *cobra.Command {
	withSettings := func(run func(config.Config) error) func(*cobra.Command, []string) error {
		return func(*cobra.Command, []string) error {
			settings, err := config.Load(flags.config)
			if err != nil {
				return err
			}
			if cacheDir(settings) == "" {
				return errors.New("there is no cache, since $HOME is not set; set it, or cache.dir")
			}
			return run(settings)
		}
	}
	command := &cobra.Command{
		Use:   "cache",
		Short: "Show the cache's place and size",
		Long: "Show the cache's place and size. It holds text from your logs, unmasked, so that a search need not\n" +
			"read them again. Only you can read it. Deleting it changes only how long the next search takes.\n" +
			"--no-cache, or cache.disk = 0 in config.toml, turns it off.",
		Args: arguments(0, 0),
		RunE: withSettings(showCache),
	}
	command.AddCommand(&cobra.Command{
		Use:   "clear",
		Short: "Delete the cache",
		Args:  arguments(0, 0),
		RunE:  withSettings(func(settings config.Config) error { return diskcache.Clear(cacheDir(settings)) }),
	})
	return command
}

func showCache(settings config.Config) error {
	dir := cacheDir(settings)
	limit := "of at most " + humanize.IBytes(uint64(settings.Cache.Disk))
	if settings.Cache.Disk == 0 {
		limit = "and turned off"
	}
	size := humanize.IBytes(uint64(diskcache.Size(dir)))
	if _, err := fmt.Fprintf(stdout{}, "%s\n%s %s\n", plaintext.Cell(dir), size, limit); err != nil {
		return err
	}
	if err := diskcache.Check(dir); err != nil {
		return fmt.Errorf("the cache cannot be used: %w", err)
	}
	return nil
}
