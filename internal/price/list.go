package price

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Date is the day on which the built-in prices held.
const Date = "2026-12-25"

// List is the user's own prices by the name of a model. They come before the built-in ones, so nil has just those.
type List map[string]*Model

// Find returns the prices of a model as a log names it, or nil if there are none.
func (l List) Find(logged string) *Model {
	whole := fold(logged)
	for _, wanted := range []string{whole, bareName(whole)} {
		for _, name := range slices.Sorted(maps.Keys(l)) {
			if fold(name) == wanted {
				return l[name]
			}
		}
	}
	return builtIn()[bareName(whole)]
}

// fold evens out spellings: Copilot's claude-sonnet-4.5 is claude-sonnet-4-5, and Antigravity's
// "Gemini 3.1 Pro (High)" is gemini-3-1-pro-high.
func fold(name string) string {
	isSeparator := func(r rune) bool { return strings.ContainsRune(".- ()", r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
}

// bareName drops the parts of a folded name that leave the price as it is. So Bedrock's
// us-anthropic-claude-opus-4-5-20251101-v1:0 is claude-opus-4-5.
func bareName(name string) string { return decorations().ReplaceAllString(name, "") }

var decorations = sync.OnceValue(func() *regexp.Regexp {
	const (
		provider = `.*/|.*anthropic-`
		release  = `\[1m]|-v1:0|[-@]\d{8}|-\d{4}-\d\d-\d\d`
		variant  = `-(preview|customtools|latest|thinking|low|medium|high|xhigh)`
	)
	return regexp.MustCompile(`^(` + provider + `)+|(` + release + `|` + variant + `)+$`)
})

// Check returns an error that names the first model whose prices cannot be used.
func (l List) Check() error {
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if err := l[name].check(); err != nil {
			return fmt.Errorf("%q %w", name, err)
		}
	}
	return nil
}

func (m *Model) check() error {
	hasLong := m.LongAbove != 0 || m.Long != Rates{}
	switch {
	case m.Input == nil || m.Output == nil:
		return errors.New("needs input and output, in dollars for a million tokens")
	case hasLong && (m.LongAbove <= 0 || m.Long.Input == nil || m.Long.Output == nil):
		return errors.New("needs long_above, long.input and long.output, or none of them")
	}
	for _, rate := range slices.Concat(m.all(), m.Long.all(), []*float64{&m.Fast}) {
		if rate != nil && (*rate < 0 || math.IsNaN(*rate) || math.IsInf(*rate, 0)) {
			return fmt.Errorf("has a price of %v; make it a number, 0 or more", *rate)
		}
	}
	return nil
}

func (r *Rates) all() []*float64 {
	return []*float64{r.Input, r.Output, r.CacheRead, r.CacheWrite, r.CacheWriteHour}
}

//go:embed prices.tsv
var builtInTable string

// builtIn is read on first use, since most commands need no price.
var builtIn = sync.OnceValue(func() List {
	list := List{}
	for row := range strings.Lines(builtInTable) {
		if strings.HasPrefix(row, "#") || strings.HasPrefix(row, "model\t") {
			continue
		}
		cells := strings.Split(row, "\t")
		model := &Model{Rates: parseRates(cells[1:6]), Long: parseRates(cells[7:12])}
		model.LongAbove, _ = strconv.ParseInt(cells[6], 10, 64) // 0 if the cell is empty
		model.Fast, _ = strconv.ParseFloat(cells[12], 64)
		list[fold(cells[0])] = model
	}
	return list
})

func parseRates(cells []string) Rates {
	rate := func(column int) *float64 {
		if dollars, err := strconv.ParseFloat(cells[column], 64); err == nil {
			return &dollars
		}
		return nil
	}
	return Rates{Input: rate(0), Output: rate(1), CacheRead: rate(2), CacheWrite: rate(3), CacheWriteHour: rate(4)}
}
