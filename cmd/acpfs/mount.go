package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"acpfs/fs/mount"
	"acpfs/internal/base/warn"
	"acpfs/internal/catalog"
)

func mountCommand(flags *globalFlags) *cobra.Command {
	var daemon bool
	command := &cobra.Command{
		Use:   "mount [--daemon] DIR",
		Short: "Mount the history at DIR",
		Long: "Mount the history at DIR, which is created if need be. A dead acpfs mount there is cleared.\n" +
			"SIGINT, SIGTERM and SIGHUP unmount it.",
		Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if daemon && !isDaemon() {
				return startDaemon()
			}
			err := flags.run(serve)(command, args)
			reportReady(err)
			return err
		},
	}
	command.Flags().BoolVar(&daemon, "daemon", false, "return once the mount is ready, and serve it in the background")
	return command
}

func serve(a *app, args []string) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	a.catalog.Report = func(omission catalog.Omission) { warn.Once(omission.Error()) }
	found := a.catalog.Stores()
	for _, omission := range found.LeftOut {
		a.catalog.Report(omission)
	}
	stores := found.Roots()
	if a.config.ClaudeDir != "" {
		stores = append(stores, a.config.ClaudeDir)
	}
	if dir := cacheDir(a.config); dir != "" { // a mount over it would wait for itself
		stores = append(stores, dir)
	}
	mounted, err := mount.Start(args[0], a.tree, stores)
	if err != nil {
		return err
	}
	addThreads()      // only now, as go-fuse would take them for more readers, which leave none idle
	_ = os.Chdir("/") // so that it keeps no other filesystem busy
	reportReady(nil)
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "Mounted at %s. Start with %[1]s/README.md; Ctrl-C unmounts.\n", mounted.Dir)
	}
	ended := make(chan struct{})
	go func() {
		mounted.Wait()
		close(ended)
	}()
	select {
	case <-ended:
		return nil
	case <-signals:
		return mounted.Stop()
	}
}

func unmountCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unmount DIR",
		Short: "Unmount DIR, lazily if it is busy",
		Args:  arguments(1, 1),
		RunE:  func(_ *cobra.Command, args []string) error { return mount.Unmount(args[0]) },
	}
}
