package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// pattern is what a search case looks for.
type pattern struct {
	text       string
	ignoreCase bool
}

func (p pattern) String() string {
	text := strings.ReplaceAll(p.text, "|", `\|`) // it goes in a table
	if p.ignoreCase {
		text = "-i " + text
	}
	return text
}

func oneOf(random *rand.Rand, words string) string {
	choices := strings.Fields(words)
	return choices[random.IntN(len(choices))]
}

const (
	ownWords = `Killed Completed Trajectory Document Renamed Deleted Interrupted Compacted Rewound Refused
		Permission Question Workflow Goal Review Verdict Notice blocked missing background retry`
	rareWords   = `FIXME XXX HACK deadlock nullability flaky sqlite`
	errorWords  = `segfault Traceback ECONNRESET NullPointerException SIGKILL`
	cjkWords    = `数据库 连接超时 内存泄漏 設定ファイル 認証エラー 데이터베이스 错误`
	punctuation = `main\.go:12 Vec<Tile> std::move \$\{HOME\} --force-with-lease \.unwrap\(\) a\[i\+1\] !==\s*null`
	commonWords = `the of to and in is that for it with not this should before never`
)

// classes each draw a pattern of a spelling that could cost a search more than its hits do.
var classes = []func(*rand.Rand) pattern{
	func(r *rand.Rand) pattern { return pattern{text: oneOf(r, ownWords)} },
	func(r *rand.Rand) pattern { return pattern{text: strconv.Itoa(100 + r.IntN(9900))} },
	func(r *rand.Rand) pattern { return pattern{text: oneOf(r, cjkWords)} },
	func(r *rand.Rand) pattern { return pattern{text: oneOf(r, rareWords) + "|" + oneOf(r, errorWords)} },
	func(r *rand.Rand) pattern { return pattern{text: oneOf(r, punctuation)} },
	func(r *rand.Rand) pattern { return pattern{text: oneOf(r, rareWords), ignoreCase: true} },
	func(r *rand.Rand) pattern {
		words := []string{oneOf(r, commonWords), oneOf(r, commonWords), oneOf(r, commonWords), oneOf(r, commonWords)}
		return pattern{text: strings.Join(words, " ")}
	},
}

// withFewHits draws two patterns of each class that have few hits in the runner's store.
func withFewHits(r *runner) ([]pattern, error) {
	const perClass, mostDraws = 2, 40
	fewHits := int(r.store.scale.times(200))
	var patterns []pattern
	for class, draw := range classes {
		random := rand.New(rand.NewPCG(r.seed, uint64(class)))
		drawn := map[pattern]bool{}
		wanted := len(patterns) + perClass
		for draws := 0; len(patterns) < wanted; draws++ {
			p := draw(random)
			if draws == mostDraws {
				return nil, fmt.Errorf("too few patterns like %v have at most %d hits", p, fewHits)
			}
			if drawn[p] {
				continue
			}
			drawn[p] = true
			hits, err := r.countHits(p, fewHits+1)
			if err != nil {
				return nil, err
			}
			if hits <= fewHits {
				patterns = append(patterns, p)
			}
		}
	}
	return patterns, nil
}

// commonWord returns the everyday word whose hits are nearest to 25,000 in 336 MB.
func commonWord(r *runner) ([]pattern, error) {
	wanted := int(r.storeBytes * 25_000 / (336 * megabyte))
	var best pattern
	leastDistance := math.MaxInt
	for word := range strings.FieldsSeq("timeout error config cache failed function import update") {
		hits, err := r.countHits(pattern{text: word}, 2*wanted)
		if err != nil {
			return nil, err
		}
		if distance := max(hits-wanted, wanted-hits); hits > 0 && distance < leastDistance {
			best = pattern{text: word}
			leastDistance = distance
		}
	}
	if best.text == "" {
		return nil, errors.New("no everyday word has a hit")
	}
	return []pattern{best}, nil
}

// countHits counts no further than limit.
func (r *runner) countHits(p pattern, limit int) (int, error) {
	r.pattern = p
	hits, err := r.output(fmt.Sprint(grep, " | head -n ", limit))
	return strings.Count(hits, "\n"), err
}
