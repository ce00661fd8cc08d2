package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"acpfs/internal/catalog"
	"acpfs/internal/price"
	"acpfs/internal/view/table"
	"acpfs/internal/view/usage"
	"acpfs/internal/view/whole"
)

type usageFlags struct {
	by     string
	choice choiceFlags
	table  tableFlags
}

func usageCommand(flags *globalFlags) *cobra.Command {
	var u usageFlags
	command := &cobra.Command{
		Use:   "usage [--by KEY[,KEY]] [--since WHEN] [--until WHEN] [--project PROJECT] [--json]",
		Short: "Add up tokens and cost",
		Long: "Add up the tokens and the cost of all replies, subagents included. A reply's cost is its logged one,\n" +
			"or else its tokens at the list prices of " + price.Date + "; [prices] in config.toml adds to those.\n" +
			"A model with no price is named on standard error. Piped, the rows are TSV with a header.\n" +
			"The exit status is 2 if anything could not be read.",
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              flags.run(u.run),
	}
	command.Flags().StringVar(&u.by, "by", "day",
		"make a row for each `KEY`, or for several joined by commas: "+strings.Join(usage.KeyNames(), ", "))
	_ = command.RegisterFlagCompletionFunc("by", completeKeys)
	u.choice.addTo(command)
	command.Flag("since").Usage = strings.Replace(command.Flag("since").Usage, "what ended", "the replies", 1)
	command.Flag("until").Usage = strings.Replace(command.Flag("until").Usage, "what began", "the replies", 1)
	u.table.addTo(command)
	return command
}

// completeKeys offers the keys that may follow the last comma.
func completeKeys(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	var offers []string
	for _, name := range usage.KeyNames() {
		if !slices.Contains(strings.Split(before, ","), name) {
			offers = append(offers, before+name)
		}
	}
	return startingWith(typed, offers), cobra.ShellCompDirectiveNoFileComp
}

func (u *usageFlags) run(a *app, _ []string) error {
	keys, err := usage.ParseKeys(u.by)
	if err != nil {
		return fmt.Errorf("--by %w", err)
	}
	filter, err := u.choice.filter()
	if err != nil {
		return err
	}
	var trouble error
	a.catalog.Report = func(omission catalog.Omission) {
		complain(omission)
		trouble = exitStatus(2)
	}
	bill, err := billOf(a, filter)
	if err != nil {
		return err
	}
	style, width := u.table.style()
	if _, err := (stdout{}).Write(usage.Format(bill, keys, style, width)); err != nil {
		return err
	}
	complainOfUnpriced(bill)
	if len(bill.Rows) == 0 && style == table.Aligned {
		complain(errors.New("no reply with tokens was found"))
	}
	return trouble
}

// billOf returns what the replies that a filter wants have spent. It reports what it cannot read.
func billOf(a *app, filter catalog.Filter) (*whole.Bill, error) {
	isChosen, err := chosenAtAnyTime(a.catalog, filter)
	if err != nil {
		return nil, err
	}
	var accounts whole.Accounts
	bill := accounts.Bill(a.catalog.IndexBy(accounts.Describe), a.config.Prices, filter)
	bill.Rows = slices.DeleteFunc(bill.Rows, func(row whole.UsageRow) bool { return !isChosen(row.Session) })
	for _, omission := range bill.LeftOut {
		a.catalog.Report(omission)
	}
	return bill, nil
}

// chosenAtAnyTime leaves Since and Until aside, as those go by each reply.
func chosenAtAnyTime(all *catalog.Catalog, filter catalog.Filter) (func(*catalog.Described) bool, error) {
	filter.Since, filter.Until = 0, 0
	if filter == (catalog.Filter{}) {
		return func(*catalog.Described) bool { return true }, nil
	}
	sessions, err := all.Choose(filter)
	if err != nil {
		return nil, err
	}
	isChosen := map[string]bool{}
	for session := range sessions.Newest(nil) {
		isChosen[session.Name] = true
	}
	return func(session *catalog.Described) bool { return isChosen[session.Name] }, nil
}

func complainOfUnpriced(bill *whole.Bill) {
	var models []string
	hasNameless := false
	for _, row := range bill.Rows {
		switch {
		case row.LacksCost && row.Model == "":
			hasNameless = true
		case row.LacksCost:
			models = append(models, strconv.Quote(row.Model))
		}
	}
	if slices.Sort(models); len(models) > 0 {
		complain(fmt.Errorf("the cost leaves out %s; give a price under [prices] in config.toml",
			strings.Join(slices.Compact(models), ", ")))
	}
	if hasNameless {
		complain(errors.New("the cost leaves out tokens whose model is not logged"))
	}
}
