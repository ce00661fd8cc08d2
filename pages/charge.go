package pages

import (
	"acpfs/internal/event"
	"acpfs/internal/view/markdown"
)

// A call costs only the newest form of each of its parts, so output that is sent again
// and again is paid for, and held, once. Either direction gives a range the same bound,
// or going forward a larger one.

// callCost is what a draft has charged for a call.
type callCost struct {
	parts [markdown.Parts]int
	// outputSettled is set, going backward, once an output has replaced all older ones.
	outputSettled bool
}

// charge adds an item's cost, and reports whether rendering needs the item.
func (d *markdownDraft) charge(it *markdown.Item, cost *markdown.Cost, visible bool) (needed bool) {
	if it.Resets {
		clear(d.calls)
		d.orphans = 0
	}
	flow := it.Flow()
	changesFlow := flow != event.Passes && flow != d.message
	if changesFlow {
		d.message = flow
	}
	switch {
	case !visible:
		return it.Resets || changesFlow
	case it.Kind == event.Call || it.Kind == event.Update:
		return d.chargeCall(it, cost)
	case it.TooLarge > 0 || it.Attachments != nil: // such a chunk starts a block, and pays for it
		d.message = event.Breaks
	case changesFlow:
		d.size += cost.Opening
	}
	d.size += cost.Fixed
	return true
}

func (d *markdownDraft) chargeCall(it *markdown.Item, cost *markdown.Cost) (needed bool) {
	key := it.CallKey()
	starts := it.Kind == event.Call
	charged, known := d.calls[key]
	switch {
	case !known && !starts:
		d.size += cost.Opening + markdown.OrphanCost
		d.orphans++
	case known && starts && d.backward:
		d.size -= markdown.OrphanCost
		d.orphans--
	case starts:
		charged = callCost{}
		d.size += cost.Opening
	}

	var showsPart bool
	if d.backward {
		showsPart = d.chargeOlderParts(&charged, it, cost)
	} else {
		showsPart = d.chargeNewerParts(&charged, it, cost)
	}
	if starts && d.backward {
		delete(d.calls, key) // older updates with this id are another call's, or an early result that is charged apart
	} else {
		d.calls[key] = charged
	}

	tellsOfEnd := it.Status.Ended() || it.Exit.Known || it.SideFile != ""
	needed = !known || starts || showsPart || tellsOfEnd
	if needed {
		d.size += cost.Fixed
	} else {
		it.TooLarge = 0
	}
	return needed
}

// chargeOlderParts drops from an item the parts that newer ones have replaced, and charges
// for the rest. It reports whether there are any.
func (d *markdownDraft) chargeOlderParts(charged *callCost, it *markdown.Item, cost *markdown.Cost) (hasParts bool) {
	for part, size := range &cost.Parts {
		isOutput := markdown.Part(part) == markdown.OutputPart
		isReplaced := charged.parts[part] > 0
		if isOutput {
			isReplaced = charged.outputSettled
		}
		if size == 0 {
			continue
		}
		if isReplaced {
			it.Drop(markdown.Part(part))
			continue
		}
		d.size += size
		charged.parts[part] += size
		if isOutput && it.Change == event.ReplaceOutput {
			charged.outputSettled = true
		}
		hasParts = true
	}
	return hasParts
}

// chargeNewerParts charges for an item's parts, and refunds those that they replace. It
// reports whether it has any.
func (d *markdownDraft) chargeNewerParts(charged *callCost, it *markdown.Item, cost *markdown.Cost) (hasParts bool) {
	for part, size := range &cost.Parts {
		if size == 0 {
			continue
		}
		if markdown.Part(part) != markdown.OutputPart || it.Change == event.ReplaceOutput {
			d.size -= charged.parts[part]
			charged.parts[part] = 0
		}
		d.size += size
		charged.parts[part] += size
		hasParts = true
	}
	return hasParts
}
