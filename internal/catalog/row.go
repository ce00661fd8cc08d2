package catalog

import "acpfs/internal/base/plaintext"

// RowHeader names the columns of AppendRow.
const RowHeader = "updated\tsource\tid\tcwd\ttitle\n"

// AppendRow appends the session's line of index/sessions.tsv.
func (d *Described) AppendRow(tsv []byte) []byte {
	for _, field := range []string{d.Info.UpdatedAt.String(), d.Source.Kind.Name, d.Name, d.Info.Cwd, d.Info.Title} {
		tsv = append(tsv, plaintext.Cell(field)...)
		tsv = append(tsv, '\t')
	}
	tsv[len(tsv)-1] = '\n'
	return tsv
}
