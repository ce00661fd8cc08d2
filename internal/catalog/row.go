package catalog

import (
	"acpfs/internal/log/transcript"
	"acpfs/internal/store"
	"acpfs/internal/view/table"
)

// RowColumns returns the columns of index/sessions.tsv, for any row that is about a session.
func RowColumns[Row any](sessionOf func(Row) *Described) []table.Column[Row] {
	return []table.Column[Row]{
		{Name: "updated", Value: func(r Row) any { return sessionOf(r).Info.UpdatedAt.String() }},
		{Name: "source", Value: func(r Row) any { return sessionOf(r).Source.Kind.Name }},
		{Name: "id", Value: func(r Row) any { return sessionOf(r).Name }},
		{Name: "cwd", Value: func(r Row) any { return sessionOf(r).Info.Cwd }},
		{Name: "title", Value: func(r Row) any { return sessionOf(r).Info.Title }},
	}
}

// LastRequest returns the last thing that the person asked, as a title. It reads only the end of the log,
// so it is "" if the agent has worked for long since then.
func (d *Described) LastRequest() (string, error) {
	type lastRequest string
	log, err := d.Transcript()
	if err != nil {
		return "", err
	}
	request, err := transcript.Described(log, func(log *transcript.Transcript) (lastRequest, error) {
		for record, err := range log.PlainEnd(transcript.Scan{}) {
			if err != nil {
				return "", err
			}
			var said store.Opening
			if said.Read(record); said.Request != "" {
				return lastRequest(said.Request), nil
			}
		}
		return "", nil
	})
	return string(request), err
}
