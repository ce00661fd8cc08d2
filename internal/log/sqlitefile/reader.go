package sqlitefile

import (
	"crypto/rand"
	"slices"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs/readervfs"
)

// Reader runs queries on one state of a database. It is valid only inside Read.
type Reader struct {
	conn       *sqlite3.Conn
	state      State
	tables     []string
	statements map[string]*sqlite3.Stmt
}

// Row is the current row of a query.
type Row struct{ statement *sqlite3.Stmt }

// Text returns a column as text, or "" for NULL.
func (r Row) Text(column int) string { return r.statement.ColumnText(column) }

// Int returns a column as an integer, or 0 for NULL.
func (r Row) Int(column int) int64 { return r.statement.ColumnInt64(column) }

func connect(m *image, allowed allowlist) (*Reader, error) {
	r := &Reader{state: m.state(), statements: map[string]*sqlite3.Stmt{}}
	name := rand.Text()
	readervfs.Create(name, m)
	defer readervfs.Delete(name)
	// SQLite would sort in temporary files.
	uri := "file:" + name + "?vfs=reader&immutable=1&_pragma=temp_store(memory)"
	conn, err := sqlite3.OpenFlags(uri, sqlite3.OPEN_READONLY|sqlite3.OPEN_URI)
	if err != nil {
		return nil, err
	}
	r.conn = conn
	if err := conn.SetAuthorizer(allowed.authorize); err != nil {
		r.close()
		return nil, err
	}
	const query = `SELECT name FROM sqlite_master WHERE type = 'table'`
	r.tables, err = Rows(r, func(row Row) string { return row.Text(0) }, query)
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// allowlist is the tables that may be read.
type allowlist []string

func (a allowlist) authorize(action sqlite3.AuthorizerActionCode, table, _, _, _ string) sqlite3.AuthorizerReturnCode {
	mayRead := table == "sqlite_master" || slices.Contains(a, table)
	if action == sqlite3.AUTH_SELECT || action == sqlite3.AUTH_FUNCTION || action == sqlite3.AUTH_READ && mayRead {
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}

func (r *Reader) close() {
	for _, statement := range r.statements {
		_ = statement.Close()
	}
	_ = r.conn.Close()
}

// State returns the state that is being read.
func (r *Reader) State() State { return r.state }

// Has reports whether the database has a table.
func (r *Reader) Has(table string) bool { return slices.Contains(r.tables, table) }

// IsEmpty reports whether the database has no table.
func (r *Reader) IsEmpty() bool { return len(r.tables) == 0 }

// Rows returns what convert makes of each row of a query.
func Rows[V any](r *Reader, convert func(Row) V, query string, args ...string) ([]V, error) {
	var values []V
	err := r.Each(func(row Row) {
		if len(values) == cap(values) { // append would copy a long list five times over
			values = slices.Grow(values, 2*len(values))
		}
		values = append(values, convert(row))
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return values, nil
}

// Each calls visit with each row of a query.
func (r *Reader) Each(visit func(Row), query string, args ...string) error {
	statement, err := r.prepare(query)
	if err != nil {
		return err
	}
	for i, arg := range args {
		if err := statement.BindText(i+1, arg); err != nil {
			return err
		}
	}
	for statement.Step() {
		visit(Row{statement})
	}
	if err := statement.Err(); err != nil {
		return err
	}
	return statement.Reset()
}

func (r *Reader) prepare(query string) (*sqlite3.Stmt, error) {
	if statement, isPrepared := r.statements[query]; isPrepared {
		return statement, nil
	}
	statement, _, err := r.conn.Prepare(query)
	if err != nil {
		return nil, err
	}
	r.statements[query] = statement
	return statement, nil
}
