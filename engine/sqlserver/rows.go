package sqlserver

import (
	"database/sql/driver"
	"errors"
	"io"
	"reflect"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// rows is a result as database/sql sees it.
type rows struct {
	result     *result
	schema     sql.Schema
	converters []converter
	// first is read before Query returns, so that an error in it is Query's.
	first sql.Row
}

func queryRows(res *result, err error) (driver.Rows, error) {
	if err != nil {
		return nil, asError(err)
	}
	r := &rows{result: res}
	if res.hasRows() {
		r.schema, r.converters = res.schema, make([]converter, len(res.schema))
		for i, column := range r.schema {
			r.converters[i] = converterFor(column.Type)
		}
	}
	if r.first, err = res.next(); err != nil && !errors.Is(err, io.EOF) {
		return nil, asError(err)
	}
	return r, nil
}

func (r *rows) Columns() []string {
	names := make([]string, len(r.schema))
	for i, column := range r.schema {
		names[i] = column.Name
	}
	return names
}

func (r *rows) Close() error {
	r.result.close()
	return nil
}

func (r *rows) Next(values []driver.Value) error {
	err := r.read(values)
	if errors.Is(err, io.EOF) {
		return io.EOF
	}
	return asError(err)
}

func (r *rows) read(values []driver.Value) (err error) {
	defer recovered(&err)
	row := r.first
	if r.first = nil; row == nil {
		if row, err = r.result.next(); err != nil {
			return err
		}
	}
	for i := range r.converters {
		if values[i], err = r.converters[i].convert(r.result.ctx, row[i]); err != nil {
			return err
		}
	}
	return nil
}

// ColumnTypeDatabaseTypeName spells types as go-sql-driver/mysql does, such as UNSIGNED BIGINT.
func (r *rows) ColumnTypeDatabaseTypeName(i int) string {
	kind := r.schema[i].Type
	name := strings.ToUpper(kind.String())
	if strings.HasPrefix(name, "SYSTEM_") {
		return strings.TrimPrefix(kind.Type().String(), "U")
	}
	if end := strings.IndexAny(name, "( "); end >= 0 {
		name = name[:end]
	}
	if types.IsUnsigned(kind) {
		return "UNSIGNED " + name
	}
	return name
}

func (r *rows) ColumnTypeScanType(i int) reflect.Type { return r.converters[i].target }

func (r *rows) ColumnTypeNullable(i int) (nullable, ok bool) { return r.schema[i].Nullable, true }

func (r *rows) ColumnTypeLength(i int) (length int64, ok bool) {
	if text, ok := r.schema[i].Type.(sql.StringType); ok {
		return text.Length(), true
	}
	return 0, false
}

// ColumnTypePrecisionScale gives a DATETIME's fractional digits as both, as go-sql-driver/mysql does.
func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	switch kind := r.schema[i].Type.(type) {
	case sql.DecimalType:
		return int64(kind.Precision()), int64(kind.Scale()), true
	case sql.DatetimeType:
		return int64(kind.Precision()), int64(kind.Precision()), true
	default:
		return 0, 0, false
	}
}
