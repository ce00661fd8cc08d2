package price

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"acpfs/internal/event"
)

func TestTheBuiltInTableIsWellFormed(t *testing.T) {
	rows := 0
	for row := range strings.Lines(builtInTable) {
		cells := strings.Split(row, "\t")
		if strings.HasPrefix(row, "#") || cells[0] == "model" {
			continue
		}
		rows++
		if len(cells) != 14 || List(nil).Find(cells[0]) != builtIn()[fold(cells[0])] {
			t.Fatalf("%q has not 14 cells, or is not found by its name", row)
		}
		for _, cell := range cells[1:13] {
			if _, err := strconv.ParseFloat(cell, 64); cell != "" && err != nil {
				t.Errorf("%s: %v", cells[0], err)
			}
		}
	}
	if err := builtIn().Check(); err != nil || len(builtIn()) != rows || !strings.Contains(builtInTable, Date) {
		t.Errorf("%d rows make %d models, the error is %v, and the date should be %s", rows, len(builtIn()), err, Date)
	}
}

func TestAModelIsFoundAsLogsNameIt(t *testing.T) {
	for logged, want := range map[string]string{
		"claude-sonnet-4.5":                          "claude-sonnet-4-5",
		"claude-sonnet-4-20250514":                   "claude-sonnet-4",
		"claude-opus-4-6[1m]":                        "claude-opus-4-6",
		"claude-opus-4-5@20251101":                   "claude-opus-4-5",
		"us.anthropic.claude-opus-4-5-20251101-v1:0": "claude-opus-4-5",
		"openrouter/OpenAI/GPT-5.4-2026-03-05":       "gpt-5-4",
		"gemini-3.1-pro-preview-customtools":         "gemini-3-1-pro",
		"Gemini 3.1 Pro (High)":                      "gemini-3-1-pro",
		"gpt-5.1-codex-max-xhigh":                    "gpt-5-1-codex-max",
		"gpt-5-mock":                                 "",
		"claude-opus-4-9":                            "",
		"":                                           "",
	} {
		if got := List(nil).Find(logged); got != builtIn()[want] || (got == nil) != (want == "") {
			t.Errorf("%q is not taken for %q", logged, want)
		}
	}
}

func TestTheUsersPricesComeFirst(t *testing.T) {
	own := List{"GPT-5.5": {}, "azure/gpt-5.5": {}}
	for logged, want := range map[string]*Model{
		"openai/gpt-5.5-high": own["GPT-5.5"],
		"azure/gpt-5.5":       own["azure/gpt-5.5"],
		"gpt-5.4":             builtIn()["gpt-5-4"],
	} {
		if own.Find(logged) != want {
			t.Errorf("%q has another model's prices", logged)
		}
	}
}

func TestCost(t *testing.T) {
	type tokens = event.Tokens
	type billing = event.Billing
	usual := tokens{Input: 1000, Output: 2000, CacheRead: 100_000, CacheWrite: 10_000}
	long := tokens{Input: 1000, Output: 2000, CacheRead: 199_000, CacheWrite: 1000}
	for name, test := range map[string]struct {
		model   string
		tokens  tokens
		billing billing
		want    float64
	}{
		"each sort of token":       {"claude-opus-4-6", usual, billing{}, 0.005 + 0.05 + 0.05 + 0.0625},
		"writes for an hour":       {"claude-opus-4-6", usual, billing{HourWrites: 4000}, 0.105 + 0.0375 + 0.04},
		"fast mode":                {"claude-opus-4-6", usual, billing{IsFast: true}, 6 * 0.1675},
		"fast mode with no factor": {"claude-opus-4-5", usual, billing{IsFast: true}, 0.1675},
		"a prompt at the limit":    {"claude-sonnet-4-5", tokens{Input: 200_000, Output: 1000}, billing{}, 0.615},
		"a long prompt":            {"claude-sonnet-4-5", long, billing{}, 0.006 + 0.045 + 0.1194 + 0.0075},
		"a sum of short prompts":   {"claude-sonnet-4-5", long, billing{IsSum: true}, 0.003 + 0.03 + 0.0597 + 0.00375},
		"unpublished cache rates":  {"gpt-5-pro", usual, billing{}, 111*0.015 + 0.24},
		"a negative count":         {"gpt-5", tokens{Input: -5000, Output: 1000}, billing{}, 0.01},
		"absurd counts":            {"o1", tokens{Input: math.MaxInt64, Output: math.MaxInt64}, billing{}, 1e9},
	} {
		if got := List(nil).Find(test.model).Cost(test.tokens, test.billing); got != Dollars(test.want) {
			t.Errorf("%s: got $%v, want $%v", name, got.Dollars(), test.want)
		}
	}
}
