package whole

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"unique"

	"acpfs/internal/event"
)

// usage.tsv reads the reports of every log, which are hundreds of thousands. Decoding them by
// reflection would be most of its time, so the cache has them as plain numbers.

// MarshalBinary implements encoding.BinaryMarshaler.
func (s sectionSpending) MarshalBinary() ([]byte, error) {
	out := appendNumbers(nil, int64(math.Float64bits(s.costUSD)), int64(len(s.reports)))
	var seen []unique.Handle[traits]
	for i := range s.reports {
		r := &s.reports[i]
		out = appendNumbers(out, int64(r.name), int64(r.likeness), int64(r.line), int64(r.parent), int64(r.original))
		out = appendNumbers(out, r.tokens.Input, r.tokens.Output, r.tokens.CacheRead, r.tokens.CacheWrite)
		out = appendNumbers(out, r.hourWrites, int64(r.at), int64(math.Float64bits(r.priceUSD)))
		// Traits are spelled out the first time, and later go by their number.
		if number := slices.Index(seen, r.traits); number >= 0 {
			out = appendNumbers(out, int64(number))
			continue
		}
		out = appendNumbers(out, int64(len(seen)), bit(r.isCopy()), bit(r.isAgents()), bit(r.callsTool()))
		out = appendNumbers(out, bit(r.billing().IsFast), bit(r.billing().IsSum))
		out = append(appendNumbers(out, int64(len(r.model()))), r.model()...)
		seen = append(seen, r.traits)
	}
	return out, nil
}

func appendNumbers(out []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		out = binary.AppendUvarint(out, uint64(number))
	}
	return out
}

func bit(isSet bool) int64 {
	if isSet {
		return 1
	}
	return 0
}

var errCutShort = errors.New("the stored reports are cut short")

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (s *sectionSpending) UnmarshalBinary(data []byte) (err error) {
	next := func() uint64 {
		number, size := binary.Uvarint(data)
		if size <= 0 {
			err = errCutShort
			return 0
		}
		data = data[size:]
		return number
	}
	s.costUSD = math.Float64frombits(next())
	s.reports = make([]report, min(next(), uint64(len(data))))
	var seen []unique.Handle[traits]
	for i := range s.reports {
		r := &s.reports[i]
		var more extras
		for _, hash := range [...]*nameHash{&r.name, &more.likeness, &r.line, &r.parent, &more.original} {
			*hash = nameHash(next())
		}
		r.tokens = event.Tokens{Input: int64(next()), Output: int64(next()), CacheRead: int64(next()), CacheWrite: int64(next())}
		r.hourWrites = int64(next())
		r.at = event.Time(next())
		more.priceUSD = math.Float64frombits(next())
		r.extras = keepExtras(more)
		number := min(next(), uint64(len(seen)))
		if number == uint64(len(seen)) {
			first := traits{isCopy: next() == 1, isAgents: next() == 1, callsTool: next() == 1}
			first.isFast, first.isSum = next() == 1, next() == 1
			size := min(next(), uint64(len(data)))
			first.model, data = string(data[:size]), data[size:]
			seen = append(seen, unique.Make(first))
		}
		r.traits = seen[number]
	}
	return err
}
