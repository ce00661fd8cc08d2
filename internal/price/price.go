// Package price says what a model's reply costs at list price. prices.tsv is the built-in table, and
// [prices] in config.toml adds to it.
package price

import (
	"cmp"
	"math"

	"acpfs/internal/event"
)

// Amount is money in billionths of a US dollar. Unlike floats, amounts add up to the same in any order.
type Amount int64

const (
	perDollar = 1e9
	// most is a billion dollars. A damaged log may claim more, which must not overflow a sum.
	most Amount = 1e18
)

// Dollars returns the amount that is nearest to so many dollars.
func Dollars(dollars float64) Amount {
	if dollars > 0 {
		return Amount(math.Round(min(dollars*perDollar, float64(most))))
	}
	return 0
}

// Dollars returns the amount in dollars.
func (a Amount) Dollars() float64 { return float64(a) / perDollar }

// Plus returns the sum of two amounts.
func (a Amount) Plus(b Amount) Amount { return min(a+b, most) }

// Rates is dollars for a million tokens of each sort. A rate that is nil is unpublished.
type Rates struct {
	Input          *float64 `toml:"input"`
	Output         *float64 `toml:"output"`
	CacheRead      *float64 `toml:"cache_read"`
	CacheWrite     *float64 `toml:"cache_write"`
	CacheWriteHour *float64 `toml:"cache_write_1h"`
}

// Model is one model's prices.
type Model struct {
	Rates
	// Long is for the whole of a reply whose prompt has more than LongAbove tokens, unless that is 0.
	Long      Rates `toml:"long"`
	LongAbove int64 `toml:"long_above"`
	// Fast multiplies the cost of a reply in fast mode, unless it is 0.
	Fast float64 `toml:"fast"`
}

// Cost returns what some tokens cost.
func (m *Model) Cost(tokens event.Tokens, billing event.Billing) Amount {
	rates := &m.Rates
	prompt := tokens.Input + tokens.CacheRead + tokens.CacheWrite
	if m.LongAbove != 0 && prompt > m.LongAbove && !billing.IsSum {
		rates = &m.Long
	}
	hourWrites := max(0, min(billing.HourWrites, tokens.CacheWrite))
	cost := charge(tokens.Input, rates.Input).
		Plus(charge(tokens.Output, rates.Output)).
		Plus(charge(tokens.CacheRead, cmp.Or(rates.CacheRead, rates.Input))).
		Plus(charge(tokens.CacheWrite-hourWrites, cmp.Or(rates.CacheWrite, rates.Input))).
		Plus(charge(hourWrites, cmp.Or(rates.CacheWriteHour, rates.CacheWrite, rates.Input)))
	if billing.IsFast && m.Fast != 0 {
		return Dollars(cost.Dollars() * m.Fast)
	}
	return cost
}

func charge(tokens int64, perMillion *float64) Amount {
	return Dollars(float64(tokens) * *perMillion / 1e6)
}
