package sqlserver

// This file keeps Dolt's session on the root of the open transaction.

import (
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/go-mysql-server/sql"
)

// loadedState says what Dolt's session holds, so that a run of reads sets it up once.
type loadedState struct {
	root doltdb.RootValue
	// refs is the state of Dolt's branches that it was set up with. It is unset
	// once a write has left editors behind.
	refs hash.Hash
}

// catchUp readies Dolt's session for a statement of the open transaction. Direct statements do without it.
func (s *session) catchUp(ctx *sql.Context) error {
	if !s.tx.doltIsBehind {
		return nil
	}
	err := s.loadRoot(ctx, s.tx.root)
	s.tx.doltIsBehind = err != nil
	return err
}

// loadRoot gives Dolt's session a root to work on, with no edits pending.
func (s *session) loadRoot(ctx *sql.Context, root doltdb.RootValue) error {
	refs, err := s.engine.store.DB().NomsRoot(ctx)
	if err != nil || s.loaded == (loadedState{root, refs}) {
		return err
	}
	s.loaded = loadedState{}
	if _, err := s.dolt.StartTransaction(ctx, sql.ReadWrite); err != nil {
		return err
	}
	if err := s.dolt.SetWorkingRoot(ctx, s.engine.name, root); err != nil {
		return err
	}
	s.loaded = loadedState{root, refs}
	return nil
}

// reload drops Dolt's editors and puts the transaction at root. If that fails
// the transaction ends, because Dolt's session no longer matches it.
func (s *session) reload(ctx *sql.Context, root doltdb.RootValue) error {
	s.tx.root, s.tx.doltIsBehind, s.loaded.refs = root, false, hash.Hash{}
	s.ids.Refresh()
	err := s.loadRoot(uninterrupted(ctx), root)
	if err != nil {
		s.rollback()
	}
	return err
}

// WorkingRoot is the data as the running write has left it so far.
func (s *session) WorkingRoot() (doltdb.RootValue, error) {
	if s.writing != nil {
		return s.writing.Root(), nil
	}
	set, err := s.dolt.WorkingSet(s.writeContext, s.engine.name)
	if err != nil {
		return nil, err
	}
	return set.WorkingRoot(), nil
}
