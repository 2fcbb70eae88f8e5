package sqlserver

import (
	"errors"
	"io"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"
)

// batchBytes is how much of a result is gathered before any is sent.
const batchBytes = 256 << 10

// sender returns a function that sends a result in batches.
func sender(send func(*sqltypes.Result) error) func(*result) error {
	return func(res *result) (err error) {
		defer recovered(&err)
		if !res.hasRows() {
			counts := &sqltypes.Result{RowsAffected: res.ok.RowsAffected, InsertID: res.ok.InsertID}
			if res.ok.Info != nil {
				counts.Info = res.ok.Info.String()
			}
			return send(counts)
		}
		fields := fieldsOf(res.ctx, res.schema)
		for {
			rows, err := nextBatch(res)
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			if sent := send(&sqltypes.Result{Fields: fields, Rows: rows}); sent != nil || err != nil {
				return sent
			}
		}
	}
}

func nextBatch(res *result) (batch [][]sqltypes.Value, err error) {
	for size := 0; size < batchBytes; {
		row, err := res.next()
		if err != nil {
			return batch, err
		}
		values := make([]sqltypes.Value, len(res.schema))
		for i, column := range res.schema {
			if row[i] != nil {
				if values[i], err = encode(res.ctx, column.Type, row[i]); err != nil {
					return nil, err
				}
			}
			size += values[i].Len() + 1
		}
		batch = append(batch, values)
	}
	return batch, nil
}

func fieldsOf(ctx *sql.Context, schema sql.Schema) []*query.Field {
	fields := make([]*query.Field, len(schema))
	for i, column := range schema {
		kind := column.Type.Type()
		_, flags := sqltypes.TypeToMySQL(kind)
		field := &query.Field{
			Name: column.Name, OrgName: column.Name, Table: column.Source, OrgTable: column.Source, Database: column.DatabaseSource,
			Type: kind, ColumnLength: column.Type.MaxTextResponseByteLength(ctx), Charset: uint32(sql.Collation_binary), Flags: uint32(flags),
		}
		if sqltypes.IsText(kind) || kind == sqltypes.Enum || kind == sqltypes.Set || kind == sqltypes.TypeJSON {
			field.Charset = uint32(sql.Collation_utf8mb4_general_ci)
		}
		if !column.Nullable {
			field.Flags |= uint32(query.MySqlFlag_NOT_NULL_FLAG)
		}
		if column.PrimaryKey {
			field.Flags |= uint32(query.MySqlFlag_PRI_KEY_FLAG)
		}
		if column.AutoIncrement {
			field.Flags |= uint32(query.MySqlFlag_AUTO_INCREMENT_FLAG)
		}
		switch precise := column.Type.(type) {
		case sql.DecimalType:
			field.Decimals = uint32(precise.Scale())
		case sql.DatetimeType:
			field.Decimals = uint32(precise.Precision())
		}
		fields[i] = field
	}
	return fields
}
