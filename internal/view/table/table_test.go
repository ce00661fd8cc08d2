package table

import "testing"

type pot struct {
	name  string
	price any
}

func TestEachStyleKeepsTextAsText(t *testing.T) {
	rows := []pot{{"=jug\t\x1b[2J", 1.5}, {"窯窯窯窯窯窯窯窯窯", nil}, {"bowl", int64(-20)}}
	for style, want := range map[Style]string{
		TSV: "name\tprice\n'=jug␉␛[2J\t1.5\n窯窯窯窯窯窯窯窯窯\t\nbowl\t-20\n",
		JSON: `{"name":"=jug\t\u001b[2J","price":1.5}` + "\n" +
			`{"name":"窯窯窯窯窯窯窯窯窯","price":null}` + "\n" + `{"name":"bowl","price":-20}` + "\n",
		Aligned: "name        price\n=jug ␛[2J     1.5\n窯窯窯窯…\nbowl          -20\n",
	} {
		pots := Table[pot]{Style: style, Width: 17, Columns: []Column[pot]{
			{Name: "name", Value: func(p pot) any { return p.name }, Shrinks: true},
			{Name: "price", Value: func(p pot) any { return p.price }, IsNumber: true},
		}}
		if got := string(pots.Format(rows)); got != want {
			t.Errorf("style %d: got\n%q, want\n%q", style, got, want)
		}
	}
}

func TestNoCellTurnsItsRowAround(t *testing.T) {
	if got := shown("jug\u202egnp"); got != "jug\ufffdgnp" {
		t.Errorf("got %q", got)
	}
}
