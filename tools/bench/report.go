package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// row is a case's result: with several patterns, the worst one's.
type row struct {
	benchCase
	timing
	remark     string
	storeBytes int64
	// cacheShare is the cache's size, as a percentage of the store's.
	cacheShare float64
	// growth is how many times as long it took as at the scale before, and sizeGrowth how much larger the store is.
	growth, sizeGrowth float64
}

func newRow(c benchCase, timings []timing, of *runner) row {
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(b.ratio(), a.ratio()) })
	r := row{benchCase: c, timing: timings[0], storeBytes: of.storeBytes, cacheShare: of.cacheShare()}
	if c.patterns != nil {
		r.remark = fmt.Sprintf(": `%v`", r.pattern)
	}
	if len(timings) > 1 {
		r.remark += fmt.Sprintf(", the worst of %d (median ratio %.2f)", len(timings), timings[len(timings)/2].ratio())
	}
	return r
}

func (r row) missesTarget() bool { return r.target() > 0 && r.ratio() > r.target() }

// outgrowsStore allows for noise.
func (r row) outgrowsStore() bool { return r.growth > 1.3*r.sizeGrowth }

func (r row) passesMemoryLimit() bool { return r.peak > 128<<20 }

const heading = "| Work | Store | Cache | ms | Baseline ms | Ratio | Target | CPU ms | Growth | Peak memory | Cache's size |\n" +
	"|---|---|---|--:|--:|--:|--:|--:|--:|--:|--:|"

func (r row) String() string {
	store := r.store.name
	if r.store.scale != 1 {
		store += fmt.Sprint(" x", r.store.scale)
	}
	var target, growth string
	if r.target() > 0 {
		target = fmt.Sprint(r.target())
	}
	if r.missesTarget() {
		target += " missed"
	}
	if r.growth > 0 {
		growth = fmt.Sprintf("%.1f", r.growth)
	}
	return fmt.Sprintf("| `%s`%s | %s | %s | %.1f | %.1f | %.2f | %s | %.0f | %s | %s | %.1f%% |",
		r.feature, r.remark, store, r.cache, milliseconds(r.wall), milliseconds(r.baseline), r.ratio(), target,
		milliseconds(r.cpu), growth, humanize.IBytes(r.peak), r.cacheShare)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// report prints each row as it comes, and at the end those that deserve a look.
type report struct{ rows []row }

func (p *report) add(r row) {
	for _, smaller := range p.rows {
		if smaller.store.name == r.store.name && smaller.line() == r.line() {
			r.growth = float64(r.wall) / float64(smaller.wall)
			r.sizeGrowth = float64(r.storeBytes) / float64(smaller.storeBytes)
		}
	}
	if p.rows == nil {
		fmt.Println(heading)
	}
	p.rows = append(p.rows, r)
	fmt.Println(r)
}

func (p *report) summarise() {
	p.printTable("The worst ratio of each feature, at the largest scale", p.worstOfEach())
	p.printTable("Missed targets", p.where(row.missesTarget))
	p.printTable("Time that grows faster than the store", p.where(row.outgrowsStore))
	p.printTable("Over 128 MiB", p.where(row.passesMemoryLimit))
}

func (p *report) where(holds func(row) bool) []row {
	return slices.DeleteFunc(slices.Clone(p.rows), func(r row) bool { return !holds(r) })
}

func (p *report) worstOfEach() (worst []row) {
	for _, r := range p.rows {
		i := slices.IndexFunc(worst, func(w row) bool {
			return w.group == r.group && w.feature.String() == r.feature.String() && w.cache == r.cache
		})
		if i < 0 {
			worst = append(worst, r)
		} else if cmp.Or(cmp.Compare(r.store.scale, worst[i].store.scale), cmp.Compare(r.ratio(), worst[i].ratio())) > 0 {
			worst[i] = r
		}
	}
	return worst
}

// printTable leaves out a table that would only repeat the whole report.
func (p *report) printTable(title string, rows []row) {
	if len(rows) == 0 || len(rows) == len(p.rows) {
		return
	}
	fmt.Printf("\n## %s\n\n%s\n", title, heading)
	for _, r := range rows {
		fmt.Println(r)
	}
}
